package normalize

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
	"github.com/weftcrawl/weft/shared/extract/markdown"
)

func formula(tex string, display bool) *html.Node {
	n := element(atom.Math)
	setFormula(n, tex, display)
	return n
}

// setFormula turns an element into the math element that the writers know.
func setFormula(n *html.Node, tex string, display bool) verdict {
	tex = strings.TrimSpace(withoutComments(tex))
	// MediaWiki puts each formula in such a group.
	for _, style := range [...]string{`{\displaystyle `, `{\textstyle `} {
		if inner, ok := strings.CutPrefix(tex, style); ok && groupEnd(tex) == len(tex)-1 {
			tex = inner[:len(inner)-1]
		}
	}
	n.Attr = nil
	setChildren(rename(n, atom.Math), text(tex))
	if display {
		setAttr(n, "display", "block")
	}
	dom.Whole.Set(n)
	return done
}

// typesetFormula rewrites MathML, or what KaTeX, MathJax or MediaWiki made of a formula.
func typesetFormula(n *html.Node) verdict {
	// MathJax 2 puts a preview and its output before the script that holds the source.
	next := nextElement(n)
	if next != nil && !isTeXScript(next) && hasClass(n, "MathJax_Preview") {
		next = nextElement(next)
	}
	if next != nil && isTeXScript(next) && strings.Contains(classOf(n), "J") {
		return drop
	}
	tex := formulaIn(n)
	if tex == "" {
		return enter
	}
	display := dom.Attr(n, "display") == "true" || dom.ContainsAny(classOf(n), "-display", "_Display") ||
		find(n, func(c *html.Node) bool { return dom.Attr(c, "display") == "block" }) != nil
	return setFormula(n, tex, display)
}

func isTypeset(n *html.Node) bool {
	return n.DataAtom == atom.Math || n.Data == "mjx-container" ||
		hasClass(n, "katex", "katex-display", "MathJax", "mwe-math-element")
}

// formulaIn returns the TeX of an element that is one typeset formula, or "". An empty formula is a space.
func formulaIn(n *html.Node) string {
	// MathJax puts its MathML after the whole of its output.
	math := cmp.Or(find(n, is(atom.Math)), find(n.LastChild, is(atom.Math)), find(lastGrandchild(n), is(atom.Math)))
	if math != nil {
		return cmp.Or(mathML(math), " ")
	}
	if source := find(n, func(c *html.Node) bool { return dom.HasAttr(c, "data-latex") }); source != nil {
		return dom.Attr(source, "data-latex")
	}
	if img := find(n, is(atom.Img)); img != nil {
		return dom.Attr(img, "alt")
	}
	return drawnTeX(n)
}

func lastGrandchild(n *html.Node) *html.Node {
	if n.LastChild == nil {
		return nil
	}
	return n.LastChild.LastChild
}

func isTeXScript(n *html.Node) bool {
	return n.DataAtom == atom.Script && strings.HasPrefix(dom.Attr(n, "type"), "math/tex")
}

func (r *rewriter) script(n *html.Node) verdict {
	if isTeXScript(n) {
		tex := strings.TrimSuffix(strings.TrimSpace(markdown.RawText(n)), "%]]>")
		return setFormula(n, tex, strings.Contains(dom.Attr(n, "type"), "display"))
	}
	for _, a := range n.Attr {
		r.typeset = r.typeset || dom.ContainsAny(a.Val, "mathjax", "MathJax", "katex")
	}
	return done
}

// sourceFormula rewrites an element whose class says that it holds TeX, which some generators write without delimiters.
func (r *rewriter) sourceFormula(n *html.Node) verdict {
	r.typeset = true
	if n.DataAtom == atom.Img {
		return enter
	}
	only := n.FirstChild
	if only == nil || only != n.LastChild || only.Type != html.TextNode {
		return enter
	}
	class := classOf(n)
	tex, display := strings.TrimSpace(only.Data), dom.ContainsAny(class, "display") || dom.IsBlock(n.DataAtom)
	if start, _, _ := nextFormula(tex, true); start >= 0 || !looksLikeTeX(tex) && !dom.ContainsAny(class, "math-inline",
		"math-display") {
		return enter
	}
	if n.DataAtom == atom.Code {
		return setFormula(n, tex, display)
	}
	setChildren(n, formula(tex, display))
	return done
}

// imageFormula returns the TeX of an image that is a picture of a formula, or "".
func imageFormula(img *html.Node) (tex string, display bool) {
	alt := strings.TrimSpace(dom.Attr(img, "alt"))
	if alt == "" {
		return "", false
	}
	block := img.Parent
	if block.DataAtom == atom.P && block.Parent != nil {
		block = block.Parent
	}
	display = block.DataAtom == atom.Div && hasClass(block, "math") && looksLikeTeX(alt)
	if start, end, inner := nextFormula(alt, false); start == 0 && end == len(alt) {
		return inner.tex, inner.display
	}
	if display || hasClass(img, "math", "latex", "tex", "equation_image") ||
		dom.ContainsAny(dom.Attr(img, "src"), "latex.php", "latex.codecogs", "/math/render/", "tex.cgi") {
		return alt, display
	}
	return "", false
}

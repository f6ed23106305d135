package normalize

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
	"github.com/weftcrawl/weft/shared/extract/markdown"
)

// Rewrite turns the widgets inside root into plain HTML, in one walk. A formula becomes a math element
// whose text is TeX. Containers keep their classes and ids, and what must stay together is marked dom.Whole.
func Rewrite(root *html.Node) {
	r := rewriter{root: root}
	r.children(root, 0)
	splitFormulas(r.maybeTeX, r.typeset)
}

// Text returns the plain text of an element on one line, and leaves its tree as it is. The element's own
// look is not shown: the text of a struck price is that price.
func Text(n *html.Node) string {
	copied := clone(n)
	holder := element(atom.Span, copied)
	switch {
	case isTypeset(copied):
		Rewrite(holder)
		return markdown.Line(holder)
	case copied.DataAtom == atom.Pre:
		codeBlock(copied)
	default:
		Rewrite(copied)
	}
	return markdown.Line(copied)
}

// A verdict says how the walk goes on after a rule. A rule changes its element in place, and never
// moves it or its ancestors.
type verdict uint8

const (
	enter verdict = iota // go on with the element's other rules and its children
	done                 // the element is plain HTML
	drop                 // remove the element
)

// A scope tells what an element is inside.
type scope uint8

const (
	inWhole scope = 1 << iota
	inCode
	inMenu
)

type rewriter struct {
	root *html.Node
	// ids and labelled hold elements by id and by aria-labelledby, once a widget has asked for one.
	ids, labelled map[string]*html.Node
	maybeTeX      []*html.Node // text with a backslash or a dollar sign
	typeset       bool         // a script typesets the page's TeX
}

func (r *rewriter) children(parent *html.Node, in scope) {
	touching := false
	for n := parent.FirstChild; n != nil; {
		v := done
		if n.Type == html.ElementNode {
			v = r.element(n, in)
			touching = touching || !dom.IsBlock(n.DataAtom) && n.PrevSibling != n.NextSibling
		} else if in&inCode == 0 && mayHoldTeX(n.Data) {
			r.maybeTeX = append(r.maybeTeX, n)
		}
		next := n.NextSibling
		if v == drop {
			dom.Remove(n)
		}
		n = next
	}
	if touching && in&inCode == 0 {
		separateChildren(parent)
	}
}

func (r *rewriter) element(n *html.Node, in scope) verdict {
	v := r.byAttributes(n, in)
	if v == enter {
		v = r.byTag(n, in)
	}
	if in&inWhole != 0 && isChrome(n) {
		return drop
	}
	if v != enter || !dom.IsText(n.DataAtom) {
		return v
	}
	switch n.DataAtom {
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		in |= inCode
	case atom.Nav, atom.Footer, atom.Dialog:
		in |= inMenu
	}
	if dom.Whole.On(n) {
		in |= inWhole
	}
	r.children(n, in)
	return done
}

func (r *rewriter) byTag(n *html.Node, in scope) verdict {
	switch n.DataAtom {
	case atom.Pre, atom.Listing:
		return codeBlock(n)
	case atom.Code:
		return codeOutsidePre(n)
	case atom.Table:
		return codeTable(n)
	case atom.Math:
		return typesetFormula(n)
	case atom.Script:
		return r.script(n)
	case atom.Img:
		return image(n)
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		trimHeading(n)
	case atom.Td, atom.Th:
		labelIcons(n)
	case atom.Ol:
		numberList(n)
	case atom.Input:
		return input(n)
	case atom.Summary:
		summary(n)
	case atom.Button:
		return r.button(n, in)
	case 0:
		if n.Data == "mjx-container" {
			return typesetFormula(n)
		}
	}
	return enter
}

func (r *rewriter) byAttributes(n *html.Node, in scope) verdict {
	v := enter
	// A rule may replace n.Attr, but does not write to this slice.
	for _, a := range n.Attr {
		switch a.Key {
		case "class":
			v = r.byClasses(n, a.Val)
		case "role":
			v = r.byRole(n, a.Val)
		case "style":
			if dom.ContainsAny(a.Val, "line-through", "none", "vertical-align") {
				v = byStyle(n, a.Val)
			}
		case "hidden":
			v = hidden(n)
		case "aria-expanded", "data-toggle", "data-bs-toggle":
			if in&inMenu == 0 {
				r.unfold(n)
			}
		case "data-a-strike":
			strikeIf(n, a.Val == "true")
		case "data-footnote-backref":
			v = drop
		}
		if v != enter {
			break
		}
	}
	return v
}

func (r *rewriter) byRole(n *html.Node, role string) verdict {
	switch role {
	case "tablist":
		return r.tabList(n)
	case "checkbox":
		ariaCheckbox(n)
	case "doc-noteref":
		noteReference(n)
	case "doc-backlink":
		return backlink(n)
	}
	return enter
}

func (r *rewriter) byClasses(n *html.Node, classes string) verdict {
	for class := range strings.FieldsSeq(classes) {
		if v := r.byClass(n, class); v != enter {
			return v
		}
	}
	return enter
}

// byClass is the table of the classes that generators and libraries give to their widgets.
func (r *rewriter) byClass(n *html.Node, class string) verdict {
	switch class {
	case "katex", "katex-display", "mwe-math-element", "MathJax", "MathJax_Display", "MathJax_SVG",
		"MathJax_SVG_Display", "MathJax_CHTML", "MathJax_Preview", "MathJax_MathML", "MJXc-display":
		return typesetFormula(n)
	case "math", "arithmatex", "math-container", "math-tex", "math-inline", "math-display", "katex-eq":
		return r.sourceFormula(n)
	case "syntaxhighlighter", "cm-content", "CodeMirror-code":
		return codeBlock(rename(n, atom.Pre))
	case "tabbed-set", "sd-tab-set", "tab-set", "vp-code-group":
		labelledTabs(n)
	case "nav-tabs", "nav-pills":
		return r.tabList(n)
	case "admonition", "admonitionblock", "theme-admonition", "markdown-alert", "notecard",
		"starlight-aside", "ghd-alert", "confluence-information-macro", "kg-callout-card", "notion-callout":
		admonition(n)
	case "note", "tip", "hint", "important", "warning", "caution", "danger", "callout", "alert-info",
		"alert-warning", "alert-danger", "custom-block":
		if isShortNote(n) {
			admonition(n)
		}
	case "line-through", "strike", "strikethrough", "strike-through", "text-strike", "a-text-strike",
		"text-decoration-line-through", "old-price", "price-old", "price--old", "was-price", "price-was",
		"compare-at-price", "compare-price", "price--compare", "strike-through-price", "strikethrough-price":
		strikeIf(n, true)
	case "sup", "superscript":
		shift(n, atom.Sup)
	case "subscript":
		shift(n, atom.Sub)
	case "footnote-ref", "footnote-reference", "footnote-anchor":
		noteReference(n)
	case "footnote", "citation":
		joinNoteLabel(n)
	case "headerlink", "hash-link", "header-anchor", "anchorjs-link", "doc-anchor", "footnote-backref", "footnote-back",
		"reversefootnote":
		return backlink(n)
	case "mw-editsection", "mw-cite-backlink", "sl-anchor-link", "viewcode-link", "language-name", "cm-gutters",
		"CodeMirror-gutters", "CodeMirror-measure", "mw-redirectedfrom":
		return drop
	}
	return enter
}

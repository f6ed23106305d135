package normalize

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/weftcrawl/weft/shared/extract/dom"
	"github.com/weftcrawl/weft/shared/extract/markdown"
)

// mathML returns the TeX that a math element was made from, or else translates the element.
func mathML(math *html.Node) string {
	for _, n := range elementsIn(math) {
		for _, c := range append(elementsIn(n), n) {
			if c.Data == "annotation" && strings.Contains(strings.ToLower(dom.Attr(c, "encoding")), "tex") &&
				!strings.HasPrefix(dom.Attr(c, "encoding"), "text/") {
				return markdown.RawText(c)
			}
		}
	}
	// An alttext without TeX in it may be a description, such as "Equation 3".
	if alt := dom.Attr(math, "alttext"); looksLikeTeX(alt) || alt != "" && !strings.Contains(alt, " ") {
		return alt
	}
	if only := math.FirstChild; only != nil && only == math.LastChild && only.Type == html.TextNode {
		return only.Data
	}
	var t translator
	t.node(math)
	return t.String()
}

// drawnTeX translates the output of MathJax 3, which mirrors MathML, on a page that leaves the MathML out.
func drawnTeX(container *html.Node) string {
	if container.Data != "mjx-container" {
		return ""
	}
	var t translator
	t.node(container)
	return cmp.Or(t.String(), " ")
}

// A translator writes presentation MathML as TeX.
type translator struct{ strings.Builder }

// layouts holds the TeX of the elements that arrange their children, which #1 to #3 stand for.
var layouts = map[string]string{
	"mfrac": `\frac{#1}{#2}`, "mroot": `\sqrt[#2]{#1}`, "msup": `#1^{#2}`, "msub": `#1_{#2}`, "msubsup": `#1_{#2}^{#3}`,
	"munder": `\underset{#2}{#1}`, "mover": `\overset{#2}{#1}`, "munderover": `#1_{#2}^{#3}`,
	"semantics": "#1", "maction": "#1", "mphantom": "", "mspace": `\,`, "annotation": "", "annotation-xml": "", "defs": "",
}

var accents = map[string]string{
	"^": `\hat`, "ˆ": `\hat`, "¯": `\overline`, "‾": `\overline`, "―": `\overline`, "→": `\vec`, "\u20d7": `\vec`,
	"~": `\tilde`, "˜": `\tilde`, "˙": `\dot`, "¨": `\ddot`,
}

func accentOf(n *html.Node) string {
	if _, brief := dom.Brief(n); !brief {
		return ""
	}
	return accents[tokenText(n)]
}

var texEscapes = strings.NewReplacer(`\`, `\backslash `, "{", `\{`, "}", `\}`, "%", `\%`, "$", `\$`, "#", `\#`, "&", `\&`,
	"_", `\_`, "−", "-", "\u2061", " ", "\u2062", " ", "\u2063", ",", "\u2064", "+")

func (t *translator) node(n *html.Node) {
	name, parts := cmp.Or(dom.Attr(n, "data-mml-node"), strings.TrimPrefix(n.Data, "mjx-")), partsOf(n)
	layout, arranged := layouts[name]
	if name == "mover" && len(parts) == 2 && accentOf(parts[1]) != "" {
		layout = accentOf(parts[1]) + "{#1}"
	} else if name == "mfrac" && strings.TrimRight(dom.Attr(n, "linethickness"), "pxemt") == "0" {
		layout = `{#1 \atop #2}`
	}
	switch {
	case arranged:
		t.arrange(layout, parts)
	case name == "mi" || name == "mn" || name == "mo" || name == "mtext" || name == "ms":
		t.token(name, tokenText(n))
	case name == "msqrt":
		t.row(`\sqrt{`, parts, "", "}")
	case name == "mfenced":
		t.row(attrOr(n, "open", "("), parts, attrOr(n, "separators", ","), attrOr(n, "close", ")"))
	case name == "mtable":
		t.row(`\begin{matrix}`, parts, ` \\ `, `\end{matrix}`)
	case name == "mtr" || name == "mlabeledtr":
		t.row("", parts, " & ", "")
	case name == "mmultiscripts":
		t.multiscripts(parts)
	default:
		t.row("", parts, "", "")
	}
}

// partsOf returns the children of an element, without the boxes that MathJax 3 lays them out in.
func partsOf(n *html.Node) (parts []*html.Node) {
	for _, c := range elementsIn(n) {
		switch name, drawn := strings.CutPrefix(c.Data, "mjx-"); {
		case name == "rect" || name == "surd":
		case drawn && name[0:min(len(name), 1)] != "m" && name != "texatom":
			parts = append(parts, partsOf(c)...)
		default:
			parts = append(parts, c)
		}
	}
	return parts
}

// tokenText also reads the code points by which MathJax 3 names the glyphs that it draws.
func tokenText(n *html.Node) string {
	var glyphs []rune
	for c := range near(n) {
		hex, _, _ := strings.Cut(strings.TrimPrefix(classOf(c), "mjx-c"), " ")
		if code, err := strconv.ParseInt(cmp.Or(dom.Attr(c, "data-c"), hex), 16, 32); err == nil && c != n {
			glyphs = append(glyphs, rune(code))
		}
	}
	return cmp.Or(markdown.Fold(markdown.RawText(n)), string(glyphs))
}

func (t *translator) token(name, s string) {
	s = texEscapes.Replace(s)
	switch {
	case s == "":
	case name == "mtext" || name == "ms":
		s = `\text{` + s + "}"
	case name != "mn" && utf8.RuneCountInString(s) > 1 && unicode.IsLetter(firstRune(s)):
		s = `\mathrm{` + s + "}"
	case unicode.IsDigit(firstRune(s)) && unicode.IsDigit(lastRune(t.String())):
		s = `\,` + s
	}
	t.WriteString(s)
}

func (t *translator) arrange(layout string, parts []*html.Node) {
	for i := 0; i < len(layout); i++ {
		if layout[i] != '#' {
			t.WriteByte(layout[i])
			continue
		}
		i++
		switch k := int(layout[i] - '1'); {
		case k >= len(parts):
		case i == 1 && len(layout) > 2 && len(elementsIn(parts[k])) > 1: // a base of several parts
			t.row("{", parts[k:k+1], "", "}")
		default:
			t.node(parts[k])
		}
	}
}

func (t *translator) row(opening string, parts []*html.Node, between, closing string) {
	t.WriteString(opening)
	for i, part := range parts {
		if i > 0 {
			t.WriteString(between)
		}
		t.node(part)
	}
	t.WriteString(closing)
}

// multiscripts writes a base with pairs of scripts after it and, past an mprescripts element, before it.
func (t *translator) multiscripts(parts []*html.Node) {
	pairs := func(scripts []*html.Node) {
		for ; len(scripts) > 1; scripts = scripts[2:] {
			t.arrange("{}_{#1}^{#2}", scripts)
		}
	}
	for i, part := range parts {
		if part.Data == "mprescripts" {
			pairs(parts[i+1:])
			parts = parts[:i]
			break
		}
	}
	if len(parts) > 0 {
		t.node(parts[0])
		pairs(parts[1:])
	}
}

// attrOr returns the first character of an attribute as TeX. An empty attribute asks for nothing.
func attrOr(n *html.Node, key, otherwise string) string {
	if !dom.HasAttr(n, key) {
		return otherwise
	}
	return texEscapes.Replace(string(firstRune(strings.TrimSpace(dom.Attr(n, key)))))
}

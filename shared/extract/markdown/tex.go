package markdown

import (
	"strings"

	"golang.org/x/net/html"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// inertTeX parts what a reader that knows no math would take for HTML, a link or code. TeX ignores the spaces.
var inertTeX = strings.NewReplacer("< ", "< ", "<", "< ", "](", "] (", "]:", "] :", "![", "! [", "`", "‘")

// cellTeX names the bars, which would end a table's cell.
var cellTeX = strings.NewReplacer(`\\`, `\\`, `\|`, `\Vert `, "|", `\vert `)

// formula returns the TeX that is the text of a math element, between dollar signs, or "".
func formula(n *html.Node) (tex string, display bool) {
	tex = strings.TrimRight(Fold(RawText(n)), `\ `)
	switch {
	case tex == "":
		return "", false
	case dom.Attr(n, "display") == "block":
		return "$$" + tex + "$$", true
	}
	return "$" + tex + "$", false
}

func writeFormula(w *writer, n *html.Node) {
	tex, display := formula(n)
	if tex == "" {
		return
	}
	if display {
		w.addGap(paragraphGap)
	} else if len(w.md) > 0 && w.md[len(w.md)-1] == '$' {
		w.addGap(spaceGap)
	}
	w.begin()
	w.text = append(w.text, tex...)
	if w.inCell {
		tex = strings.ReplaceAll(cellTeX.Replace(tex), " $", "{}$")
	}
	w.md = append(w.md, inertTeX.Replace(tex)...)
	if display {
		w.addGap(paragraphGap)
	}
}

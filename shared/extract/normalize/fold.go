package normalize

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// button drops a button that copies code, and unfolds one that is an accordion's.
func (r *rewriter) button(n *html.Node, in scope) verdict {
	if isCopyControl(n) {
		return drop
	}
	if in&inMenu == 0 && !dom.HasAttr(n, "aria-expanded") {
		r.unfold(n)
	}
	return enter
}

// unfold shows the panel of an accordion, and makes plain text of the control that opens it.
// Menus and dialogs open in the same way, and stay as they are.
func (r *rewriter) unfold(control *html.Node) {
	if dom.HasAttr(control, "aria-haspopup") || dom.Attr(control, "role") == "tab" || !isQuestion(control) {
		return
	}
	panel := cmp.Or(r.target(control), panelAfter(control))
	if panel == nil || !isProse(panel) {
		return
	}
	show(panel)
	asText(control)
}

// isQuestion reports whether a control looks like the title of an accordion's item.
func isQuestion(control *html.Node) bool {
	label, brief := dom.Brief(control)
	if !brief || label == "" {
		return false
	}
	for n, i := control, 0; n != nil && i < 3; n, i = n.Parent, i+1 {
		if isHeading(n) || n.DataAtom == atom.Dt || hasAccordionClass(n) {
			return true
		}
	}
	return strings.HasSuffix(label, "?") || strings.HasSuffix(label, "？") || find(control, isHeading) != nil
}

func isHeading(n *html.Node) bool {
	return dom.HeadingLevel(n.DataAtom) > 0 || dom.Attr(n, "role") == "heading"
}

func hasAccordionClass(n *html.Node) bool {
	return dom.ContainsAny(classOf(n), "ccordion", "faq", "Faq", "FAQ", "spoiler", "collapsible")
}

// target returns the element that a control names, or nil.
func (r *rewriter) target(control *html.Node) *html.Node {
	if r.ids == nil {
		r.ids, r.labelled = map[string]*html.Node{}, map[string]*html.Node{}
		for n := range r.root.Descendants() {
			if id := dom.Attr(n, "id"); id != "" && r.ids[id] == nil {
				r.ids[id] = n
			}
			if id := dom.Attr(n, "aria-labelledby"); id != "" && isTabPanel(n) {
				r.labelled[id] = n
			}
		}
	}
	for _, key := range [...]string{"aria-controls", "data-bs-target", "data-target", "href"} {
		if n := r.ids[strings.TrimPrefix(dom.Attr(control, key), "#")]; n != nil {
			return n
		}
	}
	return r.labelled[dom.Attr(control, "id")]
}

// panelAfter returns the block that follows a control, or the heading around it.
func panelAfter(control *html.Node) *html.Node {
	for n, i := control, 0; n.Parent != nil && i < 3; n, i = n.Parent, i+1 {
		if next := nextElement(n); next != nil {
			if dom.IsBlock(next.DataAtom) && (dom.HasAttr(control, "aria-expanded") || isHidden(next) ||
				hasAccordionClass(next)) {
				return next
			}
			break
		}
	}
	return nil
}

// isProse reports whether a panel starts with more plain text than links and controls.
func isProse(panel *html.Node) bool {
	switch dom.Attr(panel, "role") {
	case "dialog", "menu", "listbox", "tooltip":
		return false
	}
	plain := 0
	for n := range near(panel) {
		if n.Type != html.TextNode {
			continue
		}
		amount := len(strings.TrimSpace(startOf(n.Data)))
		for p, i := n.Parent, 0; p != panel && i < 3; p, i = p.Parent, i+1 {
			if a := p.DataAtom; a == atom.A || a == atom.Label || a == atom.Button || !dom.IsText(a) {
				amount = -amount
				break
			}
		}
		plain += amount
	}
	return plain > 0
}

// hidden shows an element that is a folded answer, and drops one that is only a number, such as a table's sort key.
func hidden(n *html.Node) verdict {
	isPanel := dom.IsBlock(n.DataAtom) && (hasAccordionClass(n) || hasAccordionClass(n.Parent)) &&
		dom.ContainsAny(classOf(n), "answer", "content", "body", "panel")
	if isPanel && isProse(n) || dom.Attr(n, "hidden") == "until-found" {
		show(n)
		return enter
	}
	if words, _ := dom.Brief(n); n.DataAtom == atom.Span && words != "" && !strings.ContainsFunc(words, unicode.IsLetter) {
		return drop
	}
	return enter
}

func isHidden(n *html.Node) bool {
	for _, a := range n.Attr {
		if a.Key == "hidden" || a.Key == "style" && dom.ContainsAny(startOf(a.Val), "display:none", "display: none") {
			return true
		}
	}
	return false
}

// show removes all that makes an element look hidden.
func show(n *html.Node) {
	classes := slices.DeleteFunc(strings.Fields(classOf(n)), func(class string) bool {
		return class == "hide" || class == "d-none" || class == "collapse" || class == "collapsed" ||
			class == "invisible" || strings.HasSuffix(class, "hidden")
	})
	removeAttrs(n, "hidden", "aria-hidden", "inert", "style", "class")
	if len(classes) > 0 {
		setAttr(n, "class", strings.Join(classes, " "))
	}
}

// asText makes a title of a control.
func asText(control *html.Node) {
	removeAttrs(control, "role", "aria-expanded", "aria-controls", "href")
	if a := control.DataAtom; a != atom.Button && a != atom.A && a != atom.Label {
		return
	}
	removeAttrs(control, "class")
	rename(control, atom.Span)
	for n, i := control.Parent, 0; n != nil && i < 3; n, i = n.Parent, i+1 {
		if dom.HeadingLevel(n.DataAtom) > 0 {
			return
		}
	}
	embolden(rename(control, atom.Div))
}

func summary(n *html.Node) {
	removeAttrs(n, "role", "aria-expanded", "aria-controls")
	embolden(n)
}

// embolden sets a title off from the text under it, unless it is a heading already.
func embolden(title *html.Node) {
	if find(title, func(n *html.Node) bool { return dom.HeadingLevel(n.DataAtom) > 0 || dom.IsPre(n.DataAtom) }) == nil {
		wrapChildren(title, atom.Strong)
	}
}

// isChrome reports whether an element inside a dom.Whole is none of its content.
func isChrome(n *html.Node) bool {
	if n.DataAtom == atom.Button {
		return !dom.HasAttr(n, "aria-expanded") && dom.Attr(n, "role") != "tab"
	}
	return isHidden(n) && !isTabPanel(n)
}

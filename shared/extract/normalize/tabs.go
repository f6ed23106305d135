package normalize

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// tabList moves each label of a list of tabs to the top of its panel, and shows the panel.
func (r *rewriter) tabList(list *html.Node) verdict {
	// Some accordions call themselves a list of tabs, and hold their panels.
	if find(list, isTabPanel) != nil {
		for _, tab := range findAll(list, isTab) {
			if panel := r.target(tab); panel != nil {
				show(panel)
				asText(tab)
			}
		}
		return enter
	}
	tabs := findAll(list, isTab)
	inOrder, v := panelsAfter(list), enter
	for i, tab := range tabs {
		panel := r.target(tab)
		if panel == nil && len(inOrder) == len(tabs) {
			panel = inOrder[i]
		} else if panel == nil && len(inOrder) == 1 && dom.Attr(tab, "aria-selected") == "true" {
			panel = inOrder[0]
		}
		if panel != nil && !dom.Contains(panel, list) && !dom.Contains(list, panel) && hasContent(panel) {
			label(panel, tab)
			v = drop
		}
	}
	// Tabs of code are an example in several forms. Other tabs may hold a whole page, menus and all.
	if v == drop && len(inOrder) > 0 && list.Parent != nil && isWrapper(list.Parent) &&
		!slices.ContainsFunc(inOrder, func(panel *html.Node) bool { return find(panel, is(atom.Pre)) == nil }) {
		for _, panel := range inOrder {
			dom.Whole.Set(panel)
		}
	}
	return v
}

func isTab(n *html.Node) bool {
	toggle := dom.Attr(n, "data-toggle") + dom.Attr(n, "data-bs-toggle")
	return dom.Attr(n, "role") == "tab" || toggle == "tab" || toggle == "pill"
}

func isTabPanel(n *html.Node) bool { return dom.Attr(n, "role") == "tabpanel" }

func hasContent(panel *html.Node) bool {
	return find(panel, func(n *html.Node) bool { return n.DataAtom == atom.Img || isWords(n) }) != nil
}

// panelsAfter returns the first panel near a list of tabs, and those that follow it directly.
func panelsAfter(list *html.Node) (panels []*html.Node) {
	for n, i := list, 0; n.Parent != nil && i < 3; n, i = n.Parent, i+1 {
		for panel := find(nextElement(n), isTabPanel); panel != nil && isTabPanel(panel); panel = nextElement(panel) {
			panels = append(panels, panel)
			if len(panels) == nearNodes {
				break
			}
		}
		if panels != nil {
			break
		}
	}
	return panels
}

// label shows a panel under the text of its tab.
func label(panel, tab *html.Node) {
	show(panel)
	if find(tab, isBlock) == nil || !dom.ShowsSomething(tab, tab) {
		setChildren(tab, element(atom.P, takeChildren(tab)...))
		embolden(tab.FirstChild)
	}
	panel.InsertBefore(element(atom.Div, takeChildren(tab)...), panel.FirstChild)
}

func isBlock(n *html.Node) bool { return n.Parent != nil && dom.IsBlock(n.DataAtom) && !isTab(n) }

// labelledTabs rewrites tabs that radio buttons switch. Their labels and their panels are in the same
// order, each in the set itself or in a wrapper of its own.
func labelledTabs(set *html.Node) {
	var labels, panels []*html.Node
	for _, n := range elementsIn(set) {
		inner := elementsIn(n)
		switch {
		case n.DataAtom == atom.Label:
			labels = append(labels, n)
		case hasClass(n, "tabbed-labels", "tabs"):
			labels = append(labels, findAll(n, is(atom.Label))...)
		case hasClass(n, "blocks") || len(inner) > 0 && hasClass(inner[0], "tabbed-block"):
			panels = append(panels, inner...)
		case n.DataAtom == atom.Div && !hasClass(n, "tabbed-control"):
			panels = append(panels, n)
		}
	}
	if len(labels) == 0 || len(labels) != len(panels) {
		return
	}
	for i, panel := range panels {
		label(panel, labels[i])
	}
	setChildren(set, panels...)
	dom.Whole.Set(set)
}

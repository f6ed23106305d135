package maintext

import (
	"math"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// Type is the type of a page.
type Type string

// The types of page.
const (
	Article       Type = "article"
	Documentation Type = "documentation"
	Forum         Type = "forum"
	Product       Type = "product"
	Listing       Type = "listing"
	Other         Type = "other"
)

// Labels are the types that the training pages have, each with the Type that it stands for.
var Labels = [...]struct {
	Name string
	Type Type
}{
	{"article", Article}, {"documentation", Documentation}, {"forum", Forum}, {"product", Product},
	{"listing", Listing}, {"collection", Listing}, {"service", Other},
}

// TypeScores holds the log-odds of each of Labels.
type TypeScores [len(Labels)]int32

// Classify scores a page's traits.
func (m *Model) Classify(traits []string) (scores TypeScores) {
	for _, trait := range traits {
		for i, weight := range m.Traits[trait] {
			scores[i] += weight
		}
	}
	return scores
}

// manualGenerators are the programs that write manuals, as a page's generator meta tag names them.
var manualGenerators = []string{
	"antora", "asciidoc", "docbook", "docfx", "docutils", "doxygen", "gitbook", "gtk-doc", "javadoc", "makeinfo",
	"mdbook", "mintlify", "mkdocs", "pdoc", "rustdoc", "sphinx", "starlight", "texi2", "vitepress",
}

// typeOf returns the most likely type.
func (l *Layout) typeOf(scores TypeScores) Type {
	if !l.hasLinkedItems() {
		for i, label := range Labels {
			if label.Type == Listing {
				scores[i] = math.MinInt32
			}
		}
	}
	switch kind := Labels[slices.Index(scores[:], slices.Max(scores[:]))].Type; {
	case slices.ContainsFunc(manualGenerators, func(name string) bool { return strings.Contains(l.page.Generator, name) }):
		return Documentation
	case !l.isPlain():
		return kind
	// The model has seen few plain pages, so their own word counts for more.
	case l.page.declares("ForumPosting", "QAPage"):
		return Forum
	case kind == Listing || kind == Product || kind == Forum:
		return kind
	case l.page.declares("Product") && !l.page.Authored():
		return Product
	case l.page.Authored() || l.boxes[0].allHints&byline != 0:
		return Article
	case kind == Documentation && slices.ContainsFunc(l.boxes, isOfManual):
		return kind
	}
	return Other
}

// hasLinkedItems reports whether the page has, outside its menus, the few links that any listing has.
func (l *Layout) hasLinkedItems() bool {
	var linked int32
	for i := int32(0); int(i) < len(l.boxes) && linked < 3; i++ {
		if b := &l.boxes[i]; b.hint&threadNoise != 0 {
			i = b.end - 1
		} else {
			linked += count(b.own.links+b.own.near > 0)
		}
	}
	return linked == 3
}

func isOfManual(b box) bool {
	return dom.IsPre(b.node.DataAtom) || b.own.near > 0 && b.node.DataAtom == atom.Dt
}

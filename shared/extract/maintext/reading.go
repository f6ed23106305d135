package maintext

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A reader finds the main content by rules: it takes the box with the densest prose, finds its edges, and leaves out
// what hints mark as noise.
type reader struct {
	boxes   []box
	article bool // bylines, captions and teasers are noise too
	noise   hint // the hints that leave a box out
	kept    []bool
}

// The hints that are noise in each kind of reading.
const (
	threadNoise  = boilerplate | hidden
	chapterNoise = threadNoise | comment
	articleNoise = chapterNoise | articleMeta | toc
)

// read returns, for each box, whether the rules keep it.
func read(boxes []box, noise hint) []bool {
	f := reader{boxes: boxes, article: noise == articleNoise, kept: make([]bool, len(boxes))}
	f.sumScores(noise)
	mainBox := f.mainBox()
	top := f.best(mainBox)
	if f.isList(top, mainBox) {
		f.keep(f.wholePage(), func(int32) bool { return false })
	} else {
		f.refine(top)
	}
	return f.kept
}

// readWhole keeps all of the page's main part but its menus.
func readWhole(boxes []box) []bool {
	f := reader{boxes: boxes, kept: make([]bool, len(boxes))}
	f.keep(f.wholePage(), func(int32) bool { return false })
	return f.kept
}

// refine finds the edges of the content around its densest prose, and cleans it.
func (f *reader) refine(top int32) {
	top = f.narrow(top)
	// One paragraph is never the whole of a text that has shorter ones beside it.
	if f.boxes[top].node.DataAtom == atom.P {
		top = f.boxes[top].parent
	}
	b := &f.boxes[top]
	// A front page has an article's metadata, but its linked headings are its content.
	if isFront := b.teasers >= 3 && b.prose < b.teasers*minProse; f.article && !isFront {
		f.keepArticle(top)
		return
	}
	top = f.widen(top)
	f.keep(top, func(i int32) bool { return f.isWidget(i, top) })
}

// isList reports whether the best prose is too little to be the point of the page.
func (f *reader) isList(best, mainBox int32) bool {
	b := &f.boxes[best]
	if b.prose < minProse {
		return true
	}
	return !f.article && mainBox > 0 && b.prose < strongProse && b.all.text < f.boxes[mainBox].all.text/3
}

// wholePage serves pages with little prose: lists, indexes, forums and stubs.
// It ignores more and more hints until some text is left.
func (f *reader) wholePage() int32 {
	for _, noise := range []hint{boilerplate | hidden, hidden, 0} {
		f.sumScores(noise)
		if f.boxes[0].all.text > 0 {
			break
		}
	}
	return f.mainBox()
}

// mainBox returns the first box with text that is marked as the main part, or the root.
func (f *reader) mainBox() int32 {
	for i := int32(0); int(i) < len(f.boxes); i++ {
		if b := &f.boxes[i]; f.isNoise(b) || b.allHints&main == 0 {
			i = b.end - 1
		} else if b.hint&main != 0 && b.all.text > 0 {
			return i
		}
	}
	return 0
}

// best returns the box with the highest score. One inside noise or outside the
// main box must be far better, and one inside a comment never is.
func (f *reader) best(mainBox int32) int32 {
	var top, noiseEnd int32
	best := mainBox
	for i := int32(0); int(i) < len(f.boxes); i++ {
		b := &f.boxes[i]
		if b.hint&f.noise&comment != 0 {
			i = b.end - 1
			continue
		}
		if f.isNoise(b) {
			noiseEnd = max(noiseEnd, b.end)
		}
		score := b.score
		if i < noiseEnd || i < mainBox || i >= f.boxes[mainBox].end {
			if b.prose < strongProse {
				continue
			}
			score /= 5
		}
		if b.hint&body != 0 {
			score += score / 2
		}
		if score >= top && score > 0 {
			best, top = i, score
		}
	}
	return best
}

// narrow descends while one child holds most of the prose and its siblings do not
// continue it.
func (f *reader) narrow(i int32) int32 {
	for {
		b := &f.boxes[i]
		child := int32(-1)
		for c := i + 1; c < b.end; c = f.boxes[c].end {
			if !f.isNoise(&f.boxes[c]) && (child < 0 || f.boxes[c].prose > f.boxes[child].prose) {
				child = c
			}
		}
		if child < 0 || f.boxes[child].prose < b.prose/10*6 || !isContainer(&f.boxes[child]) ||
			f.continuesInSiblings(child) {
			return i
		}
		i = child
	}
}

func isContainer(b *box) bool {
	return !slices.Contains([]atom.Atom{atom.P, atom.Pre, atom.Ul, atom.Ol, atom.Dl, atom.Blockquote}, b.node.DataAtom)
}

// continuesInSiblings reports whether the text goes on beside a box: in loose paragraphs,
// or in boxes with the same tag and class.
func (f *reader) continuesInSiblings(i int32) bool {
	b := &f.boxes[i]
	up := &f.boxes[b.parent]
	a, class := b.node.DataAtom, firstClass(b.node)
	loose := up.own.text - up.own.links
	for c := b.parent + 1; c < up.end; c = f.boxes[c].end {
		switch peer := &f.boxes[c]; {
		case c == i || f.isNoise(peer) || peer.prose == 0:
		case !isContainer(peer):
			loose += peer.prose
		case peer.node.DataAtom == a && firstClass(peer.node) == class &&
			(class != "" || a != atom.Div || peer.prose > minProse):
			return true
		}
	}
	if f.article {
		return loose > minProse
	}
	return loose >= minSentence || loose > 0 && up.all.links == b.all.links
}

// firstClass leaves out the classes that tell odd posts from even ones. Of a
// grid's columns, which share their first class, it returns all.
func firstClass(n *html.Node) string {
	class := dom.Attr(n, "class")
	if first, _, _ := strings.Cut(class, " "); strings.Contains(first, "post") || strings.Contains(first, "message") {
		return first
	}
	return class
}

// widen climbs from the densest prose of a manual to the whole chapter, with its
// headings, code and lists of contents.
func (f *reader) widen(i int32) int32 {
	for at := i; at > 0 && f.boxes[at].hint&main == 0 && !f.isNoise(&f.boxes[at]); {
		if f.boxes[at].node.DataAtom == atom.Article && f.boxes[at].allHints&headline != 0 {
			break
		}
		at = f.boxes[at].parent
		b, up := &f.boxes[i], &f.boxes[at]
		if added := up.all.text - b.all.text; up.all.links-b.all.links > added/5 && up.hint&main == 0 {
			break
		}
		if up.structure > b.structure || up.all.near-b.all.near > b.all.text {
			i = at
		}
	}
	return i
}

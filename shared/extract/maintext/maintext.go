// Package maintext finds the main content of a page: the article without its
// menus, or the chapter of a manual with its code and tables. Its rules are
// general, and none names a site. Of the project it may import only dom.
package maintext

import (
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// Genre is what a page's metadata says that it is.
type Genre uint8

// An Article loses its byline and captions, which other pages keep.
// A Forum keeps its comments.
const (
	Unknown Genre = iota
	Article
	Forum
)

// Amounts of text, in bytes other than white space.
const (
	minSentence = 40   // the least that counts as prose
	minProse    = 200  // the least prose that makes a page more than a list or a stub
	strongProse = 1000 // prose that outweighs a hint against it
)

type finder struct {
	boxes   []box
	article bool
	noise   hint // the hints that leave a box out
}

// pooledBoxes is more boxes than most pages have.
const pooledBoxes = 2048

var boxPool = sync.Pool{New: func() any { return new([pooledBoxes]box) }}

// Content is the main content of a page.
type Content struct {
	Root *html.Node
	// Size is about how many bytes of text Root has.
	Size int
	// Headline is the page's headline, if it has one that Root lacks.
	Headline *html.Node
	// Article is true if the page was read as one.
	Article bool
}

// Find returns the main content of the page at url. It removes what does not
// belong from the tree. The result is empty only if the page has no text.
func Find(root *html.Node, url, title string, genre Genre) Content {
	buffer := boxPool.Get().(*[pooledBoxes]box)
	f := finder{boxes: measure(buffer[:], root, url)}
	defer func() {
		clear(buffer[:min(len(f.boxes), pooledBoxes)])
		boxPool.Put(buffer)
	}()
	f.article = genre == Article || genre == Unknown && f.boxes[0].allHints&byline != 0
	f.dropMisleadingHints()
	switch {
	case f.article:
		f.sumScores(boilerplate | hidden | comment | articleMeta | toc)
	case genre == Forum:
		f.sumScores(boilerplate | hidden)
	default:
		f.sumScores(boilerplate | hidden | comment)
	}
	mainBox := f.mainBox()
	top := f.best(mainBox)
	if f.isList(top, mainBox) {
		top = f.wholePage()
		f.prune(top, func(int32) bool { return false })
	} else {
		top = f.refine(top)
	}
	return Content{f.boxes[top].node, int(f.boxes[top].all.text), f.missingHeadline(top, title), f.article}
}

// refine finds the edges of the content around its densest prose, and cleans it.
func (f *finder) refine(top int32) int32 {
	top = f.narrow(top)
	b := &f.boxes[top]
	// A front page has an article's metadata, but its linked headings are its content.
	if isFront := b.teasers >= 3 && b.prose < b.teasers*minProse; f.article && !isFront {
		f.pruneArticle(top)
		return top
	}
	top = f.widen(top)
	f.prune(top, func(i int32) bool { return f.isWidget(i, top) })
	return top
}

// isList reports whether the best prose is too little to be the point of the page.
func (f *finder) isList(best, mainBox int32) bool {
	b := &f.boxes[best]
	if b.prose < minProse {
		return true
	}
	return !f.article && mainBox > 0 && b.prose < strongProse && b.all.text < f.boxes[mainBox].all.text/3
}

// wholePage serves pages with little prose: lists, indexes, forums and stubs.
// It ignores more and more hints until some text is left.
func (f *finder) wholePage() int32 {
	for _, noise := range []hint{boilerplate | hidden, hidden, 0} {
		f.sumScores(noise)
		if f.boxes[0].all.text > 0 {
			break
		}
	}
	return f.mainBox()
}

// mainBox returns the first box with text that is marked as the main part, or the root.
func (f *finder) mainBox() int32 {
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
func (f *finder) best(mainBox int32) int32 {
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
func (f *finder) narrow(i int32) int32 {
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
func (f *finder) continuesInSiblings(i int32) bool {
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
func (f *finder) widen(i int32) int32 {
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

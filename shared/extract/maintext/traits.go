package maintext

import (
	"maps"
	"math/bits"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// Traits returns what tells the type of a page: its metadata, the words of its URL, its title and its classes, and
// its shape. Each is a word with a prefix that says where it is from.
func (l *Layout) Traits() []string {
	traits := map[string]bool{"page": true, "og:" + strings.ToLower(l.page.OpenGraph): true, "dated": l.page.Dated}
	add := func(prefix, text string) {
		for word := range words(text) {
			traits[prefix+string(word)] = true
		}
	}
	for _, schema := range l.page.Schemas {
		traits["schema:"+schema] = true
	}
	add("generator:", l.page.Generator)
	add("title:", l.page.FullTitle)
	if u, err := url.Parse(l.page.URL); err == nil {
		subdomain, _, _ := strings.Cut(u.Host, ".")
		add("url:", subdomain)
		path := strings.Split(strings.Trim(u.Path, "/"), "/")
		for _, segment := range path {
			if strings.Count(segment, "-") < 2 {
				add("url:", segment)
			}
		}
		addAmount(traits, "slug", strings.Count(path[len(path)-1], "-"))
		addAmount(traits, "path", len(u.Path))
		addAmount(traits, "folders", len(path))
	}
	for class := range l.classes {
		add("class:", class)
	}
	if body := slices.IndexFunc(l.boxes, func(b box) bool { return b.node.DataAtom == atom.Body }); body >= 0 {
		add("body:", dom.Attr(l.boxes[body].node, "class"))
	}
	l.addShape(traits)
	maps.DeleteFunc(traits, func(_ string, has bool) bool { return !has })
	return slices.Collect(maps.Keys(traits))
}

// addShape counts what the page has outside its menus.
func (l *Layout) addShape(traits map[string]bool) {
	var all amount
	var paragraphs, prose, headings, teasers, code, cells, images, controls, comments, articles, times, prices int
	shown := make([]bool, len(l.boxes))
	for i := int32(0); int(i) < len(l.boxes); i++ {
		b := &l.boxes[i]
		if b.hint&threadNoise != 0 {
			i = b.end - 1
			continue
		}
		shown[i] = true
		all.add(b.own)
		images, controls = images+int(b.images), controls+int(b.controls)
		switch a := b.node.DataAtom; {
		case dom.HeadingLevel(a) > 0 && 2*b.own.links > b.own.text:
			teasers++
		case dom.HeadingLevel(a) > 0:
			headings++
		case dom.IsPre(a):
			code++
		case a == atom.Td:
			cells++
		case a == atom.Article:
			articles++
		case a == atom.Time:
			times++
		case b.own.text-b.own.links >= minProse:
			paragraphs++
			prose += int(b.own.text)
		}
		if b.hint&comment != 0 {
			comments++
		}
	}
	for _, r := range l.runs {
		if shown[r.box] && isPrice(r.text) {
			prices++
		}
	}
	text := int(all.text) + 1
	cards, cardText := l.repeated(shown, cardPart)
	posts, postText := l.repeated(shown, person)
	for name, n := range map[string]int{
		"text": text / 256, "paragraphs": paragraphs, "headings": headings, "teasers": teasers, "code": code,
		"cells": cells, "images": images, "controls": controls, "comments": comments, "articles": articles,
		"times": times, "prices": prices, "links": 64 * int(all.links) / text, "near": 256 * int(all.near) / text,
		"short": 32 - 32*prose/text, "prose": 32 * prose / text, "pictured": 4096 * images / text,
		"cards": cards, "in cards": 16 * cardText / text, "outside cards": (text - cardText) / 256, "posts": posts, "in posts": 16 * postText / text,
	} {
		addAmount(traits, name, n)
	}
}

// repeated counts the boxes that hold a hint and a link, and are marked up like the sibling before them.
func (l *Layout) repeated(shown []bool, h hint) (n, text int) {
	last := make([]int32, len(l.boxes)) // each box's last child with the hint
	for i := int32(1); int(i) < len(l.boxes); i++ {
		b := &l.boxes[i]
		if !shown[i] || b.allHints&h == 0 || b.total.links == 0 || b.end == i+1 {
			continue
		}
		before := &l.boxes[last[b.parent]]
		last[b.parent] = i
		alike := before.parent == b.parent && shapeOf(before.node) == shapeOf(b.node)
		if alike && (h == person || b.total.text < strongProse) {
			n, text, i = n+1, text+int(b.total.text), b.end-1
		}
	}
	return n, text
}

// addAmount adds a trait for each power of two that n reaches.
func addAmount(traits map[string]bool, name string, n int) {
	for power := range bits.Len(uint(n)) {
		traits[name+">="+strconv.Itoa(1<<power)] = true
	}
}

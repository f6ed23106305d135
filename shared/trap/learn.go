package trap

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

// Teaches reports whether a fetch result says anything about its URL's pattern.
func Teaches(page *model.Page) bool {
	link, result := page.Link, page.Result
	notModified := result.Outcome == model.OK && len(page.Marks.Lines) == 0
	return !link.Asset && !link.Listing && !link.Probe && !page.Robots && !result.Unasked &&
		result.Outcome != model.Pending && !notModified
}

// Learn adds a page that Teaches to the memory. If the page is barren, with no unseen text and no unseen link to
// another kind of page, it calls doubt for each of its links that has a pattern. follows reports whether the other
// rules admit a URL.
func (m *Memory) Learn(page *model.Page, follows func(url string) bool, doubt func(url string, d model.Doubt)) {
	link, marks := page.Link, page.Marks
	at := parse(link.URL)
	pattern := link.Doubt.Pattern
	if pattern == "" {
		pattern = at.pattern(parse(link.Via))
	}
	if len(marks.Lines) == 0 || page.Result.Outcome.Dead() {
		m.count(pattern, false, 0) // an error or a redirect weighs nothing
		return
	}
	newText, copies := m.addText(marks)
	if !marks.Unchanged {
		m.countToken(link.URL, at, newText)
	}
	if newText && !marks.Unchanged {
		m.Size = max(m.Size-1, 0)
		m.count(pattern, true, 0)
		return
	}
	m.Size = min(m.Size+growth, maxSize)

	links := m.linksOf(page, at, follows)
	weight := 1
	switch {
	case links.growing:
		pattern, weight = growingPattern, 2*heavy
	case marks.Long && len(at.params) == 0 && copies > 0 && copies < maxTimes:
		weight = 0 // one of a fixed set of copies, such as a manual in another folder
	case links.ownKind >= manyLinks:
		weight = heavy
	}
	// What an earlier run has counted is not counted again.
	if !marks.Unchanged {
		m.count(pattern, links.unseen, weight)
	}
	if (links.unseen && !marks.Unchanged) || link.Seed || pattern == "" {
		return
	}
	for url, d := range links.doubts {
		d.From, d.Last = cmp.Or(d.From, pattern), m.Patterns[d.Pattern].Barren >= patience/2
		doubt(url, d)
	}
}

// addText reports whether a page has an unseen line, and how many pages had all the same lines.
func (m *Memory) addText(marks model.Marks) (unseen bool, copies uint32) {
	var whole uint32
	for _, line := range marks.Lines {
		whole += line.Bare
		unseen = unseen || (!m.Lines.has(line.Exact) && !m.Lines.has(line.Bare))
	}
	for _, line := range marks.Lines {
		m.Lines.add(line.Exact)
		m.Lines.add(line.Bare)
	}
	copies = m.Pages.add(whole)
	return unseen && copies == 0, copies
}

// countToken counts whether another token in a known URL gave another text.
func (m *Memory) countToken(url string, at address, newText bool) {
	switch token, pattern := at.token(); {
	case token == "":
	case m.Pages.add(stem(url, token)) == 0:
		m.update(pattern, func(t *tally) { t.Stems++ })
	default:
		m.count(pattern, newText, heavy)
	}
}

// pageLinks is what a page's links within its host add up to.
type pageLinks struct {
	// doubts has those with a pattern. From is set on those to the page's own kind.
	doubts map[string]model.Doubt
	// ownKind counts those to the page's own kind. unseen is set if one leads to another kind of page, and no page of
	// this kind had it.
	ownKind int
	unseen  bool
	// growing is set if the page's path and its links are combinations of the same segments.
	growing bool
}

func (m *Memory) linksOf(page *model.Page, at address, follows func(string) bool) pageLinks {
	host, targets := urls.Host(page.Link.URL), map[string]address{}
	for _, l := range page.Links {
		if !l.Asset && urls.Host(l.URL) == host && follows(l.URL) {
			targets[l.URL] = parse(l.URL)
		}
	}
	links := pageLinks{doubts: map[string]model.Doubt{}}
	grows, swaps := m.addSteps(at, parse(page.Link.Via), targets), m.addSwaps(at, targets)
	links.growing = grows || swaps || page.Link.Doubt.Pattern == growingPattern
	kind := at.kind()
	if links.growing {
		kind = growingPattern
	}
	for url, to := range targets {
		pattern := to.pattern(at)
		if links.growing && m.combines(to, at) {
			pattern = growingPattern
		}
		doubt := model.Doubt{Pattern: pattern}
		switch token, _ := to.token(); {
		case pattern == growingPattern || to.path == at.path || to.kind() == kind:
			links.ownKind, doubt.From = links.ownKind+1, pattern
		case m.Patterns[pattern].Idle < idlePages && m.Lines.add(hash(kind, strings.Replace(url, token, "", 1))) == 0:
			links.unseen = true
		}
		if pattern != "" {
			links.doubts[url] = doubt
		}
	}
	return links
}

// addSteps remembers the folders that a page's links add to its path. It reports whether the page that led here
// offered two of the same, as relative links and filters do, and the folders of a tree do not.
func (m *Memory) addSteps(at, from address, targets map[string]address) bool {
	// In a wide trap that page has been forgotten. So once the host is known to grow, any page's offer will do.
	known := m.Patterns[growingPattern].Barren >= patience/2
	shared := map[string]bool{}
	for _, to := range targets {
		added := to.added(at)
		step := strings.Join(added, "/")
		// Numbers are left to the patterns, or a month's days would be combinations too.
		if strings.Trim(step, "0123456789/") == "" || strings.HasPrefix(step, "index.") {
			continue
		}
		offered := from.path != at.path && m.Lines.has(hash("step", from.path, step))
		if offered || (known && m.combines(to, at)) {
			shared[step] = true
		}
		m.Lines.add(hash("step", at.path, step))
		for _, segment := range added {
			m.Lines.add(hash("segment", segment))
		}
	}
	return len(shared) >= 2
}

// minSwaps is one more than the folders that a manual varies: its language, its version and its page.
const minSwaps = 4

// addSwaps reports whether a page's links each replace one word of its path, in many places, as the filters of
// /shop/red/wool/small/new do. If so it remembers those words.
func (m *Memory) addSwaps(at address, targets map[string]address) bool {
	words := map[int][]string{}
	for _, to := range targets {
		if i := to.swapped(at); i >= 0 && segmentShape(to.segments[i]) != "*" {
			words[i] = append(words[i], to.segments[i])
		}
	}
	if len(words) < minSwaps {
		return false
	}
	for _, word := range slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(words))...))) {
		m.Lines.add(hash("segment", word))
	}
	return true
}

// combines reports whether each segment of a link is one of the page's own, or one that links have added to a path.
func (m *Memory) combines(to, at address) bool {
	return !slices.ContainsFunc(to.segments, func(segment string) bool {
		return !slices.Contains(at.segments, segment) && !m.Lines.has(hash("segment", segment))
	})
}

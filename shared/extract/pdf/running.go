package pdf

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A sighting is what a running header or footer has in common with those of other pages.
type sighting struct {
	baseline int
	// text is the line without its page number, and offset is that number less the page's index.
	text   string
	offset int
}

// dropRunningLines removes page numbers, and the headers and footers that pages repeat. The first
// page keeps its text, which may be the only place that names the document.
func dropRunningLines(pages [][]line, body body) {
	counts := map[sighting]int{}
	margins := make([][]*line, len(pages))
	for i, page := range pages {
		margins[i] = marginLines(page, body)
		for _, l := range margins[i] {
			for _, s := range sightingsOf(l) {
				counts[s]++
			}
		}
	}
	repeats := func(l *line) bool {
		return slices.ContainsFunc(sightingsOf(l), func(s sighting) bool { return counts[s] >= min(max(len(pages), 2), 3) })
	}
	// A word such as "Example" may start a few pages by chance, but at a height where most lines differ.
	all, repeated := map[int]int{}, map[int]int{}
	for i, page := range pages {
		for _, l := range page {
			all[heightOf(&l)]++
		}
		for _, l := range margins[i] {
			if repeats(l) {
				repeated[heightOf(l)]++
			}
		}
	}
	for i := range pages {
		for _, l := range margins[i] {
			share := float64(repeated[heightOf(l)]) / float64(all[heightOf(l)])
			isRoman := len(pages) > 2 && strings.Trim(l.text(), "ivx") == ""
			running := share > 0.3 && repeats(l) || share > 0.6 && endsInNumeral(l.text())
			if isRoman || running && (i > 0 || isFigures(l.text())) {
				l.cells = nil
			}
		}
		pages[i] = slices.DeleteFunc(pages[i], func(l line) bool { return l.cells == nil })
	}
}

func heightOf(l *line) int { return int(math.Round(l.Baseline / 2)) }

// endsInNumeral is true of a header in the front matter, whose pages have Roman numbers.
func endsInNumeral(text string) bool { return strings.HasSuffix(strings.TrimRight(text, "ivx"), " ") }

// marginLines returns the few lines at the top and the bottom of a page that a gap sets apart from the
// rest, and those that are turned, such as a stamp or a watermark.
func marginLines(page []line, body body) (margins []*line) {
	const maxLines, maxCells = 4, 6
	var sorted []*line
	for i := range page {
		if page[i].Angle == body.Angle {
			sorted = append(sorted, &page[i])
		} else {
			margins = append(margins, &page[i])
		}
	}
	// A page with many turned lines is itself turned.
	if len(margins) > maxLines {
		margins = nil
	}
	slices.SortStableFunc(sorted, func(a, b *line) int { return cmp.Compare(a.Baseline, b.Baseline) })
	for range 2 {
		end := 0
		for i, l := range sorted[:min(len(sorted), maxLines)] {
			if l.Size > 1.25*body.Size || len(l.cells) > maxCells || math.Abs(l.Baseline-sorted[0].Baseline) > 3*body.Size {
				break
			}
			if i+1 == len(sorted) || math.Abs(sorted[i+1].Baseline-l.Baseline) > 1.35*body.leading*min(body.Size, l.Size) {
				end = i + 1
			}
		}
		margins, sorted = append(margins, sorted[:end]...), sorted[end:]
		slices.Reverse(sorted)
	}
	// Lines that are all that a page says, as on a slide or a label, are no margin.
	if len(sorted) == 0 && len(margins) > 2 {
		return nil
	}
	return margins
}

// sightingsOf lets only a page number differ between pages, so that a line with other figures is never
// taken for a repeat. A page number that stands apart marks its line, whatever chapter that names.
func sightingsOf(l *line) []sighting {
	const maxLength, nearEnd = 300, 3
	text, baseline := l.text(), heightOf(l)
	if len(text) > maxLength {
		return nil
	}
	all := []sighting{{baseline, text, 0}}
	words := strings.Fields(text)
	for i, word := range words {
		number, err := strconv.Atoi(strings.Trim(strings.Split(word, "/")[0], "-–[]"))
		if err != nil || i >= nearEnd && i < len(words)-nearEnd {
			continue
		}
		rest := strings.Join(words[:i], " ") + "\n" + strings.Join(words[i+1:], " ")
		if word == l.cells[0].text || word == l.cells[len(l.cells)-1].text {
			rest = "\n"
		}
		all = append(all, sighting{baseline, rest, number - l.page})
	}
	return all
}

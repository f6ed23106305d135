// Package chunk cuts a page's Markdown into chunks for retrieval. It divides the page into atoms, which are never cut,
// and joins neighbours while they fit. It reads Markdown as extract/markdown writes it, and of weft it may import only
// that package.
package chunk

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// Sizes are counted in Unicode code points.
const (
	// DefaultSize keeps a chunk of English prose within the 512 tokens that small embedding models read.
	DefaultSize = 1500
	// MinSize leaves room for some text between two fences.
	MinSize = 50
)

// Chunk is a part of a page.
type Chunk struct {
	// ID is a UUID that depends only on the URL, the other two fields, and how many equal chunks come before this one.
	ID string
	// Headings is the path to the chunk, as plain text. It is never nil.
	Headings []string
	Markdown string
}

// Split returns the chunks of a page in order. None is longer than size, which must be at least MinSize.
//
// An export since a run splits the earlier text again, to learn which IDs an index holds. So a change in what Split
// returns makes users build their indexes again.
func Split(url, markdown string, size int) []Chunk {
	var chunks []Chunk
	repeats := map[uuid.UUID]int{}
	scan(markdown, size, func(atoms []atom) {
		runs := pack(atoms, size)
		for i, run := range runs {
			text := render(run)
			if strings.TrimSpace(text) == "" || i+1 < len(runs) && isPathTo(run, sectionOf(runs[i+1])) {
				continue
			}
			headings := sectionOf(run).path()
			content := hash(uuid.NameSpaceURL, fmt.Appendf(nil, "%q %q %s", url, headings, text))
			chunks = append(chunks, Chunk{hash(content, fmt.Append(nil, repeats[content])).String(), headings, text})
			repeats[content]++
		}
	})
	return chunks
}

func hash(space uuid.UUID, data []byte) uuid.UUID {
	const customVersion = 8
	return uuid.NewHash(sha256.New(), space, data, customVersion)
}

// sectionOf returns the section of a run's text, or that of its first heading if it has no text.
func sectionOf(run []atom) *section {
	return run[max(0, slices.IndexFunc(run, func(a atom) bool { return !a.heading }))].section
}

// isPathTo reports whether a run holds only headings that a section's path repeats.
func isPathTo(run []atom, s *section) bool {
	return !slices.ContainsFunc(run, func(a atom) bool {
		return !a.heading || a.section.shortened || !s.within(a.section)
	})
}

// render writes a run of atoms as Markdown that can be read alone.
func render(run []atom) string {
	var b strings.Builder
	b.WriteString(run[0].open + run[0].text)
	for _, a := range run[1:] {
		b.WriteString(a.gap)
		b.WriteString(a.text)
	}
	b.WriteString(run[len(run)-1].close)
	return outdent(b.String(), run[0].margin)
}

// outdent removes the indentation of the list items that began before a text. Without their markers it would
// read as code.
func outdent(text string, m margin) string {
	if len(m) == 0 {
		return text
	}
	var b strings.Builder
	for line := range strings.Lines(text) {
		kept, rest := m.match(line)
		for _, indent := range kept {
			if indent == quotation {
				b.WriteString(indent)
			}
		}
		if isBlank(rest) && len(kept) < len(m) {
			rest = strings.TrimLeft(rest, " ")
		} else {
			m = kept
		}
		b.WriteString(rest)
	}
	return b.String()
}

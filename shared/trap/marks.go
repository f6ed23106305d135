package trap

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/model"
)

const (
	// maxLines is how many of a page's lines are compared. Those with the lowest hashes are chosen, so that pages with
	// the same lines choose the same ones.
	maxLines = 64
	// maxNotice is the longest line in which dates and the URL's words are looked for, and the longest text that is
	// not Long.
	maxNotice = 300
	// maxSources bounds the pictures that are looked at, and maxSearched the Markdown in which they are looked for.
	maxSources, maxSearched = 1000, 16 << 10
)

// Content is what a page gave.
type Content struct {
	URL, Title, Text, Markdown string
	// List is set if the text is mostly about other pages.
	List bool
	// HTML is searched for pictures and other embedded files.
	HTML []byte
	// Data holds what counts as new whenever it differs: records, or the digest of a file.
	Data []string
}

// Mark returns the hashes by which a page is compared with others.
func Mark(c Content) model.Marks {
	type line struct {
		hash uint32
		text string
	}
	var lines []line
	for text := range strings.Lines(c.Title + "\n" + c.Text) {
		if text = strings.TrimSpace(text); text != "" {
			lines = append(lines, line{hash(text), text})
		}
	}
	for _, data := range append(sources(c), c.Data...) {
		lines = append(lines, line{hash: hash(data)})
	}
	slices.SortFunc(lines, func(a, b line) int { return cmp.Compare(a.hash, b.hash) })
	lines = slices.Compact(lines)

	marks, echoes := model.Marks{Long: len(c.Text) > maxNotice}, echoesOf(c.URL)
	for _, l := range lines[:min(len(lines), maxLines)] {
		mark := model.LineMark{Exact: l.hash, Bare: l.hash}
		if l.text != "" && len(l.text) <= maxNotice {
			if words, whole := echoes.bare(l.text); !whole {
				mark.Bare = hash(words...)
			}
		}
		marks.Lines = append(marks.Lines, mark)
	}
	// A table of figures can be new although each of its lines has been seen. A list's figures are those of its items.
	if !c.List && len(lines) <= maxLines && len(c.Text) <= maxLines*maxNotice/8 {
		words, _ := echoes.bare(c.Text)
		figures := hash(onlyNumbers(words)...)
		marks.Lines = append(marks.Lines, model.LineMark{Exact: figures, Bare: figures})
	}
	return marks
}

// hash is stored, so it must not change.
func hash(parts ...string) uint32 {
	// A CRC is linear, so the multiplication keeps similar lines from having related hashes.
	return uint32(uint64(crc32.ChecksumIEEE([]byte(strings.Join(parts, " ")))) * 0x9e3779b97f4a7c15 >> 32)
}

// sources returns the addresses of the files that a page embeds, except scripts, without the page's own token.
func sources(c Content) (list []string) {
	token, _ := parse(c.URL).token()
	for rest := c.HTML; len(list) < maxSources; {
		var found bool
		if _, rest, found = bytes.Cut(rest, []byte("src=")); !found {
			break
		}
		rest = bytes.TrimLeft(rest, `"'`)
		end := bytes.IndexAny(rest, "\"'> \n")
		if end < 0 {
			break
		}
		source := string(rest[:end])
		rest = rest[end:]
		// A token in a picture's own name tells it from the others.
		if name := strings.LastIndexByte(source, '/') + 1; token != "" {
			source = strings.Replace(source[:name], token, "", 1) + source[name:]
		}
		// Outside the main content, a token in a query only defeats caches, as on a counter or a CAPTCHA.
		if path, _, hasQuery := strings.Cut(source, "?"); hasQuery {
			own, _ := parse("http://host/" + source[len(path):]).token()
			if own != "" && (len(c.Markdown) > maxSearched || !strings.Contains(c.Markdown, own)) {
				source = strings.Replace(source, own, "", 1)
			}
		}
		if !strings.Contains(source, ".js") {
			list = append(list, source)
		}
	}
	return list
}

package charset

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

const (
	// prescanLen is how far browsers look for a meta tag before they parse, and
	// so how far one counts even inside a script.
	prescanLen = 1024
	// lateLen bounds the search for a late meta tag.
	lateLen = 256 << 10
)

// declared finds the encoding that a page names. A declaration that browsers
// would not honour counts only where the page cannot be UTF-8.
func declared(page []byte) (Charset, bool) {
	head := page[:min(len(page), lateLen)]
	var loose string
	for at := 0; at < len(head); {
		t, _ := dom.NextTag(head, at)
		at = t.End
		switch {
		case t.Closing:
		case t.Start == 0 && bytes.HasPrefix(head, []byte("<?xml")):
			loose = valueOf("encoding", string(head[:t.End]))
		case bytes.EqualFold(t.Name, []byte("meta")):
			label, proper := metaLabel(head, t)
			if c, ok := inPage(label); ok && proper {
				return c, true
			} else if ok && loose == "" {
				loose = label
			}
		case at > prescanLen && bytes.EqualFold(t.Name, []byte("script")):
			at = dom.RawEnd(head, at, "script")
		}
	}
	if loose == "" || utf8.Valid(page) {
		return Charset{}, false
	}
	return inPage(loose)
}

func metaLabel(page []byte, t dom.Tag) (label string, proper bool) {
	for key, value := range t.Attrs(page) {
		switch strings.ToLower(string(key)) {
		case "charset":
			return strings.TrimSpace(string(value)), true
		case "content":
			label = valueOf("charset", string(value))
		case "http-equiv":
			proper = bytes.EqualFold(value, []byte("content-type"))
		}
	}
	return label, proper
}

// inPage is byLabel for a label that was read as ASCII, which rules out UTF-16.
func inPage(label string) (Charset, bool) {
	c, ok := byLabel(label)
	switch c.Name {
	case "UTF-16LE", "UTF-16BE":
		return byLabel(utf8Name)
	case "x-user-defined":
		return byLabel("windows-1252")
	}
	return c, ok
}

package markup

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// A tagWriter copies one tag to the tidied page, and may change or refuse it.
type tagWriter interface {
	write(out, page []byte, t Tag, a atom.Atom) ([]byte, error)
}

// tidy copies a page for the parser, counting as it goes. The parser cannot be
// stopped or metered, so the copy holds no "<" but those of the counted tags:
// markup cannot hide from the limits in a comment or in raw text.
func tidy(page []byte, styles bool, w tagWriter) ([]byte, error) {
	out := make([]byte, 0, len(page)+64)
	var tags, attrs, roots, strays int
	for at := 0; at < len(page); {
		t, ok := NextTag(page, at)
		if !ok {
			t = Tag{Start: len(page), End: len(page)}
		}
		tags++
		attrs += t.attrs
		n := bytes.Count(page[at:t.Start], []byte("<"))
		strays += n
		switch {
		case tags+strays > maxTags:
			return nil, tooMany("tags", maxTags, "tags")
		case attrs > maxAttrs:
			return nil, tooMany("attributes", maxAttrs, "attributes")
		case t.attrs > maxAttrsPerTag:
			return nil, tooMany("attributes", maxAttrsPerTag, "attributes in one tag")
		case n > 0:
			out = appendEscaped(out, page[at:t.Start], "&lt;")
		default:
			out = append(out, page[at:t.Start]...)
		}
		at = t.End
		if len(t.Name) == 0 {
			if raw := page[t.Start:t.End]; startsWithName(raw, "<!doctype") {
				out = append(out, raw...)
			}
			continue
		}
		a := t.Atom()
		if (a == atom.Html || a == atom.Body) && !t.Closing {
			// Each repeat costs the parser time for all the attributes so far.
			if roots++; roots > 16 {
				continue
			}
		}
		var err error
		if !isRaw(a) || t.Closing {
			out, err = w.write(out, page, t, a)
		} else {
			out, at, err = appendRaw(out, page, t, a, styles, &strays)
		}
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

func isRaw(a atom.Atom) bool {
	switch a {
	case atom.Script, atom.Style, atom.Noscript, atom.Noembed, atom.Noframes, atom.Iframe,
		atom.Title, atom.Textarea, atom.Xmp, atom.Plaintext:
		return true
	}
	return false
}

// appendRaw copies a whole raw text element, and returns where the page goes on.
func appendRaw(out, page []byte, t Tag, a atom.Atom, styles bool, strays *int) ([]byte, int, error) {
	tag, name := page[t.Start:t.End], a.String()
	end := t.End
	// XHTML and SVG close these elements in their start tag.
	if !bytes.HasSuffix(tag, []byte("/>")) {
		end = RawEnd(page, t.End, name)
	}
	text, escape := page[t.End:end], "&lt;"
	switch {
	case a == atom.Xmp || a == atom.Plaintext:
		tag, name = []byte("<pre>"), "pre"
		text = bytes.ReplaceAll(text, []byte("&"), []byte("&amp;"))
	case a == atom.Script && bytes.Contains(tag, []byte("json")):
		escape = `\u003c`
	case a == atom.Style && styles:
		escape = `\3c `
	case a != atom.Title && a != atom.Textarea:
		text = nil
	}
	if *strays += bytes.Count(text, []byte("<")); *strays > maxTags {
		return nil, 0, tooMany("tags", maxTags, "tags")
	}
	out = appendEscaped(append(out, tag...), text, escape)
	out = appendEndTag(out, name)
	if closer, ok := NextTag(page, end); ok && closer.Start == end && closer.Closing && closer.Atom() == a {
		end = closer.End
	}
	return out, end, nil
}

func appendEscaped(out, text []byte, escape string) []byte {
	for {
		before, rest, found := bytes.Cut(text, []byte("<"))
		if out = append(out, before...); !found {
			return out
		}
		out, text = append(out, escape...), rest
	}
}

func appendEndTag(out []byte, name string) []byte {
	return append(append(append(out, "</"...), name...), '>')
}

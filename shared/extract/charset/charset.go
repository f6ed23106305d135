// Package charset works out the encoding of a web page as browsers do, and decodes it.
// Of the project it may import only dom.
package charset

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Charset is an encoding with its WHATWG name.
type Charset struct {
	Name     string
	Encoding encoding.Encoding
}

const utf8Name = "UTF-8"

// DecodeHTML returns a page as valid UTF-8, which may share memory with body.
// The byte order mark decides, then the header, the page's meta tag, and detection.
func DecodeHTML(body []byte, contentType string) ([]byte, Charset) {
	return decode(body, contentType, true)
}

// DecodeText is DecodeHTML for a page of plain text, in which a meta tag means nothing.
func DecodeText(body []byte, contentType string) ([]byte, Charset) {
	return decode(body, contentType, false)
}

// DecodeDeclared decodes what is not a page, such as JSON or a style sheet, and guesses nothing. The
// Charset is the header's, or else UTF-8. A byte order mark overrides it in the decoding alone.
func DecodeDeclared(body []byte, contentType string) ([]byte, Charset) {
	c, ok := byLabel(valueOf("charset", contentType))
	if !ok {
		c = Charset{utf8Name, unicode.UTF8}
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(c.Encoding.NewDecoder()), body) // bad bytes are replaced
	return text, c
}

func decode(body []byte, contentType string, isHTML bool) ([]byte, Charset) {
	body, label := cutBOM(body)
	c, ok := byLabel(label)
	if !ok {
		c, ok = byLabel(valueOf("charset", contentType))
	}
	if !ok && isHTML {
		c, ok = declared(body)
	}
	if !ok {
		c = detect(body, isHTML)
	}
	if c.Name == utf8Name {
		if !utf8.Valid(body) {
			body = bytes.ToValidUTF8(body, []byte("\ufffd"))
		}
		return body, c
	}
	// These decoders replace what they cannot read, and so never fail.
	text, _ := c.Encoding.NewDecoder().Bytes(body)
	return text, c
}

func cutBOM(body []byte) (rest []byte, label string) {
	for _, mark := range [][2]string{{"\xef\xbb\xbf", "utf-8"}, {"\xff\xfe", "utf-16le"}, {"\xfe\xff", "utf-16be"}} {
		if rest, ok := bytes.CutPrefix(body, []byte(mark[0])); ok {
			return rest, mark[1]
		}
	}
	return body, ""
}

// valueOf returns the value of a parameter such as a Content-Type's charset, however loosely it is written.
func valueOf(key, s string) string {
	for s = strings.ToLower(s); ; {
		var found bool
		if _, s, found = strings.Cut(s, key); !found {
			return ""
		}
		if value, ok := strings.CutPrefix(strings.TrimSpace(s), "="); ok {
			value = strings.TrimLeft(value, " \t\r\n\"'")
			if end := strings.IndexAny(value, " \t\r\n\"';,"); end >= 0 {
				return value[:end]
			}
			return value
		}
	}
}

func byLabel(label string) (Charset, bool) {
	if label == "" {
		return Charset{}, false
	}
	enc, err := htmlindex.Get(label)
	if err != nil {
		enc, err = htmlindex.Get(respell(label))
	}
	if err != nil || enc == encoding.Replacement {
		return Charset{}, false
	}
	name, err := htmlindex.Name(enc)
	return Charset{properCase(name), enc}, err == nil
}

// respell corrects the punctuation of a label, and translates vendors' names.
func respell(label string) string {
	bare := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.ToLower(label))
	switch bare {
	case "cp932", "windows932", "shiftjis":
		return "shift_jis"
	case "cp949", "ms949", "uhc":
		return "euc-kr"
	case "cp936", "ms936", "euccn":
		return "gbk"
	case "cp950", "ms950":
		return "big5"
	}
	for _, p := range [][2]string{
		{"windows", "windows-"}, {"win", "windows-"}, {"euc", "euc-"}, {"koi8", "koi8-"}, {"iso2022", "iso-2022-"},
	} {
		if rest, ok := strings.CutPrefix(bare, p[0]); ok {
			return p[1] + rest
		}
	}
	return bare
}

func properCase(name string) string {
	switch {
	case name == "shift_jis":
		return "Shift_JIS"
	case name == "big5":
		return "Big5"
	case name == "gb18030", name == "macintosh", strings.HasPrefix(name, "windows-"), strings.HasPrefix(name, "x-"):
		return name
	}
	return strings.ToUpper(name)
}

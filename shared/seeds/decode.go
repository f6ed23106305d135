package seeds

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// headSize is how much of a file is checked for being text.
	headSize   = 4 << 10
	saveAdvice = "save it as CSV or as plain text, in UTF-8"
)

// notText lists the files that are given as seeds by mistake, by their first bytes.
var notText = []struct{ magic, kind string }{
	{"PK\x03\x04", "a workbook (.xlsx, .ods) or another zip file"},
	{"\xd0\xcf\x11\xe0", "an Excel or Word file"},
	{"%PDF-", "a PDF"},
	{`{\rtf`, "rich text (.rtf)"},
}

// decode returns r's text without compression and byte order mark. Without a mark the bytes stay as they
// are, so that the ASCII URLs of a file in a legacy code page can be read.
func decode(r io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReader(r)
	magic, err := raw.Peek(2)
	r = raw
	if string(magic) == "\x1f\x8b" {
		r, err = gzip.NewReader(raw)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 64<<10)
	head, _ := text.Peek(headSize) // An error comes again after the lines before it have been read.
	for _, file := range notText {
		if bytes.HasPrefix(head, []byte(file.magic)) {
			return nil, fmt.Errorf("it is %s; %s", file.kind, saveAdvice)
		}
	}
	if isBinary(head) {
		return nil, errors.New("it is not a text file, or is UTF-16 without a byte order mark; " + saveAdvice)
	}
	return text, nil
}

// isBinary tolerates a few control characters, which make only their own lines invalid.
func isBinary(head []byte) bool {
	controls := 0
	for _, c := range bytes.TrimRight(head, "\x00") {
		if c == 0 || 1 < c && c < '\t' || '\r' < c && c < 0x1a {
			controls++
		}
	}
	return controls > 2 && controls*50 > len(head)
}

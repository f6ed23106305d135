package sitemap

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"regexp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// source yields a file's decompressed bytes. At its limit or at damage it returns io.EOF, so that
// the entries before are kept, and sets cut or err.
type source struct {
	r    io.Reader
	left int
	cut  bool
	err  error
}

// open undoes up to two layers of gzip, since servers compress .gz files again.
func open(body []byte, limit int) *source {
	var r io.Reader = bytes.NewReader(body)
	for range 2 {
		packed := bufio.NewReaderSize(r, 16)
		r = packed
		if magic, _ := packed.Peek(2); string(magic) != "\x1f\x8b" {
			break
		}
		// An inner layer is limited too: it could be endless and unpack to nothing.
		unpacked, err := gzip.NewReader(io.LimitReader(packed, MaxSize))
		if err != nil {
			return &source{err: err}
		}
		r = unpacked
	}
	return &source{r: r, left: limit}
}

func (s *source) Read(p []byte) (int, error) {
	if s.cut || s.err != nil {
		return 0, io.EOF
	}
	n, err := s.r.Read(p[:min(len(p), s.left+1)])
	if n > s.left {
		n, s.cut = s.left, true
	}
	s.left -= n
	// ErrHeader here means bytes after a whole gzip stream, such as a cache's comment.
	if errors.Is(err, io.EOF) || errors.Is(err, gzip.ErrHeader) {
		return n, io.EOF
	}
	s.err = err
	return n, nil
}

var declaration = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w:.-]+)`)

// decode returns the file as UTF-8, going by its byte order mark or else its XML declaration.
func decode(raw io.Reader) *bufio.Reader {
	r := bufio.NewReader(raw)
	head, _ := r.Peek(256)
	enc := encoding.Nop
	// A declaration that can be read as ASCII is wrong if it says UTF-16.
	if m := declaration.FindSubmatch(head); m != nil && !bytes.HasPrefix(bytes.ToLower(m[1]), []byte("utf")) {
		if declared, err := htmlindex.Get(string(m[1])); err == nil {
			enc = declared
		}
	}
	return bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(enc.NewDecoder())))
}

// isMarkup reports whether text is to be read as XML. A server's warning may come before the first tag.
func isMarkup(text *bufio.Reader) bool {
	head, _ := text.Peek(text.Size())
	head = bytes.TrimLeft(head, " \t\r\n\ufeff")
	return len(head) == 0 || head[0] == '<' || bytes.Contains(head, []byte("<?xml")) && !isAbsolute(string(head))
}

package httpclient

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/net/http/httpguts"
)

// lenientConn is an HTTP/1 connection that repairs the head (status line and headers) of each response. net/http
// refuses a whole response for one bad header line, where browsers skip the line.
//
// Requests are not pipelined, so the first bytes to arrive after one is written are a head.
type lenientConn struct {
	net.Conn
	awaitingHead atomic.Bool // a request was written, and its final head has not been read
	isHead       atomic.Bool // that request is a HEAD
	ready        []byte      // a repaired head, not yet passed on
	rest         []byte      // what was read beyond it
	left         int64       // bytes of the body to come, or -1 if its length is unknown
	overrun      bool        // the server sent more than it announced
}

func (c *lenientConn) Write(p []byte) (int, error) {
	method, uri, _ := bytes.Cut(p, []byte(" "))
	starts := string(method) == http.MethodGet || string(method) == http.MethodHead || string(method) == http.MethodPost
	// What is written while a response is awaited is the rest of its request, whatever it starts with.
	if !starts || c.awaitingHead.Load() {
		return c.Conn.Write(p)
	}
	c.isHead.Store(string(method) == http.MethodHead)
	c.awaitingHead.Store(true)
	if bytes.HasPrefix(uri, []byte("http")) { // see target.url
		if parts := bytes.SplitN(uri, []byte("/"), 4); len(parts) == 4 && bytes.HasPrefix(parts[3], []byte("/")) {
			n, err := c.Conn.Write(slices.Concat(method, []byte(" /"), parts[3]))
			if err != nil {
				return n, err
			}
			return len(p), nil
		}
	}
	return c.Conn.Write(p)
}

func (c *lenientConn) Read(p []byte) (n int, err error) {
	if len(c.ready) == 0 {
		if c.overrun {
			return 0, io.EOF
		}
		if len(c.rest) == 0 {
			// net/http blocks here on an idle connection, so awaitingHead is checked only after the read.
			n, err = c.Conn.Read(p)
			if n == 0 {
				return 0, err
			}
			if !c.awaitingHead.Load() {
				return c.body(n, err)
			}
			c.rest = bytes.Clone(p[:n])
		}
		if !c.awaitingHead.Load() {
			n, c.rest = shift(p, c.rest)
			return c.body(n, nil)
		}
		if err := c.readHead(); err != nil {
			return 0, err
		}
	}
	n, c.ready = shift(p, c.ready)
	return n, nil
}

// shift copies bytes to p and returns the rest, or nil if none is left, so that an idle connection holds no buffer.
func shift(p, from []byte) (int, []byte) {
	if n := copy(p, from); n < len(from) {
		return n, from[n:]
	}
	return len(from), nil
}

// body counts n bytes of a body. It ends the connection at any surplus, which net/http would log or take for the next
// response.
func (c *lenientConn) body(n int, err error) (int, error) {
	if c.left < 0 {
		return n, err
	}
	if int64(n) > c.left || int64(n) == c.left && len(c.rest) > 0 {
		n, c.overrun = int(c.left), true
		if n == 0 {
			return 0, io.EOF
		}
	}
	c.left -= int64(n)
	return n, err
}

var statusLine = regexp.MustCompile(`^(?i:HTTP)/(\d(?:\.\d)?)[ \t]+(\d{3})(?:\D|$)`)

// readHead moves one head from rest to ready, reading as much as that takes.
func (c *lenientConn) readHead() error {
	var status []string
	var lines []string
	for start, searched := 0, 0; ; {
		end := bytes.IndexByte(c.rest[searched:], '\n')
		if end < 0 {
			searched = len(c.rest)
			if err := c.readMore(); err != nil {
				return err
			}
			continue
		}
		searched += end + 1
		line := strings.TrimRight(string(c.rest[start:searched]), "\r\n")
		start = searched
		switch {
		case status == nil:
			line = strings.TrimLeft(line, " \t\uFEFF")
			if line == "" {
				continue
			}
			status = statusLine.FindStringSubmatch(line)
			if status == nil {
				return errNotHTTP
			}
		case line != "":
			lines = append(lines, line)
		default:
			version, code := status[1], status[2]
			if code == "101" {
				// No upgrade was requested, and net/http would return a body that has no deadline.
				return errNotHTTP
			}
			c.awaitingHead.Store(code[0] == '1')
			c.ready, c.left = repairHead(version, code, lines)
			if c.isHead.Load() {
				c.left = 0
			}
			c.rest = c.rest[start:]
			if len(c.rest) == 0 {
				c.rest = nil
			}
			c.overrun = code[0] != '1' && c.left == 0 && c.rest != nil
			return nil
		}
	}
}

func (c *lenientConn) readMore() error {
	if len(c.rest) >= maxHeaderSize {
		return errHeaderSize
	}
	c.rest = slices.Grow(c.rest, 4096)
	n, err := c.Conn.Read(c.rest[len(c.rest):min(cap(c.rest), maxHeaderSize)])
	c.rest = c.rest[:len(c.rest)+n]
	if n > 0 {
		return nil
	}
	if err == io.EOF { //nolint:errorlint // Read returns it as it is
		return io.ErrUnexpectedEOF
	}
	return err
}

// repairHead writes a head that net/http accepts, unless its lengths conflict, which browsers refuse too.
// It also returns the length of the body, or -1.
func repairHead(version, code string, lines []string) (head []byte, length int64) {
	if version != "1.0" {
		version = "1.1"
	}
	head, length = append(make([]byte, 0, 512), "HTTP/"+version+" "+code+" \r\n"...), -1
	var lengths []string
	chunked, kept := false, false
	for _, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		if line[0] == ' ' || line[0] == '\t' {
			if kept {
				head = appendLine(head, line) // it continues the line above
			}
			continue
		}
		name, kept = strings.TrimRight(name, " \t"), false
		switch {
		case !ok || !httpguts.ValidHeaderFieldName(name):
		case strings.EqualFold(name, "Content-Length"):
			for text := range strings.SplitSeq(value, ",") {
				if n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 63); err == nil {
					lengths, length = append(lengths, "Content-Length: "+strconv.FormatUint(n, 10)), int64(n)
				}
			}
		case strings.EqualFold(name, "Transfer-Encoding"):
			chunked = chunked || httpguts.HeaderValuesContainsToken([]string{value}, "chunked")
		case strings.EqualFold(name, "Trailer"):
		default:
			head, kept = appendLine(head, name+":"+value), true
		}
	}
	if chunked && version == "1.1" {
		lengths, length = []string{"Transfer-Encoding: chunked"}, -1
	}
	if code == "204" || code == "304" {
		length = 0
	}
	for _, line := range slices.Compact(lengths) {
		head = appendLine(head, line)
	}
	return append(head, "\r\n"...), length
}

// appendLine turns control bytes into spaces.
func appendLine(head []byte, line string) []byte {
	for _, c := range []byte(line) {
		if isControl(rune(c)) {
			c = ' '
		}
		head = append(head, c)
	}
	return append(head, "\r\n"...)
}

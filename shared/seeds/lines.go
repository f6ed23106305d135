package seeds

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

const (
	maxLine = 1 << 20
	// The layout is judged from this many lines, or fewer if they are over maxLine together.
	sampleLines = 200
)

type line struct {
	number  int
	text    string
	tooLong bool // text is empty if this is set
}

// lines splits text at LF, CR and CRLF, and can look ahead.
type lines struct {
	r       *bufio.Reader
	ahead   []line
	buf     []byte
	count   int
	afterCR bool
	err     error
}

func (in *lines) next() (line, bool) {
	l, ok := in.peek(0)
	if ok {
		in.ahead = in.ahead[1:]
	}
	return l, ok
}

// peek returns the line that comes i after the next.
func (in *lines) peek(i int) (line, bool) {
	for len(in.ahead) <= i && in.err == nil {
		in.read()
	}
	if i < len(in.ahead) {
		return in.ahead[i], true
	}
	return line{}, false
}

// sample returns the first lines without using them up. Opening comments do not count towards
// sampleLines, as there may be pages of them.
func (in *lines) sample() []line {
	const lineCost = 64
	size, counted := 0, 0
	for i := 0; counted < sampleLines && size < maxLine; i++ {
		l, ok := in.peek(i)
		if !ok {
			break
		}
		size += len(l.text) + lineCost
		if counted > 0 || !isBlank(l.text) {
			counted++
		}
	}
	return in.ahead
}

// read adds a line to ahead, or sets err. A line that an error cut short is dropped.
func (in *lines) read() {
	in.buf = in.buf[:0]
	for ended := false; !ended; {
		_, in.err = in.r.Peek(1)
		if in.err != nil {
			if len(in.buf) == 0 || !errors.Is(in.err, io.EOF) {
				return
			}
			break
		}
		chunk, _ := in.r.Peek(in.r.Buffered())
		used := len(chunk)
		if in.afterCR && chunk[0] == '\n' {
			chunk, used, in.afterCR = nil, 1, false
		} else if i := bytes.IndexAny(chunk, "\r\n"); i >= 0 {
			chunk, used, in.afterCR, ended = chunk[:i], i+1, chunk[i] == '\r', true
		} else {
			in.afterCR = false
		}
		if len(in.buf) <= maxLine {
			in.buf = append(in.buf, chunk...)
		}
		_, _ = in.r.Discard(used) // These bytes are buffered, so it cannot fail.
	}
	in.count++
	l := line{number: in.count, tooLong: len(in.buf) > maxLine}
	if !l.tooLong {
		l.text = string(in.buf)
	}
	in.ahead = append(in.ahead, l)
}

package warc

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
)

const (
	// maxHead bounds the WARC and HTTP headers together, well above what the HTTP client accepts.
	maxHead = 4 << 20
	// maxRatio is the most that deflate can shrink anything. A greater length means damage.
	maxRatio = 1032
)

type decompressor struct {
	zip  gzip.Reader
	text *bufio.Reader
	read int // bytes of header lines so far
}

var decompressors = sync.Pool{New: func() any { return &decompressor{text: bufio.NewReader(nil)} }}

// Decode reads a response record that Encode wrote, and verifies its checksum.
func Decode(record []byte) (Response, error) { return decode(record, true) }

// DecodeHead is Decode without inflating the body, and so without the checksum. Body is nil.
func DecodeHead(record []byte) (Response, error) { return decode(record, false) }

// Size returns what a record inflates to, as its gzip trailer says, or 0 for no record.
func Size(record []byte) int {
	if len(record) < gzipTrailer {
		return 0
	}
	return int(binary.LittleEndian.Uint32(record[len(record)-4:]))
}

func decode(record []byte, withBody bool) (Response, error) {
	d := decompressors.Get().(*decompressor)
	defer decompressors.Put(d)
	r, size, err := d.head(record)
	if err == nil && withBody {
		r.Body, err = d.body(size)
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return Response{}, fmt.Errorf("reading a WARC record: %w", err)
	}
	return r, nil
}

// head reads up to the body, and returns the body's size.
func (d *decompressor) head(record []byte) (r Response, size int, err error) {
	if err := d.zip.Reset(bytes.NewReader(record)); err != nil {
		return r, 0, err
	}
	d.zip.Multistream(false)
	d.text.Reset(&d.zip)
	d.read = 0

	first, fields, err := d.block()
	if err != nil {
		return r, 0, err
	}
	if first != version || fields.Get("Warc-Type") != "response" {
		return r, 0, errors.New("it is not a WARC 1.1 response")
	}
	r = Response{
		ID:        fields.Get("Warc-Record-Id"),
		URL:       fields.Get("Warc-Target-Uri"),
		IP:        fields.Get("Warc-Ip-Address"),
		Digest:    fields.Get("Warc-Payload-Digest"),
		Truncated: fields.Get("Warc-Truncated") != "",
	}
	if r.Date, err = time.Parse(time.RFC3339Nano, fields.Get("Warc-Date")); err != nil {
		return r, 0, errors.New("bad WARC-Date")
	}

	start := d.read
	first, r.Header, err = d.block()
	if err != nil {
		return r, 0, err
	}
	status, _, _ := strings.Cut(strings.TrimPrefix(first, "HTTP/1.1 "), " ")
	if r.Status, err = strconv.Atoi(status); err != nil {
		return r, 0, errors.New("bad status line")
	}
	length, err := strconv.Atoi(fields.Get("Content-Length"))
	if err != nil || length < d.read-start || length/maxRatio > len(record) {
		return r, 0, errors.New("bad Content-Length")
	}
	return r, length - (d.read - start), nil
}

// block reads a first line and the fields below it, up to an empty line.
func (d *decompressor) block() (string, http.Header, error) {
	first, err := d.line()
	if err != nil {
		return "", nil, err
	}
	for fields := (http.Header{}); ; {
		line, err := d.line()
		if err != nil || line == "" {
			return first, fields, err
		}
		name, value, _ := strings.Cut(line, ": ")
		fields.Add(name, value)
	}
}

func (d *decompressor) line() (string, error) {
	var line strings.Builder
	for {
		part, err := d.text.ReadSlice('\n')
		d.read += len(part)
		if d.read > maxHead {
			return "", errors.New("its headers are too long")
		}
		line.Write(part)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return strings.TrimSuffix(line.String(), crlf), err
		}
	}
}

func (d *decompressor) body(size int) ([]byte, error) {
	body := make([]byte, size)
	if _, err := io.ReadFull(d.text, body); err != nil {
		return nil, err
	}
	// Asking for more than is left reaches the end of the member, where gzip checks its sum.
	rest, err := d.text.Peek(2*len(crlf) + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(rest) != crlf+crlf {
		return nil, errors.New("it does not end where Content-Length says")
	}
	return body, nil
}

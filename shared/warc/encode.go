package warc

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/net/http/httpguts"
)

const (
	version        = "WARC/1.1"
	crlf           = "\r\n"
	revisitProfile = "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"
	level          = 1
	// keptBuffer is the largest buffer that a pooled compressor holds on to.
	keptBuffer = 1 << 20
)

// compressor is pooled because a gzip writer's tables cost more to allocate than a page does to compress.
type compressor struct {
	zip *gzip.Writer
	out bytes.Buffer
}

var compressors = sync.Pool{New: func() any {
	zip, _ := gzip.NewWriterLevel(nil, level) // only a bad level fails
	return &compressor{zip: zip}
}}

// Encode returns r as a response record. Its HTTP headers describe the body as it is stored:
// Content-Encoding and Transfer-Encoding are dropped, and Content-Length is corrected.
func Encode(r Response) []byte { return deflate(responseHeads(r, len(r.Body)), r.Body) }

// EncodeTo is Encode for a body that is not in memory. r.Digest must be that of body, which has size bytes.
func EncodeTo(out io.Writer, r Response, body io.Reader, size int) error {
	c := compressors.Get().(*compressor)
	defer compressors.Put(c)
	// The compressor writes a few hundred bytes at a time.
	buffered := bufio.NewWriterSize(out, 64<<10)
	defer c.zip.Reset(nil)
	return cmp.Or(c.write(buffered, responseHeads(r, size), body), buffered.Flush())
}

func responseHeads(r Response, size int) []byte {
	head := recordHead("response", r)
	if r.Truncated {
		head = field(head, "WARC-Truncated", "length")
	}
	return joinHeads(head, httpHead(r, strconv.Itoa(size)), size)
}

// EncodeRevisit returns a record with r's HTTP headers, which says that its body is the same as that of another.
// r.Body may be left out if r.Digest is set, as DecodeHead does.
func EncodeRevisit(r Response, of Original) []byte {
	head := profileFields(recordHead("revisit", r))
	head = optionalField(head, "WARC-Refers-To", of.ID)
	head = field(head, "WARC-Refers-To-Target-URI", of.URL)
	head = field(head, "WARC-Refers-To-Date", date(of.Date))
	length := r.Header.Get("Content-Length")
	if r.Body != nil {
		length = strconv.Itoa(len(r.Body))
	}
	return pack(head, httpHead(r, length), nil)
}

// profileFields appends what the standard asks of a revisit that keeps its HTTP headers.
func profileFields(head []byte) []byte {
	return field(field(head, "WARC-Profile", revisitProfile), "WARC-Truncated", "length")
}

func beginHead(kind, id string) []byte {
	head := append(make([]byte, 0, 512), version+crlf...)
	return field(field(head, "WARC-Type", kind), "WARC-Record-ID", id)
}

// captureHead begins a record with the fields that a request and its response share.
func captureHead(kind, id string, r Response) []byte {
	head := field(beginHead(kind, id), "WARC-Target-URI", r.URL)
	head = field(head, "WARC-Date", date(r.Date))
	return optionalField(head, "WARC-IP-Address", r.IP)
}

func recordHead(kind string, r Response) []byte {
	if r.Digest == "" {
		r.Digest = Digest(r.Body)
	}
	head := field(captureHead(kind, r.ID, r), "WARC-Payload-Digest", r.Digest)
	return field(head, "Content-Type", "application/http; msgtype=response")
}

// httpHead always says HTTP/1.1, the only version that replay tools parse.
func httpHead(r Response, length string) []byte {
	head := fmt.Appendf(make([]byte, 0, 512), "HTTP/1.1 %03d %s"+crlf, r.Status, http.StatusText(r.Status))
	return append(optionalField(httpFields(head, r.Header), "Content-Length", length), crlf...)
}

// httpFields appends the headers, except those that describe how the body was transferred.
func httpFields(head []byte, header http.Header) []byte {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		switch http.CanonicalHeaderKey(name) {
		case "Content-Encoding", "Transfer-Encoding", "Content-Length":
			continue
		}
		if httpguts.ValidHeaderFieldName(name) {
			for _, value := range header[name] {
				head = field(head, name, value)
			}
		}
	}
	return head
}

func optionalField(head []byte, name, value string) []byte {
	if value == "" {
		return head
	}
	return field(head, name, value)
}

// field appends one header line. Control bytes become spaces, so that a value cannot start another line.
func field(head []byte, name, value string) []byte {
	head = append(append(head, name...), ": "...)
	for _, c := range []byte(strings.Trim(value, " \t")) {
		if c < ' ' && c != '\t' || c == 0x7f {
			c = ' '
		}
		head = append(head, c)
	}
	return append(head, crlf...)
}

func date(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

func pack(head, httpHead, body []byte) []byte {
	return deflate(joinHeads(head, httpHead, len(body)), body)
}

func joinHeads(head, httpHead []byte, bodySize int) []byte {
	head = field(head, "Content-Length", strconv.Itoa(len(httpHead)+bodySize))
	return slices.Concat(head, []byte(crlf), httpHead)
}

// deflate ends a record, and returns it as a gzip member.
func deflate(heads, body []byte) []byte {
	c := compressors.Get().(*compressor)
	defer compressors.Put(c)
	c.out.Reset()
	_ = c.write(&c.out, heads, bytes.NewReader(body)) // a buffer takes every write
	record := bytes.Clone(c.out.Bytes())
	if c.out.Cap() > keptBuffer {
		c.out = bytes.Buffer{}
	}
	return record
}

// write relies on the gzip writer to keep its first error, which Close returns.
func (c *compressor) write(out io.Writer, heads []byte, body io.Reader) error {
	c.zip.Reset(out)
	_, _ = c.zip.Write(heads)
	_ = c.zip.Flush() // a reader pauses here, so DecodeHead inflates none of the body
	_, err := io.Copy(c.zip, body)
	_, _ = c.zip.Write([]byte(crlf + crlf))
	return cmp.Or(err, c.zip.Close())
}

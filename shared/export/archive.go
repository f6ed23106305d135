package export

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"path"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/warc"
)

// capture is what the index says of a record, with its offset in the archive.
type capture struct {
	kind, profile             string
	url, status, mime, digest string
	date                      time.Time
	offset, length            int64
	// refersTo is set for a revisit, to the URL of the record that holds its bytes.
	refersTo string
	// method and posted are set for a POST and its response. posted is the body, as a query.
	method, posted string
}

func (c *capture) isResponse() bool { return c.kind == "response" || c.kind == "revisit" }

// writeArchive joins the source's WARC objects under one warcinfo record, and enters their records in the index.
func writeArchive(out *hashingWriter, s Source, created time.Time, index *cdxIndex) error {
	id := warc.ID(fmt.Sprint(s.Name, " warcinfo ", created))
	info := warc.Info{ID: id, Date: created, Source: s.Name, Filename: path.Base(archivePath)}
	if _, err := out.Write(warc.EncodeInfo(info)); err != nil {
		return err
	}
	r := recordReader{packed: bufio.NewReaderSize(nil, 64<<10), text: bufio.NewReader(nil)}
	objects := 0
	return s.WARC(func(object io.Reader) error {
		objects++
		r.reset(object)
		for at := 0; ; {
			record, c, err := r.next()
			switch {
			case errors.Is(err, io.EOF):
				return nil
			case errors.Is(err, store.ErrDamaged):
				// Record boundaries are lost in the rest of this object, so go on with the next one.
				return s.noteDamage(fmt.Errorf("the record at byte %d of the source's WARC object %d: %w", at, objects, err))
			case err != nil:
				return err
			}
			if err := copyRecord(out, record, c, index); err != nil {
				return err
			}
			at += len(record)
		}
	})
}

func copyRecord(out *hashingWriter, record []byte, c *capture, index *cdxIndex) (err error) {
	if c.kind == "warcinfo" {
		return nil
	}
	if c.profile == warc.MisspeltProfile {
		if record, err = warc.MendRevisit(record); err != nil {
			return err
		}
	}
	c.offset, c.length = out.size, int64(len(record))
	if _, err := out.Write(record); err != nil || !c.isResponse() {
		return err
	}
	return index.add(c)
}

// recordReader reads records of any type from a stream, and holds one at a time, compressed.
type recordReader struct {
	object io.Reader
	// failure is the object's read error, and unread holds the bytes read from it since the last record.
	failure error
	unread  bytes.Buffer

	packed *bufio.Reader
	member gzip.Reader
	text   *bufio.Reader
	// last is the record before. A request comes just before its response.
	last capture
}

func (r *recordReader) reset(object io.Reader) {
	r.object, r.failure = object, nil
	r.unread.Reset()
	r.packed.Reset(r)
}

func (r *recordReader) Read(p []byte) (int, error) {
	n, err := r.object.Read(p)
	r.unread.Write(p[:n])
	if err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	return n, err
}

// next returns one whole gzip member with a valid checksum. The bytes are valid until the next call. After the
// last member it returns io.EOF.
func (r *recordReader) next() ([]byte, *capture, error) {
	if _, err := r.packed.Peek(1); err != nil {
		return nil, nil, err
	}
	c, err := r.inflate()
	if err != nil {
		return nil, nil, cmp.Or(r.failure, fmt.Errorf("%w: %s", store.ErrDamaged, err.Error()))
	}
	return r.unread.Next(r.unread.Len() - r.packed.Buffered()), c, nil
}

func (r *recordReader) inflate() (*capture, error) {
	if err := r.member.Reset(r.packed); err != nil {
		return nil, err
	}
	r.member.Multistream(false)
	r.text.Reset(&r.member)
	c, err := readCapture(textproto.NewReader(r.text))
	if err != nil {
		return nil, err
	}
	if r.last.kind == "request" && r.last.url == c.url && c.isResponse() {
		c.method, c.posted = r.last.method, r.last.posted
	}
	r.last = *c
	_, err = r.text.WriteTo(io.Discard)
	return c, err
}

func readCapture(text *textproto.Reader) (*capture, error) {
	version, fields, err := readHead(text)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(version, "WARC/") {
		return nil, errors.New("it is not a WARC record")
	}
	c := &capture{
		kind: fields.Get("WARC-Type"), url: fields.Get("WARC-Target-URI"), digest: fields.Get("WARC-Payload-Digest"),
	}
	if c.kind == "request" {
		return c, c.readPost(text)
	}
	if !c.isResponse() {
		return c, nil
	}
	if c.kind == "revisit" {
		c.profile = fields.Get("WARC-Profile")
		c.refersTo = cmp.Or(fields.Get("WARC-Refers-To-Target-URI"), c.url)
	}
	if c.date, err = time.Parse(time.RFC3339Nano, fields.Get("WARC-Date")); err != nil {
		return nil, err
	}
	statusLine, header, err := readHead(text)
	if err != nil {
		return nil, err
	}
	_, statusLine, _ = strings.Cut(statusLine, " ")
	c.status, _, _ = strings.Cut(statusLine, " ")
	c.mime, _, _ = strings.Cut(header.Get("Content-Type"), ";")
	return c, nil
}

// readPost reads a request's block, if it is that of a POST.
func (c *capture) readPost(text *textproto.Reader) error {
	start, _ := text.R.Peek(len("POST ")) // a shorter block is no POST
	if string(start) != "POST " {
		return nil
	}
	_, header, err := readHead(text)
	if err != nil {
		return err
	}
	body, err := io.ReadAll(text.R)
	c.method, c.posted = "POST", postQuery(header.Get("Content-Type"), bytes.TrimSuffix(body, []byte("\r\n\r\n")))
	return err
}

func readHead(text *textproto.Reader) (first string, fields textproto.MIMEHeader, err error) {
	if first, err = text.ReadLine(); err == nil {
		fields, err = text.ReadMIMEHeader()
	}
	return first, fields, err
}

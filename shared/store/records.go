package store

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/weftcrawl/weft/shared/model"
)

// memberStart begins every gzip member.
const memberStart = "\x1f\x8b\x08"

// WARCRecord is an intact record of a WARC object.
type WARCRecord struct {
	model.Extent
	// Type and Target are its WARC-Type and WARC-Target-URI.
	Type, Target string
	// Member is the record as it is stored.
	Member []byte
}

// WARCRecords returns the records of a WARC object that pass their checksums. If the object holds anything else or is
// truncated, it also returns ErrDamaged.
func (s *Store) WARCRecords(ctx context.Context, key string) (records []WARCRecord, err error) {
	data, err := s.read(ctx, key)
	if err != nil && !errors.Is(err, ErrDamaged) {
		return nil, err
	}
	reader := memberReader{text: bufio.NewReader(nil)}
	for offset := 0; offset < len(data); {
		r, cause := reader.read(data[offset:])
		if cause == nil {
			r.Extent = model.Extent{Object: key, Offset: int64(offset), Length: int64(len(r.Member))}
			records, offset = append(records, r), offset+len(r.Member)
			continue
		}
		if err == nil {
			err = damaged(key, fmt.Errorf("the record at byte %d: %w", offset, cause))
		}
		skip := bytes.Index(data[offset+1:], []byte(memberStart))
		if skip < 0 {
			break
		}
		offset += 1 + skip
	}
	return records, err
}

type memberReader struct {
	zip  gzip.Reader
	text *bufio.Reader
}

// read reads the record with which data begins.
func (m *memberReader) read(data []byte) (r WARCRecord, err error) {
	rest := bytes.NewReader(data)
	if err := m.zip.Reset(rest); err != nil {
		return r, err
	}
	m.zip.Multistream(false)
	m.text.Reset(&m.zip)
	head := textproto.NewReader(m.text)
	if version, err := head.ReadLine(); err != nil || !strings.HasPrefix(version, "WARC/") {
		return r, errors.New("it is no WARC record")
	}
	fields, err := head.ReadMIMEHeader()
	if err != nil {
		return r, errors.New("its header cannot be read")
	}
	_, err = m.text.WriteTo(io.Discard)
	return WARCRecord{
		Type: fields.Get("WARC-Type"), Target: fields.Get("WARC-Target-URI"), Member: data[:len(data)-rest.Len()],
	}, err
}

// EachWARC passes on a source's WARC objects, oldest run first. It leaves out the records that are
// damaged, and then ends with ErrDamaged.
func (s *Store) EachWARC(ctx context.Context, source string, each func(io.Reader) error) error {
	var damage error
	err := s.eachObject(ctx, WARCPrefix+source+"/", "", func(o Object) error {
		records, err := s.WARCRecords(ctx, o.Key)
		switch {
		case errors.Is(err, ErrDamaged):
			damage = err
		case errors.Is(err, ErrNotFound):
			return nil // it has expired since it was listed
		case err != nil:
			return err
		}
		members := make([]io.Reader, len(records))
		for i, r := range records {
			members[i] = bytes.NewReader(r.Member)
		}
		return each(io.MultiReader(members...))
	})
	if err != nil || damage == nil {
		return err
	}
	_ = s.NoteDamage(ctx, source, "a WARC file is damaged") // a reader need not have the right to write
	return damage
}

// EditWARC applies edit to a WARC object's bytes, and stores the result. It skips an object that has expired.
func (s *Store) EditWARC(ctx context.Context, key string, edit func(records []byte) error) error {
	records, err := s.read(ctx, key)
	if errors.Is(err, ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if err := edit(records); err != nil {
		return err
	}
	return s.bucket.Replace(ctx, key, records)
}

// copyMark follows the segment's ID in the key of an object that has only some of the segment's records.
const copyMark = "~"

// CopyRecords copies some of a WARC object's records to a new object, and maps their old extents to the new ones.
func (s *Store) CopyRecords(ctx context.Context, records []WARCRecord) (map[model.Extent]model.Extent, error) {
	var data []byte
	for _, r := range records {
		data = append(data, r.Member...)
	}
	// The same records get the same key, so a second try adds nothing.
	old, sum := records[0].Object, sha256.Sum256(data)
	at := model.Extent{Object: fmt.Sprintf("%s/%s%s%x.warc.gz", path.Dir(old), SegmentOf(old), copyMark, sum[:8])}
	places := make(map[model.Extent]model.Extent, len(records))
	for _, r := range records {
		at.Offset, at.Length = at.Offset+at.Length, r.Length
		places[r.Extent] = at
	}
	return places, s.bucket.Put(ctx, at.Object, data)
}

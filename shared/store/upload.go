package store

import (
	"context"
	"io"
)

// Uploader is a Bucket that can store an object which is not in memory.
type Uploader interface {
	// Upload is Put for the bytes of body.
	Upload(ctx context.Context, key string, body *io.SectionReader) error
}

// Upload stores an object. It reads all of it into memory first only if the bucket is no Uploader.
func Upload(ctx context.Context, b Bucket, key string, body *io.SectionReader) error {
	if u, ok := b.(Uploader); ok {
		return u.Upload(ctx, key, body)
	}
	data := make([]byte, body.Size())
	if _, err := io.ReadFull(body, data); err != nil {
		return err
	}
	return b.Put(ctx, key, data)
}

// sections reads as its elements laid end to end. Unlike io.MultiReader it can go back, which a retried upload needs.
type sections []*io.SectionReader

func (s sections) joined() *io.SectionReader {
	var size int64
	for _, section := range s {
		size += section.Size()
	}
	return io.NewSectionReader(s, 0, size)
}

func (s sections) ReadAt(p []byte, offset int64) (n int, err error) {
	for _, section := range s {
		if want := min(int64(len(p)-n), section.Size()-offset); want > 0 {
			got, err := section.ReadAt(p[n:n+int(want)], offset)
			if n += got; got < int(want) {
				return n, err
			}
		}
		offset = max(offset-section.Size(), 0)
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

package fetch

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/warc"
)

// spill is a response that is too large to hold in memory. It holds first the body in a temporary file, and then the
// body's record, which goes from there to the bucket.
type spill struct {
	// disk claims twice the body's size, which leaves room for its record.
	disk *budget.Claim
	// waited is how long the response has waited for that.
	waited       time.Duration
	body, record tempFile
}

// open returns the writer for a body of at most so many bytes.
func (s *spill) open(ctx context.Context, most int64) io.Writer {
	return writerFunc(func(p []byte) (int, error) {
		began := time.Now()
		err := s.disk.Grow(ctx, 2*(int(s.body.size)+len(p)), 2*int(most))
		s.waited += time.Since(began)
		if err != nil {
			return 0, err
		}
		return s.body.Write(p)
	})
}

// encode turns the body into the record of r.
func (s *spill) encode(r warc.Response) error {
	if err := warc.EncodeTo(&s.record, r, s.body.reader(), int(s.body.size)); err != nil {
		s.record.close()
		return err
	}
	return nil
}

// load reads the body into memory, once there is room for it and for extra bytes more. It stops after limit bytes.
func (s *spill) load(ctx context.Context, memory *budget.Claim, limit, extra int) ([]byte, error) {
	// Others wait for the disk while they hold memory, so this must not wait for memory with a firm claim on the disk.
	s.disk.Keep(int(s.body.size))
	size := min(int(s.body.size), limit)
	if err := memory.Take(ctx, size+extra, 0); err != nil {
		return nil, err
	}
	body := make([]byte, size)
	_, err := io.ReadFull(s.body.reader(), body)
	return body, err
}

// dropBody leaves only the record, and reports whether there is one.
func (s *spill) dropBody() bool {
	s.body.close()
	s.disk.Keep(int(s.record.size))
	return s.record.size > 0
}

func (s *spill) close() {
	s.record.close()
	s.dropBody()
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// tempFile is created by its first write.
type tempFile struct {
	file *os.File
	size int64
}

func (f *tempFile) Write(p []byte) (n int, err error) {
	if f.file == nil {
		if f.file, err = os.CreateTemp("", "weft-spill-"); err != nil {
			return 0, err
		}
		// Lambda keeps /tmp after a crash, so the file must have no name that could outlive the process.
		if err := os.Remove(f.file.Name()); err != nil {
			return 0, errors.Join(err, f.file.Close())
		}
	}
	n, err = f.file.Write(p)
	f.size += int64(n)
	return n, err
}

func (f *tempFile) reader() *io.SectionReader { return io.NewSectionReader(f.file, 0, f.size) }

func (f *tempFile) close() {
	if f.file != nil {
		f.file.Close()
	}
	*f = tempFile{}
}

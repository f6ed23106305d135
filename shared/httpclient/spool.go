package httpclient

import (
	"io"
	"os"
	"sync/atomic"
	"time"
)

const (
	// spoolDelay is how long a wait for memory lasts before the body goes to disk. Most waits end at once.
	spoolDelay = 20 * time.Millisecond
	// maxSpooled bounds the temporary files of one client together.
	maxSpooled = 2 << 30
)

// spool is a response body that keeps arriving, into a temporary file, while its reader waits for memory.
// A server whose connection stalls would have to hold the body, and might time out.
type spool struct {
	wire io.ReadCloser
	// diskUsed counts the bytes in all of the client's spools.
	diskUsed *atomic.Int64

	// progress is nil until drain starts. It signals each write, and is closed when drain ends.
	progress chan struct{}
	file     *os.File
	written  atomic.Int64
	offset   int64 // of the reader, in file

	// tail is what drain read last and did not write, and err is the error of that read.
	tail []byte
	err  error
}

// during calls wait. If that takes long, up to limit more bytes of the body are drained to disk.
func (s *spool) during(limit int64, wait func() error) error {
	if s.progress != nil {
		return wait()
	}
	progress := make(chan struct{}, 1)
	timer := time.AfterFunc(spoolDelay, func() { s.drain(limit, progress) })
	err := wait()
	if !timer.Stop() {
		s.progress = progress
	}
	return err
}

// drain stops at the end of the body, at the limit, or when the disk refuses. Read takes the rest from the wire.
func (s *spool) drain(limit int64, progress chan<- struct{}) {
	defer close(progress)
	buffer := make([]byte, smallBuffer)
	for s.written.Load() < limit {
		n, err := s.wire.Read(buffer)
		if err != nil || !s.write(buffer[:n]) {
			s.tail, s.err = buffer[:n], err
			return
		}
		select {
		case progress <- struct{}{}:
		default:
		}
	}
}

func (s *spool) write(data []byte) bool {
	if s.diskUsed.Load() >= maxSpooled {
		return false
	}
	if s.file == nil {
		file, err := os.CreateTemp("", "weft-body-")
		if err != nil {
			return false
		}
		s.file = file
		_ = os.Remove(file.Name()) // so that a crash leaves nothing; Windows refuses, and Close tries again
	}
	if _, err := s.file.Write(data); err != nil {
		return false
	}
	s.diskUsed.Add(int64(len(data)))
	s.written.Add(int64(len(data)))
	return true
}

func (s *spool) Read(p []byte) (int, error) {
	for draining := s.progress != nil; draining && s.offset == s.written.Load(); {
		_, draining = <-s.progress
	}
	switch left := s.written.Load() - s.offset; {
	case left > 0:
		n, err := s.file.ReadAt(p[:min(int64(len(p)), left)], s.offset)
		s.offset += int64(n)
		return n, err
	case len(s.tail) > 0:
		var n int
		n, s.tail = shift(p, s.tail)
		return n, nil
	case s.err != nil:
		return 0, s.err
	}
	return s.wire.Read(p)
}

// Close closes the wire first, because that ends a drain which waits for the server.
func (s *spool) Close() error {
	err := s.wire.Close()
	for draining := s.progress != nil; draining; {
		_, draining = <-s.progress
	}
	if s.file != nil {
		s.file.Close()
		_ = os.Remove(s.file.Name())
		s.diskUsed.Add(-s.written.Load())
	}
	return err
}

package httpclient

import (
	"github.com/klauspost/compress/zstd"
)

const (
	// bodyCopies allows for the body's buffer, the smaller one that it replaces, and what the caller makes of it.
	bodyCopies = 3
	// freeMemory is what a response may use without a reservation.
	freeMemory = bodyCopies * smallBuffer
	// streamBuffer is how much of an HTTP/2 response the transport buffers while nothing reads it.
	streamBuffer = 256 << 10
)

// memory reserves what the decoders and the body's buffer are about to allocate.
type memory struct {
	reserve func(size, most int) error
	wire    *spool
	spill   spiller
	// maxBuffer is the largest that the body's buffer can become.
	maxBuffer int64
	windows   int // the history that brotli and zstd decoders keep
}

func (m *memory) reserveBuffer(size int64) error {
	need := m.windows + bodyCopies*int(size)
	if m.reserve == nil || need <= freeMemory {
		return nil
	}
	body := min(m.maxBuffer, 1<<40)
	return m.wire.during(encodedLimit(body), func() error { return m.reserve(need, m.windows+bodyCopies*int(body)) })
}

func (m *memory) reserveWindow(size int) error {
	m.windows += size
	return m.reserveBuffer(0)
}

// brotliWindow reads the size of a stream's window from its first byte, as in section 9.1 of RFC 7932.
func brotliWindow(start []byte) int {
	switch first := start[0]; {
	case first&1 == 0:
		return 1 << 16
	case first&0x0e != 0:
		return 1 << (17 + first>>1&7)
	}
	return 1 << 17
}

// zstdWindow is the history that a decoder keeps for the first frame.
func zstdWindow(start []byte) int {
	var h zstd.Header
	if h.Decode(start) != nil || h.Skippable {
		return maxZstdWindow
	}
	return int(min(max(h.WindowSize, h.FrameContentSize), maxZstdWindow))
}

// inMemory is how much of a body of the given size is held in memory.
func (m *memory) inMemory(size int64) int64 {
	if m.spill.Open == nil {
		return size
	}
	return min(size, m.spill.Above)
}

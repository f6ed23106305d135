package httpclient

import (
	"time"

	"github.com/klauspost/compress/zstd"
)

const (
	// copies is how often a body is in memory at once: in its buffer, and in the last one or in what the caller makes of it.
	copies = 3
	// freeRoom is what a body may take without asking.
	freeRoom = copies * smallBuffer
	// streamBuffer is how much of an HTTP/2 answer the transport takes in while its request waits for room.
	streamBuffer = 256 << 10
)

// room tells a request's Room what the decoders and the body's buffer are about to take.
type room struct {
	ask  func(size, most int) error
	wire *spool
	// body is the most that the buffer may come to.
	body    int64
	windows int
}

func (r *room) forBuffer(size int64) error {
	need := r.windows + copies*int(size)
	if r.ask == nil || need <= freeRoom {
		return nil
	}
	body := min(r.body, 1<<40)
	return r.wire.during(encodedLimit(body), func() error { return r.ask(need, r.windows+copies*int(body)) })
}

func (r *room) forWindow(size int) error {
	r.windows += size
	return r.forBuffer(0)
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

// stopwatch is a request's timeout, which stands still while the request waits for its own process.
type stopwatch struct {
	timer *time.Timer
	end   time.Time
}

func startStopwatch(limit time.Duration, expire func()) *stopwatch {
	return &stopwatch{time.AfterFunc(limit, expire), time.Now().Add(limit)}
}

// stop returns the time that is left.
func (s *stopwatch) stop() time.Duration {
	s.timer.Stop()
	return time.Until(s.end)
}

func (s *stopwatch) resume(left time.Duration) {
	s.end = time.Now().Add(left)
	s.timer.Reset(left)
}

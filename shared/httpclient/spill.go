package httpclient

import "io"

// spillOverlap is how much of each part of a spilled body is searched again with the next, for a secret across the two.
const spillOverlap = 64 << 10

var errNoRoom = newFailure(ErrTooLarge, "body too large for the temporary folder")

// Spill takes a body that is too large to hold in memory.
type Spill struct {
	// Above is the size of the largest body that stays in memory. It is at least 1,024.
	Above int64
	// Open is told the largest size that the body can have. Its writer may block, which stops the timeout.
	Open func(most int64) io.Writer
}

// spiller is a Spill for one response. clean takes the secrets out of a part of the body.
type spiller struct {
	Spill
	clean func(part []byte, binary, cut bool) []byte
}

// copy writes out a body whose first bytes are in buffer, and reuses that for the rest. It reports whether the body is
// longer than size, in which case only so much was written.
func (s spiller) copy(buffer []byte, body io.Reader, size, most int64) (over bool, err error) {
	out, binary := s.Open(most), isBinary(buffer)
	left, step := size-int64(len(buffer)), int64(len(buffer)/2)
	for last := false; ; {
		buffer = s.clean(buffer, binary, over)
		done := len(buffer)
		if !last {
			done -= min(spillOverlap, done/2)
		}
		if _, err := out.Write(buffer[:done]); err != nil {
			return over, errNoRoom
		}
		if last {
			return over, nil
		}
		buffer = append(buffer[:0], buffer[done:]...)
		kept := int64(len(buffer))
		want := kept + min(step, left+1)
		if buffer, err = readUpTo(buffer, body, want, &memory{}); err != nil {
			return false, err
		}
		left -= int64(len(buffer)) - kept
		over = left < 0
		last = over || int64(len(buffer)) < want
		if over {
			buffer = buffer[:len(buffer)-1]
		}
	}
}

// untimed is a writer whose time does not count against the server.
type untimed struct {
	io.Writer
	timeout *stopwatch
}

func (w untimed) Write(p []byte) (int, error) {
	defer w.timeout.resume(w.timeout.stop())
	return w.Writer.Write(p)
}

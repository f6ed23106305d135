package httpclient

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	maxEncodings = 4
	// maxZstdWindow is what RFC 9659 allows in HTTP. Brotli's own limit is 16 MiB.
	maxZstdWindow = 8 << 20

	gzipMagic = "\x1f\x8b"
	zstdMagic = "\x28\xb5\x2f\xfd"
)

// decoders keeps gzip readers for reuse, since most bodies need one. Its zero value is ready.
type decoders struct {
	gzips sync.Pool
}

// decoded is a body with its Content-Encoding undone. Its errors are failures.
type decoded struct {
	pool    *decoders
	room    *room
	wire    *meter
	out     io.Reader
	err     error // sticky
	ceiling int64 // on the bytes that enter any one decoder
	encoded bool
	summed  bool // the last decoder checks a sum at the end of its input
	cleanup []func()
}

// open reads the first bytes, because servers often claim an encoding that they did not apply.
// Like browsers, it ignores names that are no encoding, such as none or utf-8.
func (d *decoders) open(wire io.Reader, header []string, room *room) *decoded {
	b := &decoded{pool: d, room: room, ceiling: headCeiling}
	b.wire = &meter{from: wire, ceiling: &b.ceiling}
	b.out = b.wire
	names := strings.FieldsFunc(strings.ToLower(strings.Join(header, ",")), func(c rune) bool { return strings.ContainsRune(",; \t\"", c) })
	layers := 0
	for _, name := range slices.Backward(names) {
		switch name = strings.TrimPrefix(name, "x-"); name {
		case "gzip", "deflate", "br", "zstd", "compress":
			if layers++; layers > maxEncodings {
				b.err = because(ErrEncoding, "the body has too many encodings")
				return b
			}
			if err := b.undo(name); err != nil {
				b.err = b.explain(err)
				return b
			}
		}
	}
	return b
}

func (b *decoded) undo(name string) error {
	in := bufio.NewReader(&meter{from: b.out, ceiling: &b.ceiling})
	start, _ := in.Peek(64) // the meter repeats any error
	summed := false
	switch {
	case bytes.HasPrefix(start, []byte(gzipMagic+"\x08")):
		zip, _ := b.pool.gzips.Get().(*gzip.Reader)
		if zip == nil {
			zip = new(gzip.Reader)
		}
		if err := zip.Reset(in); err != nil {
			return err
		}
		zip.Multistream(false)
		b.out, summed = &members{zip: zip, in: in}, true
		b.cleanup = append(b.cleanup, func() { b.pool.gzips.Put(zip) })
	case len(start) == 0 || isText(start):
		b.out = in
		return nil
	case name == "zstd" && isZstd(start):
		if err := b.room.forWindow(zstdWindow(start)); err != nil {
			return err
		}
		frames, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return err
		}
		b.out, b.cleanup = frames, append(b.cleanup, frames.Close)
	case (name == "deflate" || name == "gzip") && isZlib(start):
		stream, err := zlib.NewReader(in)
		if err != nil {
			return err
		}
		b.out, summed = stream, true
	case name == "deflate":
		b.out = flate.NewReader(in)
	case name == "br":
		if err := b.room.forWindow(brotliWindow(start)); err != nil {
			return err
		}
		b.out = brotli.NewReader(in)
	case name == "compress":
		return because(ErrEncoding, "the encoding compress is not supported")
	case strings.HasPrefix(gzipMagic, string(start)) || strings.HasPrefix(zstdMagic, string(start)):
		return io.ErrUnexpectedEOF
	default: // gzip and zstd would have shown their magic number
		b.out = in
		return nil
	}
	b.encoded, b.summed = true, summed
	return nil
}

// isText recognises a plain body, for the encodings that have no magic number.
func isText(start []byte) bool {
	const enough = 8
	for i := 0; i < len(start) && utf8.FullRune(start[i:]); {
		c, size := utf8.DecodeRune(start[i:])
		if c == utf8.RuneError || c < ' ' && !strings.ContainsRune("\t\r\n", c) {
			return false
		}
		i += size
	}
	return len(start) >= enough
}

func isZlib(start []byte) bool {
	return len(start) >= 2 && start[0]&0x8f == 8 && (int(start[0])<<8|int(start[1]))%31 == 0
}

func isZstd(start []byte) bool {
	skippable := len(start) >= 4 && start[0]&0xf0 == 0x50 && string(start[1:4]) == "\x2a\x4d\x18"
	return skippable || bytes.HasPrefix(start, []byte(zstdMagic))
}

func (b *decoded) Read(p []byte) (n int, err error) {
	if b.err != nil {
		return 0, b.err
	}
	if n, err = b.out.Read(p); err != nil {
		if b.err = io.EOF; !errors.Is(err, io.EOF) || b.wire.broken() && !b.summed {
			b.err = b.explain(err)
		}
	}
	return n, b.err
}

// explain blames the wire before the decoder, since only a broken wire is worth another try.
func (b *decoded) explain(err error) error {
	if known, ok := errors.AsType[*failure](err); ok {
		return known
	}
	if b.wire.broken() || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errCutShort
	}
	return ErrEncoding
}

func (b *decoded) close() {
	for _, release := range b.cleanup {
		release()
	}
}

// meter bounds what passes into a decoder, which could otherwise eat empty blocks for ever and
// yield nothing. It repeats its first error, which a Peek would swallow.
type meter struct {
	from    io.Reader
	ceiling *int64
	passed  int64
	err     error
}

func (m *meter) Read(p []byte) (n int, err error) {
	if m.err == nil && m.passed > *m.ceiling {
		m.err = errCeiling
	}
	if m.err == nil {
		n, m.err = m.from.Read(p)
		m.passed += int64(n)
	}
	return n, m.err
}

func (m *meter) broken() bool { return m.err != nil && !errors.Is(m.err, io.EOF) }

// members reads gzip members, and ignores what follows the last.
type members struct {
	zip     *gzip.Reader
	in      *bufio.Reader
	several bool
}

func (m *members) Read(p []byte) (int, error) {
	for {
		n, err := m.zip.Read(p)
		if !errors.Is(err, io.EOF) {
			return n, err
		}
		next, err := m.in.Peek(len(gzipMagic))
		switch {
		case string(next) == gzipMagic:
		case errors.Is(err, errCeiling):
			return n, err
		case string(next) == gzipMagic[:1]:
			return n, io.ErrUnexpectedEOF
		case m.several && err != nil:
			// One member is whole by its checksum, however the wire ends. A series may lack its last.
			return n, err
		default:
			return n, io.EOF
		}
		if err := m.zip.Reset(m.in); errors.Is(err, io.EOF) {
			return n, io.ErrUnexpectedEOF
		} else if err != nil {
			return n, err
		}
		m.zip.Multistream(false)
		if m.several = true; n > 0 {
			return n, nil
		}
	}
}

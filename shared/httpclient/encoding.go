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

// gzipReaders are reused, since most bodies need one.
var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

// decodedBody is a body with its Content-Encoding undone. Its errors are io.EOF or already classified.
type decodedBody struct {
	memory      *memory
	wire        *boundedReader
	out         io.Reader
	err         error // sticky
	ceiling     int64 // on the bytes that enter any one decoder
	encoded     bool
	checksummed bool // the last decoder verifies a checksum, so its clean end proves the body whole
	cleanup     []func()
}

// openBody reads the first bytes, because servers often claim an encoding that they did not apply.
// Like browsers, it ignores names that are no encoding, such as none or utf-8.
func openBody(wire io.Reader, header []string, memory *memory) *decodedBody {
	b := &decodedBody{memory: memory, ceiling: headCeiling}
	b.wire = &boundedReader{from: wire, ceiling: &b.ceiling}
	b.out = b.wire
	isSeparator := func(c rune) bool { return strings.ContainsRune(",; \t\"", c) }
	names := strings.FieldsFunc(strings.ToLower(strings.Join(header, ",")), isSeparator)
	layers := 0
	for _, name := range slices.Backward(names) {
		name = strings.TrimPrefix(name, "x-")
		switch name {
		case "gzip", "deflate", "br", "zstd", "compress":
			layers++
			if layers > maxEncodings {
				b.err = newFailure(ErrEncoding, "the body has too many encodings")
				return b
			}
			if err := b.addDecoder(name); err != nil {
				b.err = b.classify(err)
				return b
			}
		}
	}
	return b
}

func (b *decodedBody) addDecoder(name string) error {
	in := bufio.NewReader(&boundedReader{from: b.out, ceiling: &b.ceiling})
	start, _ := in.Peek(64) // boundedReader repeats any error
	checksummed := false
	switch {
	case bytes.HasPrefix(start, []byte(gzipMagic+"\x08")):
		zip := gzipReaders.Get().(*gzip.Reader)
		if err := zip.Reset(in); err != nil {
			return err
		}
		zip.Multistream(false)
		b.out, checksummed = &gzipMembers{zip: zip, in: in}, true
		b.cleanup = append(b.cleanup, func() { gzipReaders.Put(zip) })
	case len(start) == 0 || isText(start):
		b.out = in
		return nil
	case name == "zstd" && isZstd(start):
		if err := b.memory.reserveWindow(zstdWindow(start)); err != nil {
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
		b.out, checksummed = stream, true
	case name == "deflate":
		b.out = flate.NewReader(in)
	case name == "br":
		if err := b.memory.reserveWindow(brotliWindow(start)); err != nil {
			return err
		}
		b.out = brotli.NewReader(in)
	case name == "compress":
		return newFailure(ErrEncoding, "the encoding compress is not supported")
	case strings.HasPrefix(gzipMagic, string(start)) || strings.HasPrefix(zstdMagic, string(start)):
		return io.ErrUnexpectedEOF
	default: // gzip and zstd would have shown their magic number
		b.out = in
		return nil
	}
	b.encoded, b.checksummed = true, checksummed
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

func (b *decodedBody) Read(p []byte) (n int, err error) {
	if b.err != nil {
		return 0, b.err
	}
	n, err = b.out.Read(p)
	if errors.Is(err, io.EOF) && (b.checksummed || !b.wire.broken()) {
		b.err = io.EOF
	} else if err != nil {
		b.err = b.classify(err)
	}
	return n, b.err
}

// classify reports a broken connection in preference to the decoder's error that it causes.
func (b *decodedBody) classify(err error) error {
	if known, ok := errors.AsType[*failure](err); ok {
		return known
	}
	if b.wire.broken() || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errCutShort
	}
	return ErrEncoding
}

func (b *decodedBody) close() {
	for _, release := range b.cleanup {
		release()
	}
}

// boundedReader limits a decoder's input, since endless empty blocks yield no output for max_size to stop. It repeats
// its first error, which Peek would discard.
type boundedReader struct {
	from    io.Reader
	ceiling *int64
	passed  int64
	err     error
}

func (m *boundedReader) Read(p []byte) (n int, err error) {
	if m.err == nil && m.passed > *m.ceiling {
		m.err = errCeiling
	}
	if m.err == nil {
		n, m.err = m.from.Read(p)
		m.passed += int64(n)
	}
	return n, m.err
}

func (m *boundedReader) broken() bool { return m.err != nil && !errors.Is(m.err, io.EOF) }

// gzipMembers reads gzip members, and ignores what follows the last.
type gzipMembers struct {
	zip     *gzip.Reader
	in      *bufio.Reader
	several bool
}

func (m *gzipMembers) Read(p []byte) (int, error) {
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
			// Its checksum proves a single member whole, however the connection ends. After several, another may be
			// missing.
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
		m.several = true
		if n > 0 {
			return n, nil
		}
	}
}

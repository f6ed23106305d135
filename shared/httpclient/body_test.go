package httpclient

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/weftcrawl/weft/shared/config"
)

func page(size int) []byte {
	words, random := strings.Fields("<p> the harbour ferry leaves at dusk </p> with ninety crates of pears"), rand.New(rand.NewPCG(1, 2))
	var text []byte
	for len(text) < size {
		text = append(append(text, words[random.IntN(len(words))]...), ' ')
	}
	return text[:size]
}

func compress(t testing.TB, format string, data []byte) []byte {
	var out bytes.Buffer
	var w io.WriteCloser
	switch format {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "zlib":
		w = zlib.NewWriter(&out)
	case "deflate":
		w, _ = flate.NewWriter(&out, flate.BestSpeed)
	case "br":
		w = brotli.NewWriterLevel(&out, 2)
	case "zstd":
		w, _ = zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithZeroFrames(true))
	}
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Error("compressing failed")
	}
	return out.Bytes()
}

// claims maps each format to the Content-Encoding that names it.
var claims = map[string]string{"gzip": "gzip", "zlib": "deflate", "deflate": "deflate", "br": "br", "zstd": "zstd"}

func rawResponse(encoding string, length int, body []byte) string {
	return fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Encoding: %s\r\nContent-Length: %d\r\n\r\n%s", encoding, length, body)
}

func TestEncodings(t *testing.T) {
	text := page(50_000)
	zipped := compress(t, "gzip", text)
	type sample struct {
		name, claim string
		wire, want  []byte
		lacking     int
	}
	samples := []sample{
		{"members", "gzip", slices.Concat(compress(t, "gzip", text[:9]), compress(t, "gzip", nil), compress(t, "gzip", text[9:])), text, 0},
		{"trailing junk", "gzip", append(slices.Clone(zipped), "<!-- cached -->"...), text, 0},
		{"trailing newline", "x-gzip", append(slices.Clone(zipped), '\n'), text, 0},
		{"whole by checksum", "GZIP", zipped, text, 9000},
		{"stacked", "gzip, br", compress(t, "br", zipped), text, 0},
		{"stacked on two lines", "gzip\r\nContent-Encoding: zstd", compress(t, "zstd", zipped), text, 0},
		{"claimed twice, done once", "gzip, gzip", zipped, text, 0},
		{"done twice, claimed once", "gzip", compress(t, "gzip", zipped), zipped, 0},
		{"a .gz file", "identity", zipped, zipped, 0},
		{"gzip called deflate", "deflate", zipped, text, 0},
		{"none", "none", text, text, 0},
		{"a charset", "UTF-8", text, text, 0},
		{"a charset beside", "gzip, utf-8", zipped, text, 0},
		{"gzip claimed on binary", "gzip", []byte("\x89PNG\r\n\x1a\n\x00"), []byte("\x89PNG\r\n\x1a\n\x00"), 0},
		{"gzip claimed on a word", "gzip", []byte("ok"), []byte("ok"), 0},
	}
	for format, claim := range claims {
		samples = append(samples,
			sample{format, claim, compress(t, format, text), text, 0},
			sample{format + " of nothing", claim, compress(t, format, nil), nil, 0},
			sample{format + " claimed on nothing", claim, nil, nil, 0},
			sample{format + " claimed on text", claim, text, text, 0})
	}
	c := newClient(t, nil)
	for _, s := range samples {
		got, err := c.Get(t.Context(), Request{URL: serveOnce(t, rawResponse(s.claim, len(s.wire)+s.lacking, s.wire)), Private: true})
		if err != nil || !bytes.Equal(got.Body, s.want) {
			t.Errorf("%s: wrong body, or %v", s.name, err)
		}
	}
}

func decode(claim string, wire io.Reader, size int64, truncate bool) (*Response, error) {
	response := &Response{Status: http.StatusOK, Header: http.Header{"Content-Encoding": {claim}}}
	return response, readBody(response, wire, -1, &memory{}, func([]byte) (int64, bool) { return size, truncate })
}

func TestEveryCutIsAnError(t *testing.T) {
	for format, claim := range claims {
		wire := compress(t, format, page(3000))
		for n := range len(wire) {
			broken := io.MultiReader(bytes.NewReader(wire[:n]), iotest.ErrReader(io.ErrUnexpectedEOF))
			if _, err := decode(claim, broken, 1<<20, false); !errors.Is(err, errCutShort) {
				t.Fatalf("%s, broken after %d bytes: %v", format, n, err)
			}
			// Without Content-Length the wire ends cleanly, and only the encoding shows the cut.
			if _, err := decode(claim, bytes.NewReader(wire[:n]), 1<<20, false); n > 0 && !errors.Is(err, errCutShort) {
				t.Fatalf("%s, ended after %d bytes: %v", format, n, err)
			}
		}
	}
	member := compress(t, "gzip", page(100))
	series := io.MultiReader(bytes.NewReader(bytes.Repeat(member, 2)), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := decode("gzip", series, 1<<20, false); !errors.Is(err, errCutShort) {
		t.Errorf("a series of members, broken between two: %v", err)
	}
}

func TestWholeGzipOutlastsASilentServer(t *testing.T) {
	zipped := compress(t, "gzip", page(3000))
	base := serveRaw(t, func(w io.Writer, _ string) bool {
		_, _ = io.WriteString(w, rawResponse("gzip", 9000, zipped))
		return true
	})
	c := newClient(t, func(s *config.Settings) { s.Timeout = 500 * time.Millisecond })
	if got := mustGet(t, c, Request{URL: base}); !bytes.Equal(got.Body, page(3000)) {
		t.Errorf("got %d bytes", len(got.Body))
	}
}

func TestUndecodableBodies(t *testing.T) {
	badSum := compress(t, "gzip", page(3000))
	badSum[len(badSum)-5]++
	deep := page(100)
	for range maxEncodings + 1 {
		deep = compress(t, "gzip", deep)
	}
	for claim, wire := range map[string][]byte{
		"gzip":                                  badSum,
		"deflate":                               bytes.Repeat([]byte{0xff}, 100),
		"compress":                              []byte("\x1f\x9d\x90abc"),
		"zstd":                                  []byte(zstdMagic + "\x00\x88\x09\x00\x00x"), // asks for a window of 128 MiB
		strings.Repeat("gzip,", maxEncodings+1): deep,
	} {
		if _, err := decode(claim, bytes.NewReader(wire), 1<<20, false); !errors.Is(err, ErrEncoding) {
			t.Errorf("%s: got %v", claim, err)
		}
	}
}

func TestLimit(t *testing.T) {
	c := newClient(t, nil)
	for _, length := range []int{0, 10, headSize, 5000} {
		text := page(length)
		zipped := compress(t, "gzip", text)
		for _, base := range []string{serveOnce(t, rawResponse("", length, text)), serveOnce(t, rawResponse("gzip", len(zipped), zipped))} {
			for _, size := range []int{0, 5, 10, headSize, 4999, 5000} {
				for _, truncate := range []bool{false, true} {
					asked := 0
					got, err := c.Get(t.Context(), Request{URL: base, Private: true, Limit: func(status int, _ http.Header, head []byte) (int64, bool) {
						if asked++; status != 200 || !bytes.Equal(head, text[:min(length, headSize)]) {
							t.Errorf("Limit got %d and %d bytes", status, len(head))
						}
						return int64(size), truncate
					}})
					over, want := size > 0 && length > size, text[:min(length, size)]
					if over && !truncate {
						want = nil
					}
					if asked != 1 || errors.Is(err, ErrTooLarge) != (over && !truncate) || got.Status != 200 || !bytes.Equal(got.Body, want) ||
						got.Truncated != (over && truncate) || got.Unread != (size == 0 || err != nil) {
						t.Errorf("%d bytes, limit %d, truncate %t: %d bytes, %v", length, size, truncate, len(got.Body), err)
					}
				}
			}
		}
	}
}

func TestContentLengthRefusesAtOnce(t *testing.T) {
	base := serveRaw(t, func(w io.Writer, _ string) bool {
		_, _ = io.WriteString(w, rawResponse("", 1<<40, page(headSize)))
		return true
	})
	if _, err := newClient(t, nil).Get(t.Context(), Request{URL: base, Private: true}); !errors.Is(err, ErrTooLarge) || err.Error() != "body too large (over 20 MB)" {
		t.Errorf("got %v", err)
	}
}

func TestUnwantedBodyMayBeBroken(t *testing.T) {
	base := serveOnce(t, "HTTP/1.1 404 Not Found\r\nContent-Length: 500\r\n\r\nshort")
	got := mustGet(t, newClient(t, nil), Request{URL: base, Limit: func(int, http.Header, []byte) (int64, bool) { return 0, false }})
	if got.Status != 404 || !got.Unread {
		t.Errorf("got %+v", got)
	}
}

// hostileBodies are each an encoding, a beginning, and a piece that repeats without end.
func hostileBodies(t testing.TB, size int) map[string][3]string {
	zeros := make([]byte, size)
	bomb := compress(t, "gzip", zeros)
	nothing := bytes.Repeat(compress(t, "gzip", nil), 1000)
	return map[string][3]string{
		"endless":        {"", "", string(page(32 << 10))},
		"gzip":           {"gzip", "", string(bomb)},
		"gzip twice":     {"gzip,gzip", "", string(compress(t, "gzip", bomb))},
		"zstd":           {"zstd", "", string(compress(t, "zstd", zeros))},
		"brotli":         {"br", string(compress(t, "br", zeros)), "\x00"},
		"empty members":  {"gzip", "", string(nothing)},
		"packed nothing": {"gzip,gzip", "", string(compress(t, "gzip", nothing))},
		"empty blocks":   {"deflate", "", strings.Repeat("\x00\x00\x00\xff\xff", 1000)},
	}
}

func serveEndless(t testing.TB, body [3]string) string {
	piece := []byte(body[2])
	return serveRaw(t, func(w io.Writer, _ string) bool {
		_, err := fmt.Fprintf(w, "HTTP/1.1 200 OK\r\nContent-Encoding: %s\r\n\r\n%s", body[0], body[1])
		for sent := 0; err == nil && sent < 64<<20; sent += len(piece) {
			_, err = w.Write(piece)
		}
		return false
	})
}

func TestBombsStayBounded(t *testing.T) {
	if testing.Short() {
		t.Skip("compressing large bodies is slow")
	}
	c := newClient(t, func(s *config.Settings) { s.MaxSize = 1 << 20 })
	for name, body := range hostileBodies(t, 2<<20) {
		base := serveEndless(t, body)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got, err := c.Get(t.Context(), Request{URL: base, Private: true})
		runtime.ReadMemStats(&after)
		if !errors.Is(err, ErrTooLarge) || got.Status != 200 || got.Body != nil {
			t.Errorf("%s: got %v", name, err)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > 32<<20 {
			t.Errorf("%s: allocated %d bytes", name, used)
		}
	}
}

func BenchmarkBombs(b *testing.B) {
	c := newClient(b, nil)
	for name, body := range hostileBodies(b, 256<<20) {
		b.Run(name, func(b *testing.B) {
			base := serveEndless(b, body)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := c.Get(b.Context(), Request{URL: base, Private: true}); !errors.Is(err, ErrTooLarge) {
					b.Fatal(err)
				}
			}
		})
	}
}

func FuzzBody(f *testing.F) {
	for format, claim := range claims {
		f.Add(claim, compress(f, format, page(1500)), uint16(2000))
	}
	f.Add("gzip, br", compress(f, "br", compress(f, "gzip", page(50))), uint16(10))
	f.Fuzz(func(t *testing.T, claim string, wire []byte, size uint16) {
		whole, err := decode(claim, bytes.NewReader(wire), int64(size), false)
		if err != nil {
			if !errors.Is(err, ErrTooLarge) && !errors.Is(err, ErrEncoding) && !errors.Is(err, errCutShort) {
				t.Fatalf("unexplained error: %v", err)
			}
			return
		}
		cut, err := decode(claim, bytes.NewReader(wire), int64(size/2), true)
		if err != nil || len(whole.Body) > int(size) || !bytes.Equal(cut.Body, whole.Body[:min(len(whole.Body), int(size/2))]) {
			t.Fatalf("%d bytes within %d; truncated, %d bytes and %v", len(whole.Body), size, len(cut.Body), err)
		}
	})
}

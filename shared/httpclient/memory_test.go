package httpclient

import (
	"bytes"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/config"
)

func TestMemoryIsReservedBeforeItIsTaken(t *testing.T) {
	if testing.Short() {
		t.Skip("compressing large bodies is slow")
	}
	text := page(3 << 20)
	for _, encoding := range []string{"identity", "gzip", "br", "zstd"} {
		body := text
		if encoding != "identity" {
			body = compress(t, encoding, text)
		}
		base := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", encoding)
			w.Header().Set("Content-Length", strconv.Itoa(len(body)))
			_, _ = w.Write(body)
		})
		var granted, bound, beforeHead int
		got := mustGet(t, newClient(t, nil), Request{
			URL: base + "/", Private: true,
			Reserve: func(size, most int) error {
				granted, bound = size, most
				return nil
			},
			Limit: func(int, http.Header, []byte) (int64, bool) {
				beforeHead = granted
				return 20_000_000, false
			},
		})
		if !bytes.Equal(got.Body, text) || granted < bodyCopies*cap(got.Body) || granted > bound {
			t.Errorf("%s: a buffer of %d bytes, with a reservation of %d of at most %d", encoding, cap(got.Body), granted, bound)
		}
		if windowed := encoding == "br" || encoding == "zstd"; windowed != (beforeHead > 0) || (encoding == "identity" && granted != bound) {
			t.Errorf("%s: reserved %d bytes before the head, and then %d of %d", encoding, beforeHead, granted, bound)
		}
	}
}

func TestTimeoutStandsStillWhileWaitingForMemory(t *testing.T) {
	t.Parallel()
	const timeout = time.Second
	text := page(900 << 10)
	base := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(text) })
	wait := timeout + timeout/5
	got := mustGet(t, newClient(t, func(s *config.Settings) { s.Timeout = timeout }), Request{URL: base + "/", Private: true, Reserve: func(int, int) error {
		time.Sleep(wait)
		wait = 0
		return nil
	}})
	if wait != 0 || !bytes.Equal(got.Body, text) {
		t.Errorf("got %d bytes, with a wait of %s still to come", len(got.Body), wait)
	}
}

package httpclient

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"
)

func TestServerFinishesWhileTheResponseWaitsForMemory(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	text := bytes.Repeat(page(1<<20), 16) // more than the sockets' buffers hold
	sent := make(chan struct{})
	base := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(text)
		close(sent)
	})
	client := newClient(t, nil)
	got := mustGet(t, client, Request{URL: base + "/", Private: true, Reserve: func(int, int) error {
		select {
		case <-sent:
			return nil
		case <-time.After(20 * time.Second):
			return errors.New("the server is still sending")
		}
	}})
	if !bytes.Equal(got.Body, text) {
		t.Errorf("got %d bytes of %d", len(got.Body), len(text))
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 || client.spooled.Load() != 0 {
		t.Errorf("%d files and %d bytes are left", len(left), client.spooled.Load())
	}
}

func TestSpoolGivesTheSameBytesWhereverItStops(t *testing.T) {
	const all = 1 << 30
	text, broken := page(1<<20), errors.New("broken wire")
	for name, c := range map[string]struct {
		limit, diskUsed, mostWritten int64
		folder                       string
		end                          error
	}{
		"end of the body": {limit: all, mostWritten: all},
		"broken wire":     {limit: all, mostWritten: all, end: broken},
		"size limit":      {limit: 2 * smallBuffer, mostWritten: 2 * smallBuffer},
		"disk limit":      {limit: all, diskUsed: maxSpooled - smallBuffer, mostWritten: smallBuffer},
		"disk refuses":    {limit: all, folder: "missing"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("TMPDIR", filepath.Join(t.TempDir(), c.folder))
			var wire io.Reader = bytes.NewReader(text)
			if c.end != nil {
				wire = io.MultiReader(wire, iotest.ErrReader(c.end))
			}
			s := &spool{wire: io.NopCloser(wire), diskUsed: new(atomic.Int64), progress: make(chan struct{}, 1)}
			defer s.Close()
			s.diskUsed.Store(c.diskUsed)
			go s.drain(c.limit, s.progress)
			got, err := io.ReadAll(s)
			if !bytes.Equal(got, text) || !errors.Is(err, c.end) || s.written.Load() > c.mostWritten {
				t.Errorf("got %d bytes of %d, %d of them from disk, and %v", len(got), len(text), s.written.Load(), err)
			}
		})
	}
}

func TestSpoolEndsWithItsRequestThoughTheServerStalls(t *testing.T) {
	text := page(1 << 20)
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(2*len(text)))
		_, _ = w.Write(text)
		<-r.Context().Done()
	})
	client := newClient(t, nil)
	wait := sync.OnceFunc(func() { time.Sleep(5 * spoolDelay) })
	got := mustGet(t, client, Request{
		URL: base + "/", Private: true,
		Limit:   func(int, http.Header, []byte) (int64, bool) { return 900 << 10, true },
		Reserve: func(int, int) error { wait(); return nil },
	})
	if !got.Truncated || !bytes.Equal(got.Body, text[:900<<10]) {
		t.Errorf("got %d bytes, truncated: %t", len(got.Body), got.Truncated)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 5*spoolDelay)
	defer cancel()
	_, err := client.Get(ctx, Request{URL: base + "/", Private: true, Reserve: func(int, int) error {
		<-ctx.Done()
		return ctx.Err()
	}})
	if !errors.Is(err, context.DeadlineExceeded) || client.spooled.Load() != 0 {
		t.Errorf("got %v, with %d bytes left on disk", err, client.spooled.Load())
	}
}

package httpclient

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/seeds"
)

func TestASpilledBodyIsTheSameAsOneInMemory(t *testing.T) {
	const secret, key, limit = "open-sesame-123", "a-long-key-of-the-seed", 20_000
	client := newClient(t, func(s *config.Settings) { s.Credentials.Headers = map[string]string{"X-Key": secret} })
	// The secrets come at every distance from the ends of the parts.
	text := bytes.Repeat([]byte("<p>"+secret+" <a href=?k="+key+">"), limit)
	for _, size := range []int{2048, 2049, 3073, 9999, limit, limit + 1, 2 * limit} {
		for _, encoding := range []string{"identity", "gzip"} {
			body := text[:size]
			if encoding != "identity" {
				body = compress(t, encoding, body)
			}
			base := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Encoding", encoding)
				_, _ = w.Write(body)
			})
			for _, truncate := range []bool{false, true} {
				r := Request{
					URL: base + "/", Private: true, Secrets: true, Keys: []seeds.Key{{Name: "k", Value: key, Mark: "MARK"}},
					Limit: func(int, http.Header, []byte) (int64, bool) { return limit, truncate },
				}
				want, wantErr := client.Get(t.Context(), r)
				var spilled bytes.Buffer
				r.Spill = Spill{Above: 2048, Open: func(int64) io.Writer { return &spilled }}
				got, err := client.Get(t.Context(), r)
				if got.Spilled {
					got.Body = spilled.Bytes()
				}
				if !bytes.Equal(got.Body, want.Body) || bytes.Contains(got.Body, []byte(secret)) ||
					got.Truncated != want.Truncated || errors.Is(err, ErrTooLarge) != errors.Is(wantErr, ErrTooLarge) ||
					got.Spilled != (size > 2048 && wantErr == nil) {
					t.Errorf("%d bytes, %s, truncated %t: got %d bytes (%v), want %d (%v)",
						size, encoding, truncate, len(got.Body), err, len(want.Body), wantErr)
				}
			}
		}
	}
}

func TestAFullDiskIsNotTheServersFault(t *testing.T) {
	base := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page(5000)) })
	_, full := io.Pipe()
	full.Close()
	got, err := newClient(t, nil).Get(t.Context(), Request{
		URL: base + "/", Private: true, Spill: Spill{Above: 2048, Open: func(int64) io.Writer { return full }},
	})
	if !errors.Is(err, ErrTooLarge) || err.Error() != errNoRoom.Error() || got.Spilled {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestTimeWithoutACPUDoesNotCountTowardsTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var stalled atomic.Int64
		began, expired := time.Now(), make(chan time.Duration)
		startStopwatch(30*time.Second, func() time.Duration { return time.Duration(stalled.Load()) },
			func() { expired <- time.Since(began) })
		stalled.Add(int64(20 * time.Second))
		time.Sleep(40 * time.Second)
		stalled.Add(int64(5 * time.Second))
		if after := <-expired; after != 55*time.Second {
			t.Errorf("it expired after %v", after)
		}
	})
}

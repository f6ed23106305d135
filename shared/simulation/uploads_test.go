package simulation

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/status"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// troubledUploads calls open before it opens a seeds file.
type troubledUploads struct {
	store.Bucket
	open func() error
}

func (b troubledUploads) Open(ctx context.Context, key string) (io.ReadCloser, store.Object, error) {
	if strings.HasPrefix(key, store.SeedsPrefix) {
		if err := b.open(); err != nil {
			return nil, store.Object{}, err
		}
	}
	return b.Bucket.Open(ctx, key)
}

// onUpload has seed call open before it opens a file, and returns the count of those calls.
func (w *world) onUpload(open func(*process) error) *atomic.Int64 {
	opened := new(atomic.Int64)
	w.tune = func(p *process, b *stage.Backend) {
		b.Bucket = troubledUploads{b.Bucket, func() error {
			opened.Add(1)
			return open(p)
		}}
	}
	return opened
}

func TestASlowSeedsFileIsReadOnce(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{repeat: 1}, smallWeb(), func(w *world) {
		opened := w.onUpload(func(p *process) error { return model.Sleep(p.life.Load().ctx, 12*time.Minute) })
		w.crawlOnAWS()
		w.checkPromises()
		if opened.Load() != 1 {
			w.fatalf("the file was opened %d times", opened.Load())
		}
	})
}

func TestAFailingSeedsFileIsGivenUp(t *testing.T) {
	t.Parallel()
	for cause, fail := range map[string]func(*process) error{
		"access denied":     func(*process) error { return fmt.Errorf("access denied: %w", errFault) },
		"ran out of memory": func(*process) error { panic(errFault) },
	} {
		simulate(t, 1, faults{}, smallWeb(), func(w *world) {
			var mended atomic.Bool
			opened := w.onUpload(func(p *process) error {
				if mended.Load() {
					return nil
				}
				return fail(p)
			})
			c := w.newAWS()
			c.upload(source+".txt", w.web.seeds[:1])
			for range 3 * 60 {
				c.minute()
			}
			report, err := status.Reader{Store: w.store, Now: time.Now()}.All(w.t.Context())
			w.expect(err)
			if opened.Load() != 4 || len(report.Faults) != 1 || !strings.Contains(report.Faults[0].Cause, cause) {
				w.fatalf("after %d tries, the status has the faults %+v", opened.Load(), report.Faults)
			}

			mended.Store(true)
			w.expect(w.folder.Bucket.Replace(w.t.Context(), c.files[0], []byte(strings.Join(w.web.seeds, "\n")+"\n")))
			c.minute()
			c.minute()
			c.finish()
			w.checkPromises()
		})
	}
}

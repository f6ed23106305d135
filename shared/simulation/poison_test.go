package simulation

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// fatalTables kills its process at the reads and writes that kills picks.
type fatalTables struct {
	store.Tables
	p     *process
	kills func(store.Item) bool
}

func (t fatalTables) touch(items []store.Item) {
	if slices.ContainsFunc(items, t.kills) {
		t.p.life.Load().die()
	}
}

func (t fatalTables) Get(ctx context.Context, keys []store.Key) ([]store.Item, error) {
	t.touch(model.Map(keys, func(key store.Key) store.Item { return store.Item{Key: key} }))
	return t.Tables.Get(ctx, keys)
}

func (t fatalTables) PutEach(ctx context.Context, puts []store.Write) ([]bool, error) {
	applied, err := t.Tables.PutEach(ctx, puts)
	t.touch(model.Map(puts, func(w store.Write) store.Item { return w.Item }))
	return applied, err
}

// keyRecorder keeps the keys that it is asked for.
type keyRecorder struct {
	store.Tables
	keys []store.Key
}

func (r *keyRecorder) Get(ctx context.Context, keys []store.Key) ([]store.Item, error) {
	r.keys = keys
	return r.Tables.Get(ctx, keys)
}

// seenKey returns the key of a URL's record.
func (w *world) seenKey(url string) store.Key {
	recorder := &keyRecorder{Tables: w.folder.Tables}
	_, err := store.New(recorder, w.folder.Bucket).Seen(w.t.Context(), source, url)
	w.expect(err)
	return recorder.keys[0]
}

// The page kills dedup just after it has claimed its body, and linkextract when that looks up one of its links.
func TestAPageThatKillsALaterStageFailsAlone(t *testing.T) {
	t.Parallel()
	for _, crashed := range []model.Stage{model.Dedup, model.LinkExtract} {
		onBothBackends(t, 1, faults{repeat: 0.3}, newWeb, func(w *world) {
			origin := w.web.addSite("a", 1, 0)
			for i := range 6 {
				w.web.link(origin+"/", fmt.Sprint(origin, "/", i), page{text: fmt.Sprint("page ", i)})
				w.web.link(fmt.Sprint(origin, "/", i), fmt.Sprint(origin, "/below/", i), page{text: fmt.Sprint("below ", i)})
			}
			poison, link := origin+"/2", w.seenKey(origin+"/below/2")
			kills := func(item store.Item) bool {
				if crashed == model.LinkExtract {
					return item.Key == link
				}
				return strings.Contains(string(item.Data), `"`+poison+`"`) && strings.Contains(string(item.Data), `"holder"`)
			}
			w.tune = func(p *process, b *stage.Backend) { b.Tables = fatalTables{b.Tables, p, kills} }
			w.crawl()
			w.checkPolite()

			want := w.web.outcomes()
			want[poison] = model.Failed
			if crashed == model.LinkExtract {
				delete(want, origin+"/below/2")
			}
			if diff := cmp.Diff(want, w.export()); diff != "" {
				w.fatalf("a page kills %s, and the export differs (-want +got):\n%s", crashed, diff)
			}
			if reason := w.seen(poison).Latest().Reason; !strings.HasPrefix(reason, string(crashed)+": ") {
				w.fatalf("the page that kills %s failed with %q", crashed, reason)
			}
			counts := map[model.Outcome]int{model.OK: len(want) - 1, model.Failed: 1}
			if diff := cmp.Diff(counts, w.lastRun().Counts.Outcomes); diff != "" {
				w.fatalf("a page kills %s, and the counts differ (-want +got):\n%s", crashed, diff)
			}
		})
	}
}

// fatalBucket kills its process when it stores rows.
type fatalBucket struct {
	store.Bucket
	p *process
}

func (b fatalBucket) Put(ctx context.Context, key string, data []byte) error {
	if strings.HasPrefix(key, store.RowsPrefix) {
		b.p.life.Load().die()
	}
	return b.Bucket.Put(ctx, key, data)
}

func TestARunEndsIfNoSinglePageIsToBlame(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{}, oneSite(3)(), func(w *world) {
		w.tune = func(p *process, b *stage.Backend) { b.Bucket = fatalBucket{b.Bucket, p} }
		began := time.Now()
		w.crawl()
		if run := w.lastRun(); run.Counts.Settled() != 0 || time.Since(began) > time.Hour {
			w.fatalf("after %s the counts are %+v", time.Since(began), run.Counts)
		}
	})
}

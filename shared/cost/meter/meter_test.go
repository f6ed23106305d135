package meter_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/cost/meter"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

func open(t *testing.T) *local.Folder {
	folder, err := local.Open(t.TempDir(), local.Options{Create: true, Volatile: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = folder.Close() })
	return folder
}

func expect(t *testing.T, m *meter.Meter, what string, want cost.Usage) {
	t.Helper()
	if got := m.Take(); got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// put writes an item of so many bytes in all, with its keys and the 48 of its other attributes.
func put(part, sort string, bytes int, version int64) store.Write {
	data := strings.Repeat("x", bytes-48-len(part)-len(sort))
	key := store.Key{Table: store.Frontier, Part: part, Sort: sort}
	return store.Write{Item: store.Item{Key: key, Version: version + 1, Data: []byte(data)}, If: version}
}

func due(w store.Write) store.Write { return dueAt(w, w.Version) }

func dueAt(w store.Write, seconds int64) store.Write {
	w.Due = time.Unix(seconds, 0)
	return w
}

func TestWrites(t *testing.T) {
	m := meter.New()
	tables := m.Tables(open(t).Tables)
	type writes = []store.Write
	for _, c := range []struct {
		what         string
		writes       writes
		units, bytes float64
	}{
		{"one write of 1 KB", writes{put("p", "a", 1024, 0)}, 1, 1124},
		{"a byte more", writes{put("p", "a", 1025, 1)}, 2, 1},
		{"a smaller item over it", writes{put("p", "a", 100, 2)}, 2, -925},
		{"a transaction", writes{put("p", "b", 100, 0), put("p", "c", 3000, 0)}, 2 + 6, 3300},
		{"a failed transaction", writes{put("p", "b", 100, 0), due(put("host/a", "-", 100, 0))}, 4, 0},
		{"an item enters the index", writes{due(put("host/a", "-", 100, 0))}, 1 + 1, 200},
		{"it moves, in a transaction", writes{due(put("host/a", "-", 100, 1)), put("p", "b", 100, 1)}, 4 + 2, 0},
		{"it leaves", writes{put("host/a", "-", 100, 2)}, 1 + 1, 0},
		{"it enters again", writes{due(put("host/a", "-", 100, 3))}, 1 + 1, 0},
		{"it keeps its time", writes{dueAt(put("host/a", "-", 100, 4), 4)}, 1, 0},
	} {
		_ = tables.Transact(t.Context(), c.writes)
		expect(t, m, c.what, cost.Usage{Writes: c.units, TableBytes: c.bytes})
	}
	_, _ = tables.PutEach(t.Context(), writes{put("p", "b", 100, 0), put("p", "d", 100, 0)})
	expect(t, m, "two puts, of which one fails", cost.Usage{Writes: 2, TableBytes: 200})
}

func TestReadsAndDeletes(t *testing.T) {
	ctx, m, plain := t.Context(), meter.New(), open(t).Tables
	a, b, c := put("p", "a", 5000, 0), put("p", "b", 100, 0), due(put("host/a", "-", 100, 0))
	if err := plain.Transact(ctx, []store.Write{a, b, c}); err != nil {
		t.Fatal(err)
	}
	tables := m.Tables(plain)
	_, _ = tables.Scan(ctx, store.Range{Table: store.Frontier, Part: "p", Limit: 10})
	expect(t, m, "a scan of 5,100 bytes", cost.Usage{Reads: 2})
	_, _ = tables.Scan(ctx, store.Range{Table: store.Frontier, Part: "q", Limit: 10})
	expect(t, m, "an empty scan", cost.Usage{Reads: 1})
	_, _ = tables.Get(ctx, []store.Key{a.Key, a.Key, b.Key, put("p", "z", 100, 0).Key})
	expect(t, m, "a repeated, a small and a missing item", cost.Usage{Reads: 2 + 1 + 1})
	_ = tables.Due(ctx, time.Now(), func([]store.Key) error { return nil })
	expect(t, m, "the index", cost.Usage{Reads: 4.5})
	_ = tables.Transact(ctx, []store.Write{{Item: store.Item{Key: a.Key}, Delete: true, If: store.Any}})
	expect(t, m, "a delete of what was read", cost.Usage{Writes: 5, TableBytes: -5100})
}

func TestBucket(t *testing.T) {
	ctx, m := t.Context(), meter.New()
	bucket := m.Bucket(open(t).Bucket)
	_ = bucket.Put(ctx, "staged/s/a", make([]byte, 500))
	_ = bucket.Put(ctx, "warc/s/1/a", make([]byte, 300))
	_, _ = bucket.ReadAt(ctx, "warc/s/1/a", 0, 1)
	_, _, _ = bucket.Open(ctx, "warc/s/1/missing")
	_, _ = bucket.List(ctx, "warc/", "", 5000)
	_ = bucket.Delete(ctx, []string{"staged/s/a"})
	expect(t, m, "the bucket", cost.Usage{Puts: 3, Gets: 2, BucketBytes: 300})
}

func TestQueue(t *testing.T) {
	m := meter.New()
	m.HostGroups = 4
	queue := m.Queue(local.NewQueue())
	_ = queue.Send(t.Context(), slices.Repeat([]model.Message{{Stage: model.Parse}}, 11))
	expect(t, m, "eleven segments", cost.Usage{Queue: 2 + 22})
	_ = queue.Send(t.Context(), slices.Repeat([]model.Message{{Stage: model.Fetch, Host: "a"}}, 14))
	expect(t, m, "fourteen tickets", cost.Usage{FIFO: 5})
	m.ReceiveTickets()
	expect(t, m, "a batch of them", cost.Usage{FIFO: 2})
	_ = queue.Send(t.Context(), []model.Message{{Stage: model.Fetch, Host: "a", At: time.Now()}})
	expect(t, m, "a parked host", cost.Usage{})
}

func TestFunctionTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := meter.New()
		end := m.Invoke(512)
		time.Sleep(10 * time.Second)
		expect(t, m, "a call in progress", cost.Usage{Calls: 1, GBSeconds: 5})
		time.Sleep(2 * time.Second)
		end()
		end()
		time.Sleep(time.Hour)
		m.Ran("arm64", 2048, 3*time.Second)
		m.Return(m.Take())
		expect(t, m, "its rest, and another function", cost.Usage{Calls: 1, GBSeconds: 1 + 6})

		m.Arch = "amd64"
		end = m.Invoke(1024)
		time.Sleep(time.Second)
		m.Ran("arm64", 2048, time.Second)
		end()
		expect(t, m, "two processors", cost.Usage{Calls: 2, GBSeconds: 2, AMD64GBSeconds: 1})
		expect(t, m, "nothing more", cost.Usage{})
	})
}

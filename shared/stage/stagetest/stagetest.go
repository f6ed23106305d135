// Package stagetest runs the stages one message at a time, for their tests. It uses a volatile data folder
// and a site on loopback. It may import the pipeline and the local backend.
package stagetest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/stage/seed"
	"github.com/weftcrawl/weft/shared/store"
)

// Crawl is the source "test" with its site. It is also the stages' queue.
type Crawl struct {
	*pipeline.Pipeline
	Store    *store.Store
	Bucket   store.Bucket
	URL      string
	Settings config.Settings
	// Sent holds the messages that have not been delivered, and Ahead is added to the stages' clock.
	Sent  []model.Message
	Ahead time.Duration

	t      *testing.T
	tables *countingTables
}

// New returns a crawl of a site with these pages, by path. All other paths give a 404.
func New(t *testing.T, pages map[string]string) *Crawl {
	return Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if body, ok := pages[r.URL.Path]; ok {
			_, _ = w.Write([]byte(body)) // the test sees a failure in the fetch result
		} else {
			http.NotFound(w, r)
		}
	})
}

// Serve returns a crawl of any site.
func Serve(t *testing.T, site http.HandlerFunc) *Crawl {
	folder, server := Must(local.Open(t.TempDir(), local.Options{Create: true, Volatile: true})), httptest.NewServer(site)
	c := &Crawl{Bucket: folder.Bucket, URL: server.URL, Settings: config.Default(), t: t}
	c.Settings.Delay, c.Settings.Sitemaps, c.tables = 0, false, &countingTables{Tables: folder.Tables}
	// Without handoffs each step reads what the last has staged. No visit ends because the machine is slow.
	tuning := model.LocalTuning()
	tuning.Handoff, tuning.Visit = 0, time.Minute
	c.Pipeline = pipeline.New(stage.Backend{
		Tables: c.tables, Bucket: c.Bucket, Queue: c, Tuning: tuning, TrustSeeds: true,
		Clock: func() time.Time { return time.Now().Add(c.Ahead) },
		Credentials: func(_ context.Context, stored config.Credentials) (config.Credentials, error) {
			return stored,
				nil
		},
	})
	c.Store = c.Env.Store
	t.Cleanup(func() { c.Env.Close(); server.Close(); Check(folder.Close()) })
	return c
}

// Send records messages.
func (c *Crawl) Send(_ context.Context, messages []model.Message) error {
	c.Sent = append(c.Sent, messages...)
	return nil
}

// Depth counts the recorded messages for a stage.
func (c *Crawl) Depth(_ context.Context, of model.Stage) (int, error) {
	others := func(m model.Message) bool { return m.Stage != of || !m.At.IsZero() }
	return len(slices.DeleteFunc(slices.Clone(c.Sent), others)), nil
}

// Request asks for a run with seeds at these paths.
func (c *Crawl) Request(kind model.Kind, paths ...string) seed.Request {
	read := func(yield func(string) error, _ func(seeds.Problem)) error {
		for _, path := range paths {
			Check(yield(c.URL + path))
		}
		return nil
	}
	return seed.Request{Source: "test", Settings: c.Settings, Kind: kind, Edition: stage.Hash(paths), Read: read}
}

// Open opens a run with seeds at these paths.
func (c *Crawl) Open(kind model.Kind, paths ...string) model.RunID {
	return Must(c.Seed.Open(c.t.Context(), c.Request(kind, paths...)))
}

// Deliver gives a message to its stage.
func (c *Crawl) Deliver(m model.Message) {
	if m.Stage == model.Fetch {
		Check(c.Fetch.Handle(c.t.Context(), []model.Message{m}))
	} else {
		Check(c.Handle(c.t.Context(), m))
	}
}

// Until delivers messages until one is for the given stage, and takes that one from the queue.
// With "" it empties the queue. It drops the tickets of parked hosts that are not due.
func (c *Crawl) Until(next model.Stage) model.Message {
	c.t.Helper()
	for len(c.Sent) > 0 {
		m := c.Sent[0]
		c.Sent = c.Sent[1:]
		if m.Stage == next {
			return m
		}
		if !m.At.After(c.Env.Now()) {
			c.Deliver(m)
		}
	}
	if next != "" {
		c.t.Fatalf("no message was sent to %s", next)
	}
	return model.Message{}
}

// Finish takes a run to its end, and returns it.
func (c *Crawl) Finish(id model.RunID) *model.Run {
	for range 10 {
		c.Until("")
		if Must(c.Env.Finish(c.t.Context(), id)) {
			return Must(c.Store.Run(c.t.Context(), id))
		}
	}
	panic(id.String() + " does not end")
}

// Seen returns the record of the URL at a path.
func (c *Crawl) Seen(path string) *model.Seen {
	return Must(c.Store.Seen(c.t.Context(), "test", c.URL+path))[0]
}

// ChangesNothing fails the test if step writes a record, adds or deletes an object, or sends a message.
func (c *Crawl) ChangesNothing(step func()) {
	c.t.Helper()
	objects := func() []store.Object {
		return slices.Concat(c.list(store.StagedPrefix), c.list(store.WARCPrefix), c.list(store.RowsPrefix))
	}
	before, writes, sent := objects(), c.tables.writes.Load(), len(c.Sent)
	step()
	if n := c.tables.writes.Load() - writes; n > 0 || len(c.Sent) != sent || !slices.Equal(before, objects()) {
		c.t.Errorf("the step wrote %d records, sent %v, and turned %v into %v", n, c.Sent[sent:], before, objects())
	}
}

func (c *Crawl) list(prefix string) []store.Object {
	return Must(c.Bucket.List(c.t.Context(), prefix, "", 1000))
}

type countingTables struct {
	store.Tables
	writes atomic.Int64
}

func (c *countingTables) Transact(ctx context.Context, writes []store.Write) error {
	c.writes.Add(int64(len(writes)))
	return c.Tables.Transact(ctx, writes)
}

func (c *countingTables) PutEach(ctx context.Context, puts []store.Write) ([]bool, error) {
	c.writes.Add(int64(len(puts)))
	return c.Tables.PutEach(ctx, puts)
}

// Must returns a call's value, and panics on its error.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check panics on an error.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

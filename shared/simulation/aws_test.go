package simulation

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	sweeper model.Stage = "schedule"
	// giveUp is how long a run may take before the test fails.
	giveUp = 48 * time.Hour
)

// fakeAWS runs the stages as Lambda does, but with fewer guarantees: a host's tickets may be handled at the same
// time, any number of copies of a stage run at once, and every sweep runs twice at once.
type fakeAWS struct {
	*world
	running sync.WaitGroup
	files   []string

	lock    sync.Mutex
	warm    map[model.Stage][]*function
	tickets []model.Message
	// purged is when the queues were last emptied.
	purged time.Time
}

type function struct {
	*process
	stages *pipeline.Pipeline
}

func (w *world) newAWS() *fakeAWS { return &fakeAWS{world: w, warm: map[model.Stage][]*function{}} }

// upload puts a seeds file into the bucket, and announces it as S3 does.
func (c *fakeAWS) upload(name string, seeds []string) {
	key := store.SeedsPrefix + name
	if err := c.folder.Bucket.Put(c.t.Context(), key, []byte(strings.Join(seeds, "\n"))); err != nil {
		c.fatalf("%v", err)
	}
	c.files = append(c.files, key)
	c.post([]model.Message{{Stage: model.Seed, File: key}})
}

// finish sweeps each minute until every file has been read and every run has ended.
func (c *fakeAWS) finish() {
	defer c.running.Wait()
	for began := time.Now(); !c.finished(); {
		if time.Since(began) > giveUp {
			c.fatalf("promise 6: the run has not ended")
		}
		c.minute()
	}
}

func (c *fakeAWS) minute() {
	time.Sleep(time.Minute)
	for i := range 2 {
		c.after(time.Duration(i+1)*time.Millisecond, c.sweep)
	}
}

func (c *fakeAWS) sweep() {
	c.invoke(sweeper, func(ctx context.Context, s *pipeline.Pipeline) error { return s.Sweep.Sweep(ctx) })
}

func (c *fakeAWS) finished() bool {
	files, err := c.store.SeedsFiles(c.t.Context(), c.files...)
	c.expect(err)
	sources, err := c.store.Sources(c.t.Context())
	c.expect(err)
	return !slices.ContainsFunc(files, func(f *model.SeedsFile) bool { return !f.Exists() }) &&
		!slices.ContainsFunc(sources, func(s *model.Source) bool {
			return slices.ContainsFunc(c.runsOf(s.Name), func(r *model.Run) bool { return !r.Swept })
		})
}

func (c *fakeAWS) purge() {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.purged, c.tickets = time.Now(), nil
}

func (c *fakeAWS) after(wait time.Duration, f func()) {
	c.running.Go(func() {
		time.Sleep(wait)
		f()
	})
}

func (c *fakeAWS) post(messages []model.Message) {
	sent := time.Now()
	for _, m := range messages {
		if !m.At.IsZero() || c.chance("lose", m) < c.faults.lose {
			continue
		}
		wait := c.between(10*time.Millisecond, 500*time.Millisecond, m)
		c.after(wait, func() { c.deliver(m, sent) })
		if c.chance("repeat", m) < c.faults.repeat {
			// The copy comes either while the first is being handled, or long after.
			late := c.between(time.Microsecond, 30*time.Millisecond, "soon", m)
			if c.chance("late", m) < 0.3 {
				late *= 3000
			}
			c.after(wait+late, func() { c.deliver(m, sent) })
		}
	}
}

func (c *fakeAWS) deliver(m model.Message, sent time.Time) {
	c.lock.Lock()
	dropped := sent.Before(c.purged)
	if !dropped && m.Stage == model.Fetch {
		c.tickets = append(c.tickets, m)
	}
	c.lock.Unlock()
	switch {
	case dropped:
	case m.Stage == model.Fetch:
		c.after(c.between(0, 200*time.Millisecond, "batch", m), c.fetch)
	case m.Stage == model.Seed:
		c.invoke(m.Stage, func(ctx context.Context, s *pipeline.Pipeline) error {
			return s.Seed.OpenUpload(ctx, m.File, func(string) (config.Settings, error) { return c.settings, nil })
		})
	default:
		c.invoke(m.Stage, func(ctx context.Context, s *pipeline.Pipeline) error { return s.Handle(ctx, m) })
	}
}

func (c *fakeAWS) fetch() {
	c.lock.Lock()
	n := min(len(c.tickets), 10)
	batch := c.tickets[:n:n]
	c.tickets = c.tickets[n:]
	c.lock.Unlock()
	if n > 0 {
		c.invoke(model.Fetch, func(ctx context.Context, s *pipeline.Pipeline) error { return s.Fetch.Handle(ctx, batch) })
	}
}

// invoke runs a handler in a warm function, or in a new one if all are busy. A failed message is
// not delivered again, so the sweep alone must recover.
func (c *fakeAWS) invoke(role model.Stage, handler operation) {
	c.lock.Lock()
	var f *function
	if warm := c.warm[role]; len(warm) > 0 {
		f, c.warm[role] = warm[0], warm[1:]
	} else {
		f = &function{process: c.newProcess(role)}
		backend := f.backend()
		backend.Tuning, backend.Expires, backend.Queue = model.AWSTuning(), true, queue{c, f.process}
		if c.tune != nil {
			c.tune(f.process, &backend)
		}
		f.stages = pipeline.New(backend)
	}
	c.lock.Unlock()

	life := f.begin(model.FetchTimeout)
	defer life.kill()
	defer func() {
		if cause := recover(); cause != nil && cause != any(errFault) {
			panic(cause)
		}
	}()
	err := handler(life.ctx, f.stages)
	if life.check() == nil {
		c.expect(err)
		c.lock.Lock()
		defer c.lock.Unlock()
		c.warm[role] = append(c.warm[role], f)
	}
}

type queue struct {
	aws *fakeAWS
	p   *process
}

func (q queue) Send(_ context.Context, messages []model.Message) error {
	return q.p.write(messages[0], func(part bool) error {
		if part {
			messages = messages[:len(messages)/2]
		}
		q.aws.post(messages)
		return nil
	})
}

func (w *world) crawlOnAWS() {
	c := w.newAWS()
	// The bucket does not overwrite, so a second crawl needs a file of another name.
	c.upload(source+[]string{".txt", ".csv"}[len(w.runs())], w.web.seeds)
	c.finish()
}

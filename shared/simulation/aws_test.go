package simulation

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/store"
)

// giveUp is how long a run may take before the test fails.
const giveUp = 48 * time.Hour

// fakeAWS runs the stages on the default stack's platform, under the world's faults. Every sweep runs twice at once.
type fakeAWS struct {
	*world
	*platform
	files []string
	// warm holds the idle copies of each function, and purged when the queues were last emptied. Both are under the
	// platform's lock.
	warm   map[model.Stage][]*function
	purged time.Time
}

type function struct {
	*process
	stages *pipeline.Pipeline
}

func (w *world) newAWS() *fakeAWS {
	c := &fakeAWS{world: w, warm: map[model.Stage][]*function{}}
	c.platform = newPlatform(defaultStack(), c.serve)
	c.crowded = func(role model.Stage) bool { return w.faults.crowded > 0 && w.chance(role) < w.faults.crowded }
	w.t.Cleanup(c.stop)
	return c
}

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
		c.after(time.Duration(i+1)*time.Millisecond, c.schedule)
	}
}

func (c *fakeAWS) finished() bool {
	files, err := c.store.SeedsFiles(c.t.Context(), c.files...)
	c.expect(err)
	sources, err := c.store.Sources(c.t.Context())
	c.expect(err)
	return !slices.ContainsFunc(files, func(f *model.SeedsFile) bool { return f.Edition == "" }) &&
		!slices.ContainsFunc(sources, func(s *model.Source) bool {
			return slices.ContainsFunc(c.runsOf(s.Name), func(r *model.Run) bool { return !r.Swept })
		})
}

func (c *fakeAWS) purge() {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.purged = time.Now()
	for _, q := range c.allQueues() {
		q.purge()
	}
}

func (c *fakeAWS) after(wait time.Duration, f func()) {
	c.running.Go(func() {
		time.Sleep(wait)
		f()
	})
}

// post sends messages, of which each takes its own time to arrive.
func (c *fakeAWS) post(messages []model.Message) {
	for _, m := range messages {
		if !m.At.IsZero() || c.chance("lose", m) < c.faults.lose {
			continue
		}
		wait := c.between(10*time.Millisecond, 500*time.Millisecond, m)
		c.arrive(wait, func() { c.enqueue(m) })
		if c.chance("repeat", m) < c.faults.repeat {
			// The copy comes either while the first is being handled, or long after.
			late := c.between(time.Microsecond, 30*time.Millisecond, "soon", m)
			if c.chance("late", m) < 0.3 {
				late *= 3000
			}
			c.arrive(wait+late, func() { c.repeat(m) })
		}
	}
}

// arrive adds a message to its queue after a wait, unless a purge comes first.
func (c *fakeAWS) arrive(wait time.Duration, add func()) {
	sent := time.Now()
	c.after(wait, func() {
		c.lock.Lock()
		purged := sent.Before(c.purged)
		c.lock.Unlock()
		if !purged {
			add()
		}
	})
}

func (c *fakeAWS) serve(f model.Function, batch []model.Message) error {
	// Invocations that the platform starts together take their functions in a fixed order.
	time.Sleep(c.between(0, time.Millisecond, "start", batch))
	return c.invoke(f, func(ctx context.Context, s *pipeline.Pipeline) error { return c.handle(ctx, s, f.Stage, batch) })
}

// invoke runs a handler in a warm function, or in a new one if all are busy.
func (c *fakeAWS) invoke(size model.Function, handler operation) (err error) {
	f := c.takeFunction(size.Stage)
	life := f.begin(size.Timeout)
	defer life.kill()
	defer func() {
		switch cause := recover(); cause {
		case nil:
		case errFault:
			err = errKilled
		default:
			panic(cause)
		}
	}()
	err = handler(life.ctx, f.stages)
	if life.check() != nil {
		return errKilled
	}
	c.expect(err)
	c.lock.Lock()
	defer c.lock.Unlock()
	c.warm[size.Stage] = append(c.warm[size.Stage], f)
	return err
}

func (c *fakeAWS) takeFunction(role model.Stage) *function {
	c.lock.Lock()
	defer c.lock.Unlock()
	if warm := c.warm[role]; len(warm) > 0 {
		c.warm[role] = warm[1:]
		return warm[0]
	}
	p := c.newProcess(role)
	p.transaction = c.transaction
	backend := p.backend()
	backend.Tuning, backend.Expires, backend.Queue = model.AWSTuning(), true, queue{c, p}
	if c.tune != nil {
		c.tune(p, &backend)
	}
	return &function{p, pipeline.New(backend)}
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

package simulation

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/stage/seed"
	"github.com/weftcrawl/weft/shared/stage/stagetest"
	"github.com/weftcrawl/weft/shared/store"
)

// jobServer is weft serve beside a stack. Only the functions meet faults.
type jobServer struct {
	*jobs.Manager
	aws    *fakeAWS
	stages *pipeline.Pipeline
	stop   func()
}

func (c *fakeAWS) serveJobs() *jobServer {
	s := &jobServer{aws: c}
	s.stages = pipeline.New(stage.Backend{
		Tables: c.folder.Tables, Bucket: c.folder.Bucket, Queue: s, Tuning: model.AWSTuning(), Expires: true,
	})
	reader := func(run *model.Run) query.Reader { return query.Reader{Store: c.store, Run: run, Now: time.Now()} }
	ctx, cancel := context.WithCancel(c.t.Context())
	s.Manager = stagetest.Must(jobs.New(ctx, jobs.Backend{Env: s.stages.Env, Crawler: s, Reader: reader}, jobs.Options{}))
	ended := make(chan error)
	go func() { ended <- s.Run(ctx) }()
	s.stop = func() {
		cancel()
		<-ended
	}
	return s
}

func (s *jobServer) Send(_ context.Context, messages []model.Message) error {
	s.aws.post(messages)
	return nil
}

func (*jobServer) Lend(_ context.Context, _ model.RunID, s config.Settings) (config.Credentials, error) {
	return s.Credentials, nil
}

func (*jobServer) TakeBack(model.RunID) {}

func (s *jobServer) Start(ctx context.Context, in seed.Request) (model.RunID, error) {
	return s.stages.Seed.Open(ctx, in)
}

func (s *jobServer) Follow(ctx context.Context, id model.RunID) error {
	return stage.Follower{Env: s.stages.Env}.Poll(ctx, id, 2*time.Second)
}

func TestJobsOnAWS(t *testing.T) {
	t.Parallel()
	const pages = 7
	for n := range uint64(3) {
		web := newWeb()
		origins := []string{web.addSite("a", pages, 0), web.addSite("b", pages, 3*time.Second)}
		simulate(t, n, faults{lose: 0.05, repeat: 0.1, atRandom: 0.01 * float64(n)}, web, func(w *world) {
			c, ctx := w.newAWS(), w.t.Context()
			defer c.running.Wait()
			server := c.serveJobs()
			var ids []string
			for i := range 6 {
				spec := jobs.Spec{Kind: jobs.Crawl, URLs: []string{origins[i%2] + "/"}, Settings: w.settings}
				spec.Settings.Sitemaps, spec.Settings.MaxPages = false, 100
				ids = append(ids, stagetest.Must(server.Manager.Start(ctx, spec)).ID)
			}
			time.Sleep(10 * time.Second)
			server.stop()
			server = c.serveJobs()
			defer server.stop()
			for len(stagetest.Must(server.Active(ctx))) > 0 {
				c.minute()
			}
			w.checkPolite()
			for _, id := range ids {
				got := map[string]int{}
				stagetest.Must(server.Results(ctx, id, query.Cursor{}, func(r query.Result) bool {
					got[r.URL]++
					return r.Content != nil
				}))
				if job := stagetest.Must(server.Get(ctx, id)); job.State != jobs.Completed ||
					!slices.Equal(slices.Collect(maps.Values(got)), slices.Repeat([]int{1}, pages)) {
					w.fatalf("a job is %s (%s), with %v", job.State, job.Error, got)
				}
			}

			time.Sleep(25 * time.Hour)
			left := stagetest.Must(w.folder.Bucket.List(ctx, "", "", 10))
			due := 0
			w.expect(w.store.Overdue(ctx, time.Now(), func(o store.Overdue) error {
				due += len(o.Runs) + len(o.Segments)
				return nil
			}))
			if kept := stagetest.Must(w.store.Jobs(ctx)); len(kept)+len(left)+due > 0 {
				w.fatalf("a day later there are %d jobs, %d records due, and the objects %v", len(kept), due, left)
			}
		})
	}
}

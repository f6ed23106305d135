package simulation

import (
	"context"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/cost/meter"
	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/stage"
)

// functionSize is a function as the stack deploys it, and what a page costs it on a whole vCPU.
// The fake clock does not count CPU time, so the function sleeps for it.
type functionSize struct {
	memoryMB int
	timeout  time.Duration
	pageCPU  time.Duration
}

func sizeOf(role model.Stage) functionSize {
	return map[model.Stage]functionSize{
		model.Seed:        {oneCPU, 15 * time.Minute, 0},
		model.Fetch:       {1024, model.FetchTimeout, time.Millisecond},
		model.Parse:       {oneCPU, model.ParseTimeout, 2 * time.Millisecond},
		model.Dedup:       {1024, 2 * time.Minute, time.Millisecond / 2},
		model.LinkExtract: {1024, 5 * time.Minute, time.Millisecond / 2},
		sweeper:           {512, 2 * time.Minute, 0},
	}[role]
}

// lambda is one warm copy of a function.
type lambda struct {
	functionSize
	account *account
	meter   *meter.Meter
	stages  *pipeline.Pipeline
	// pages counts the requests or the segment's pages of the invocation in progress.
	pages *atomic.Int64
}

func (a *account) newLambda(role model.Stage) *lambda {
	m, folder := meter.New(), a.world.folder
	f := &lambda{functionSize: sizeOf(role), account: a, meter: m, pages: new(atomic.Int64)}
	f.stages = pipeline.New(stage.Backend{
		Tables: m.Tables(limitedTables{folder.Tables, a}), Bucket: m.Bucket(slowBucket{folder.Bucket, a.limits}),
		Queue: m.Queue(a), Meter: m, Tuning: model.AWSTuning(), Expires: true, Transport: f, Parse: f.parse,
		Rand:        rand.NewPCG(a.world.seed, uint64(a.world.newProcess(role).number)),
		Credentials: func(_ context.Context, c config.Credentials) (config.Credentials, error) { return c, nil },
		Counted:     func(_ model.RunID, c model.Counts) { a.settled.Add(int64(c.Outcomes[model.OK])) },
	})
	return f
}

func (f *lambda) compute(pages int64) {
	time.Sleep(time.Duration(pages) * f.pageCPU * oneCPU / time.Duration(f.memoryMB))
}

func (f *lambda) RoundTrip(r *http.Request) (*http.Response, error) {
	f.pages.Add(1)
	return f.account.web.serve(r, f.account.about(200*time.Millisecond)), nil
}

func (f *lambda) fetch(ctx context.Context, tickets []model.Message) error {
	defer func() { f.compute(f.pages.Swap(0)) }()
	return f.stages.Fetch.Handle(ctx, tickets)
}

func (f *lambda) parse(in extract.Input, o extract.Options) (*extract.Document, error) {
	f.pages.Add(1)
	f.compute(1)
	if f.account.web.pageBytes == 0 {
		return parseLinks(in, o)
	}
	return extract.Parse(in, o)
}

func (f *lambda) handle(ctx context.Context, m model.Message) error {
	if m.Stage == model.Seed {
		settings := func(string) (config.Settings, error) { return f.account.world.settings, nil }
		return f.stages.Seed.OpenUpload(ctx, m.File, settings)
	}
	counter, _ := f.account.segmentPages.LoadOrStore(m.Segment, new(atomic.Int64))
	f.pages = counter.(*atomic.Int64)
	if m.Stage != model.Parse {
		f.compute(f.pages.Load())
	}
	return f.stages.Handle(ctx, m)
}

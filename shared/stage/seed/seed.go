// Package seed is the first stage. It opens a source's run, or joins the open one, and stages the seeds in parts for
// linkextract. A command (seed.go), an uploaded file (upload.go) or a schedule (schedule.go) asks for that. It may
// import package stage and the layers above it, but no other stage.
package seed

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage"
)

// Errors of Open.
var (
	// ErrNoSeeds means that the input held no usable URL.
	ErrNoSeeds = errors.New("no usable seed URL")
	// ErrRunEnding means that the source's open run cannot take these seeds, and has been told to
	// end. Open returns that run; call it again when the run has ended.
	ErrRunEnding = errors.New("the source's open run must end first")
	// ErrPaused means that the source may start no run.
	ErrPaused = errors.New("the source is paused")
)

const maxNotes = 20

// shardsFor returns how many shards a run wants. Every visit reads them all, so only a run that is large enough to
// keep hundreds of functions busy gets more than 16.
func shardsFor(maxPages int) int { return max(min(maxPages/10_000, 16), maxPages/1_000_000, 1) }

// Stage opens runs. It is safe for concurrent use.
type Stage struct {
	env *stage.Env
}

// New returns the stage.
func New(env *stage.Env) *Stage { return &Stage{env} }

// Request asks for a run.
type Request struct {
	Source   string
	Settings config.Settings
	// Typed is kept for the next command; see model.Run.
	Typed *config.Settings
	// Kind is model.Crawl and AsOf now, if they are not given.
	Kind model.Kind
	AsOf time.Time
	// AcceptLosses records lost pages as lost, even if that looks like an outage.
	AcceptLosses bool

	// Name and Edition identify the input and its content. An open run reads an edition once. An
	// empty edition is never the same as another.
	Name, Edition string
	// Read passes on the canonical URLs and the bad lines. It is nil if there are no new seeds.
	Read func(yield func(url string) error, bad func(seeds.Problem)) error
	// Stored passes on the pages that a reparse is to parse again.
	Stored func(yield func(model.Page) error) error

	// once is set for an upload. Each edition starts one run only, however many events announce it.
	once bool
	// scheduled makes the request do nothing while a run is open. wait delays a new run's first step.
	scheduled bool
	wait      time.Duration
	// follows, if set, starts a run only if the source's last run has this number.
	follows int
}

// Start is Open for a caller that can wait. If the open run must end first, it calls follow, which returns when that
// run has ended.
func (s *Stage) Start(
	ctx context.Context, in Request, follow func(context.Context, model.RunID) error,
) (model.RunID, error) {
	for {
		id, err := s.Open(ctx, in)
		if !errors.Is(err, ErrRunEnding) {
			return id, err
		}
		if err := follow(ctx, id); err != nil {
			return id, err
		}
	}
}

// Open opens a run of the source, or joins the open one, and gives it the seeds.
func (s *Stage) Open(ctx context.Context, in Request) (model.RunID, error) {
	if err := s.env.Store.MarkFormat(ctx); err != nil {
		return model.RunID{}, err
	}
	in.Settings.Seeds, in.Kind, in.Name = nil, cmp.Or(in.Kind, model.Crawl), cmp.Or(in.Name, in.Source)
	segment := &model.Segment{Run: model.RunID{Source: in.Source}, ID: s.env.NewID()}
	o := &opening{env: s.env, Request: in, segment: segment}
	err := s.env.Retry(ctx, func(int) error { return o.attempt(ctx) })
	return o.id, err
}

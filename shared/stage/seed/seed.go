// Package seed is the first stage. It opens a source's run, or joins the open one, and stages the seeds
// in parts for linkextract. A command, an uploaded file or a schedule asks for that.
package seed

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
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

const (
	maxNotes      = 20
	pagesPerShard = 10_000
)

// Stage opens runs. It is safe for concurrent use.
type Stage struct {
	env   *stage.Env
	store *store.Store
}

// New returns the stage.
func New(env *stage.Env) *Stage { return &Stage{env, env.Store} }

// Request asks for a run.
type Request struct {
	Source   string
	Settings config.Settings
	// Typed is kept for the next command; see model.Run.
	Typed *config.Settings
	// Kind is model.Crawl and AsOf now, if they are not given.
	Kind model.Kind
	AsOf time.Time
	// AcceptLosses takes the run's answers for the truth, also if they look like an outage.
	AcceptLosses bool

	// Name and Edition identify the input and its content. An open run reads an edition once. An
	// empty edition is never the same as another.
	Name, Edition string
	// Read passes on the canonical URLs and the bad lines. It is nil if there are no new seeds.
	Read func(yield func(url string) error, bad func(seeds.Problem)) error
	// Stored passes on the pages that a reparse is to parse again.
	Stored func(yield func(model.Page) error) error

	// once is set for an upload, whose edition starts one run only, however often it is announced.
	once bool
	// scheduled leaves a run that is still going alone, and wait puts off a new one's first step.
	scheduled bool
	wait      time.Duration
	// follows starts a run only if this is the number of the source's last.
	follows int
}

// Start is Open for a caller that can wait: if the open run must end first, it calls follow to see that through.
func (s *Stage) Start(ctx context.Context, in Request, follow func(context.Context, model.RunID) error) (model.RunID, error) {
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
	if err := s.store.MarkFormat(ctx); err != nil {
		return model.RunID{}, err
	}
	in.Settings.Seeds, in.Kind, in.Name = nil, cmp.Or(in.Kind, model.Crawl), cmp.Or(in.Name, in.Source)
	o := &opening{env: s.env, store: s.store, Request: in, segment: &model.Segment{Run: model.RunID{Source: in.Source}, ID: s.env.NewID()}}
	err := s.env.Retry(ctx, func(int) error { return o.attempt(ctx) })
	return o.id, err
}

// opening is one call of Open. What it has staged outlasts a conflict.
type opening struct {
	env   *stage.Env
	store *store.Store
	Request
	id      model.RunID
	segment *model.Segment
	notes   []string
}

func (o *opening) attempt(ctx context.Context) error {
	source, err := o.store.Source(ctx, o.Source)
	if err != nil {
		return err
	}
	o.id = source.LastRun()
	last, err := o.store.Run(ctx, o.id)
	if err != nil {
		return err
	}
	files, err := o.store.SeedsFiles(ctx, o.Name)
	if err != nil {
		return err
	}
	file := files[0]
	known := o.Read == nil || (o.Edition != "" && file.Edition == o.Edition)
	switch {
	case known && o.once, o.follows != 0 && o.follows != source.Runs, o.scheduled && last.Open() && last.Kind != model.Recheck:
		return nil
	case source.Paused && o.Kind != model.Reparse:
		return ErrPaused
	case o.Read == nil && !last.Exists():
		return ErrNoSeeds
	case last.Open() && (last.Ending != "" || last.Kind == model.Reparse || o.Kind == model.Reparse || !sameReach(last.Settings, o.Settings)):
		// Its batches were chosen under other rules. The next run judges its pending URLs again.
		return cmp.Or(o.env.Stop(ctx, last.ID, model.NewSettings), ErrRunEnding)
	}

	var tx store.Tx
	var steps []model.SegmentKind
	run, further := o.runFor(&tx, source, last)
	switch {
	case o.Kind == model.Reparse:
		steps, err = append(steps, model.Stored), o.stageStored(ctx)
	case o.Read != nil && (!known || file.Run != run.ID):
		steps, err = append(steps, model.Seeds), o.stageSeeds(ctx)
		file.Edition, file.Run, file.Problem = o.Edition, run.ID, ""
		tx.PutSeedsFile(file)
	}
	if err != nil {
		return err
	}
	if further && o.Kind != model.Reparse {
		steps = append(steps, o.knownURLSteps(run, run != last)...)
	}
	// New seeds widen the scope, also for the pages that earlier parts of the same file lead to.
	if reach := cmp.Or(last.Reach, &last.Settings); o.Kind == model.Reparse {
		run.Reach = reach
	} else if (last.Exists() && (!known || !sameReach(*reach, o.Settings))) || o.segment.Parts > 1 {
		steps = append(steps, model.Refusals)
	}
	run.Notes = append(run.Notes, o.notes[:min(len(o.notes), maxNotes-len(run.Notes))]...)
	tx.PutRun(run)
	o.id = run.ID
	return o.commit(ctx, &tx, steps)
}

// knownURLSteps returns the steps in which a run looks through the URLs that its source knows.
func (o *opening) knownURLSteps(run *model.Run, isNew bool) []model.SegmentKind {
	switch {
	case run.Incremental:
		o.segment.Lists = run.Kind.DueLists()
		return []model.SegmentKind{model.Due}
	case isNew && len(run.Settings.Include)+len(run.Settings.Exclude) > 0:
		return []model.SegmentKind{model.Withdrawals, model.Leftovers}
	}
	return []model.SegmentKind{model.Leftovers}
}

// incremental reports whether a new run can rely on the due lists and the totals that the last has left.
func (o *opening) incremental(last *model.Run, now time.Time) bool {
	c := last.SourceStats
	if c == nil || !c.Listed || o.Kind == model.RecrawlAll || o.Kind == model.Reparse || last.Kind == model.Reparse {
		return false
	}
	// The table must forget no URL before the run has ended.
	const longestRun = 30 * 24 * time.Hour
	return sameReach(last.Settings, o.Settings) && (c.Expires.IsZero() || c.Expires.After(now.Add(longestRun)))
}

// runFor opens a run or updates the open one, and reports whether it has known URLs to look through.
func (o *opening) runFor(tx *store.Tx, source *model.Source, last *model.Run) (run *model.Run, further bool) {
	now := o.env.Now()
	if o.AsOf.IsZero() {
		o.AsOf = now.Add(o.wait)
	}
	if last.Open() {
		// Each of these kinds asks for more than those before it.
		kinds := []model.Kind{model.Recheck, model.Crawl, model.Recrawl, model.RecrawlAll}
		if further = slices.Index(kinds, o.Kind) > slices.Index(kinds, last.Kind); further {
			last.Kind, last.AsOf = o.Kind, o.AsOf
			last.Incremental = last.Incremental && o.Kind != model.RecrawlAll
		}
		if further || (o.AcceptLosses && !last.AcceptLosses) || stage.Hash(last.Settings) != stage.Hash(o.Settings) {
			last.AcceptLosses = last.AcceptLosses || o.AcceptLosses
			last.Settings, last.Typed = o.Settings, o.Typed
			last.Revision++
		}
		return last, further
	}
	source.Runs++
	tx.PutSource(source)
	run = &model.Run{
		ID: source.LastRun(), Kind: o.Kind, AsOf: o.AsOf, Settings: o.Settings, Typed: o.Typed, Started: now,
		Incremental: o.incremental(last, now), AcceptLosses: o.AcceptLosses,
		Shards: min(max(o.Settings.MaxPages/pagesPerShard, 1), o.env.Tuning.Shards, store.MaxShards),
	}
	for i := range run.Shards {
		tx.PutShard(run.ID, &model.Shard{Index: i})
	}
	return run, last.Exists()
}

func (o *opening) commit(ctx context.Context, tx *store.Tx, steps []model.SegmentKind) error {
	g := o.segment
	if len(steps) > 0 {
		g.Run, g.Kind, g.Then = o.id, steps[0], steps[1:]
		if g.HandTo(model.LinkExtract, o.env.Now(), o.env.Tuning); o.wait > 0 {
			g.Due = o.env.Now().Add(o.wait) // the sweep sends it then
		}
		tx.PutSegment(g)
	}
	err := o.store.Commit(ctx, tx)
	if err == nil && len(steps) > 0 && o.wait == 0 {
		o.env.Send(ctx, g.Message())
	}
	return err
}

// sameReach reports whether two settings take in the same URLs and make the same of them. Those
// that do can share a run.
func sameReach(a, b config.Settings) bool {
	return a.Scope == b.Scope && a.MaxDepth == b.MaxDepth && a.MaxPagesPerHost == b.MaxPagesPerHost &&
		a.Sitemaps == b.Sitemaps && a.AllowPrivate == b.AllowPrivate && a.Assets == b.Assets && a.Paginate == b.Paginate &&
		slices.Equal(a.Include, b.Include) && slices.Equal(a.Exclude, b.Exclude) && slices.Equal(a.Types, b.Types) &&
		stage.Hash(a.Content) == stage.Hash(b.Content)
}

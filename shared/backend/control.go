package backend

import (
	"context"
	"slices"

	"github.com/weftcrawl/weft/shared/control"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/stage/seed"
	"github.com/weftcrawl/weft/shared/store"
)

// Pause keeps a source from starting runs, and ends its open one.
func (b *Backend) Pause(ctx context.Context, source string) error {
	return control.Pause(ctx, stage.NewEnv(b.ports), source)
}

// Resumed is what Resume has done.
type Resumed struct {
	// Redriven is the number of dead letters that were sent again, or nil for a data folder.
	Redriven *int
	// If the pause cut a run short, a stack has Started the next. For a data folder the caller must, with Rest.
	Started *model.RunID
	Rest    *seed.Request
}

// Resume lets a paused source start runs again.
func (b *Backend) Resume(ctx context.Context, source string) (r Resumed, err error) {
	stages := pipeline.New(b.ports)
	rest, err := control.Unpause(ctx, stages.Env, source)
	if err != nil || !b.Remote() {
		return Resumed{Rest: rest}, err
	}
	n, err := b.deadLetters.Redrive(ctx)
	if err != nil || rest == nil {
		return Resumed{Redriven: &n}, err
	}
	id, err := (&watcher{stages}).Start(ctx, *rest)
	return Resumed{Redriven: &n, Started: &id}, err
}

// Deny puts a prefix on the deny list, or with undo takes it off.
func (b *Backend) Deny(ctx context.Context, prefix string, undo bool) error {
	denials, err := b.Store.Denials(ctx)
	if err != nil {
		return err
	}
	if undo && !slices.ContainsFunc(denials, func(d *store.Denial) bool { return d.Prefix == prefix }) {
		return badInputf("%s is not on the deny list; --list shows it", prefix)
	}
	return control.Deny(ctx, stage.NewEnv(b.ports), prefix, undo)
}

// KeyedSeed looks for a source that has a URL as a seed with a key. It returns the source, or "", and
// the URL as that knows it. A deny entry with the key would match nothing, and would store the key.
func (b *Backend) KeyedSeed(ctx context.Context, url string) (source, public string, err error) {
	if !seeds.HasKeys(url) {
		return "", "", nil
	}
	names, err := b.SourceNames(ctx)
	for _, name := range names {
		public, err := b.Store.PublicURL(ctx, name, url)
		if err != nil {
			return "", "", err
		}
		records, err := b.Store.Seen(ctx, name, public)
		if err != nil || (public != url && records[0].Exists()) {
			return name, public, err
		}
	}
	return "", "", err
}

// Repair drops what is damaged of a source, and then checks its catalog.
func (b *Backend) Repair(ctx context.Context, name string) (control.Repaired, error) {
	result, err := control.Repair(ctx, b.Store, name)
	if err != nil {
		return result, err
	}
	last, err := b.Store.LastRun(ctx, name)
	if err != nil || !last.Exists() {
		return result, err
	}
	return result, b.Reader(last).Verify(ctx)
}

package control

import (
	"context"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/stage/seed"
	"github.com/weftcrawl/weft/shared/store"
)

// Pause keeps a source from starting runs, and ends its open one. Visits in progress finish.
func Pause(ctx context.Context, env *stage.Env, name string) error {
	source, err := setPaused(ctx, env, name, true)
	if err != nil {
		return err
	}
	return env.Stop(ctx, source.LastRun(), model.Paused)
}

// Unpause lets a source start runs again. It returns what to give Start if the pause cut a run short, or nil.
func Unpause(ctx context.Context, env *stage.Env, name string) (*seed.Request, error) {
	source, err := setPaused(ctx, env, name, false)
	if err != nil {
		return nil, err
	}
	if err := restoreRecheck(ctx, env, source.LastRun()); err != nil {
		return nil, err
	}
	last, err := env.Store.Run(ctx, source.LastRun())
	if err != nil || last.Ending != model.Paused || last.Kind == model.Reparse {
		return nil, err
	}
	return &seed.Request{Source: name, Settings: last.Settings, Typed: last.Typed, Kind: last.Kind, AsOf: last.AsOf, AcceptLosses: last.AcceptLosses}, nil
}

// restoreRecheck asks again for a recheck, which the sweep drops if it falls due during a pause. The
// write also stops a sweep that is just about to.
func restoreRecheck(ctx context.Context, env *stage.Env, id model.RunID) error {
	return env.Retry(ctx, func(int) error {
		run, err := env.Store.Run(ctx, id)
		if err != nil || run.Open() || run.SourceStats == nil || run.SourceStats.RecheckAt.IsZero() {
			return err
		}
		run.RecheckAt = run.SourceStats.RecheckAt
		return env.PutRun(ctx, run)
	})
}

func setPaused(ctx context.Context, env *stage.Env, name string, paused bool) (source *model.Source, err error) {
	err = env.Retry(ctx, func(int) error {
		if source, err = env.Store.Source(ctx, name); err != nil || source.Paused == paused {
			return err
		}
		var tx store.Tx
		source.Paused = paused
		tx.PutSource(source)
		return env.Store.Commit(ctx, &tx)
	})
	return source, err
}

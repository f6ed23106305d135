package backend

import (
	"context"
	"errors"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/stage/seed"
)

// watchEvery is how often a stack's run is looked at. Each look costs a read.
const watchEvery = 2 * time.Second

func (b *Backend) stackCrawler(_ context.Context, in *seed.Request) (c crawler, err error) {
	in.Settings.Credentials, err = stackCredentials(in.Settings)
	return &watcher{pipeline.New(b.ports)}, err
}

// stackCredentials checks that a stack can do what the settings ask, and returns the credentials to store.
func stackCredentials(s config.Settings) (config.Credentials, error) {
	if s.Contact == "" {
		return config.Credentials{}, badInputf("on AWS, contact is required, so that a site can reach you; " +
			"give --contact, or set it in weft.yaml")
	}
	credentials, err := s.Credentials.Portable()
	return credentials, BadInput(err)
}

// watcher starts a run on a stack, whose functions do the work.
type watcher struct {
	stages *pipeline.Pipeline
}

func (w *watcher) Start(ctx context.Context, in seed.Request) (model.RunID, error) {
	// Starting a run raises the format, which the stack's older functions would then refuse.
	format, err := w.stages.Env.Store.Format(ctx)
	if err != nil {
		return model.RunID{}, err
	}
	if format != 0 && format < model.Format {
		return model.RunID{}, errors.New("the stack runs an older weft; run cdk deploy from this release, and try again a minute later")
	}
	return w.stages.Seed.Start(ctx, in, w.Follow)
}

func (w *watcher) Follow(ctx context.Context, id model.RunID) error {
	return stage.Follower{Env: w.stages.Env}.Poll(ctx, id, watchEvery)
}

func (w *watcher) Close() { w.stages.Env.Close() }

package local

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/stage/seed"
)

// Guest starts a run on a folder that a Server owns, and has that do the work.
type Guest struct {
	stages      *pipeline.Pipeline
	client      *client
	credentials config.Credentials
}

// Guest returns a guest if the folder was opened to crawl and a server owns it, or else nil.
func (f *Folder) Guest(ports stage.Backend) *Guest {
	c, isClient := f.closer.(*client)
	if !isClient {
		return nil
	}
	// Nothing reads this queue. The server sends the run's messages when it is asked to follow.
	ports.Queue, ports.Tuning = NewQueue(), model.LocalTuning()
	return &Guest{stages: pipeline.New(ports), client: c}
}

// Start opens or joins a run. The credentials of its settings are expanded.
func (g *Guest) Start(ctx context.Context, in seed.Request) (id model.RunID, err error) {
	// The server has another working directory.
	if g.credentials, err = in.Settings.Credentials.WithPaths(filepath.Abs); err != nil {
		return id, err
	}
	in.Settings.Credentials, _ = tokenize(in.Source, g.credentials)
	return g.stages.Seed.Start(ctx, in, g.Follow)
}

// Follow has the server work on a run until it ends. If ctx ends first, the server stops fetching and leaves the run
// open. If this process is killed, the server goes on.
func (g *Guest) Follow(ctx context.Context, id model.RunID) error {
	for q := (request{Method: callAttend, Run: id, Credentials: g.credentials}); ; q.Method = callFollow {
		r, err := g.client.call(ctx, q)
		if ctx.Err() != nil {
			_, err := g.client.call(context.WithoutCancel(ctx), request{Method: callRelease, Run: id})
			return errors.Join(ctx.Err(), err)
		}
		if err != nil || r.Ended {
			return err
		}
	}
}

// Close does nothing, since the server holds the connections.
func (g *Guest) Close() {}

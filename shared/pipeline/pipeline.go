// Package pipeline wires the stages together for one process. It may import all of them.
package pipeline

import (
	"context"
	"fmt"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/stage/dedup"
	"github.com/weftcrawl/weft/shared/stage/fetch"
	"github.com/weftcrawl/weft/shared/stage/linkextract"
	"github.com/weftcrawl/weft/shared/stage/parse"
	"github.com/weftcrawl/weft/shared/stage/seed"
	"github.com/weftcrawl/weft/shared/stage/sweep"
)

// Pipeline is all the stages, on one backend. It is safe for concurrent use.
type Pipeline struct {
	Env         *stage.Env
	Seed        *seed.Stage
	Fetch       *fetch.Stage
	Parse       *parse.Stage
	Dedup       *dedup.Stage
	LinkExtract *linkextract.Stage
	Sweep       *sweep.Stage
}

// New returns the stages for a backend.
func New(b stage.Backend) *Pipeline {
	env := stage.NewEnv(b)
	opener := seed.New(env)
	notifier := sweep.Notifier{Credentials: b.Credentials, Transport: b.Transport}
	return &Pipeline{
		Env:  env,
		Seed: opener,
		Fetch: fetch.New(env, fetch.Network{
			Credentials: b.Credentials, TrustSeeds: b.TrustSeeds, Renderer: b.Renderer, Transport: b.Transport,
			Stalled: b.Stalled,
		}),
		Parse:       parse.New(env, b.Parse),
		Dedup:       dedup.New(env),
		LinkExtract: linkextract.New(env),
		Sweep:       sweep.New(env, notifier, opener.OpenRecheck),
	}
}

// Handle gives a segment's message to its stage.
func (p *Pipeline) Handle(ctx context.Context, m model.Message) error {
	switch m.Stage {
	case model.Parse:
		return p.Parse.Handle(ctx, m)
	case model.Dedup:
		return p.Dedup.Handle(ctx, m)
	case model.LinkExtract:
		return p.LinkExtract.Handle(ctx, m)
	}
	return fmt.Errorf("stage %q takes no segments", m.Stage)
}

package local

import (
	"context"

	"github.com/weftcrawl/weft/shared/browser/chromium"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/stage/seed"
	"github.com/weftcrawl/weft/shared/store"
)

// Crawler runs all the stages in this process.
type Crawler struct {
	stages  *pipeline.Pipeline
	store   *store.Store
	queue   *Queue
	tuning  model.Tuning
	vault   *vault
	browser *chromium.Browser
}

// NewCrawler returns a crawler for the named source. It has taken over
// whatever the last process left unfinished. bySource holds each source's expanded credentials, whose secrets
// never reach the folder.
func NewCrawler(ctx context.Context, ports stage.Backend, source string, bySource map[string]config.Credentials) (*Crawler, error) {
	ports.Only, ports.OnRequest = func(name string) bool { return name == source }, true
	c := newCrawler(ports)
	for name, credentials := range bySource {
		c.vault.deposit(name, credentials)
	}
	return c, c.stages.Sweep.Resume(ctx)
}

func newCrawler(ports stage.Backend) *Crawler {
	c := &Crawler{store: store.New(ports.Tables, ports.Bucket), queue: NewQueue(), tuning: model.LocalTuning(), vault: newVault()}
	c.browser = chromium.New(c.vault.open)
	ports.Queue, ports.Tuning, ports.TrustSeeds, ports.Credentials, ports.Renderer = c.queue, c.tuning, true, c.vault.open, c.browser
	c.stages = pipeline.New(ports)
	return c
}

// Start opens or joins a run. The credentials of its settings are expanded.
func (c *Crawler) Start(ctx context.Context, in seed.Request) (model.RunID, error) {
	in.Settings.Credentials = c.vault.deposit(in.Source, in.Settings.Credentials)
	return c.stages.Seed.Start(ctx, in, c.Follow)
}

// Close closes the kept connections and the browser.
func (c *Crawler) Close() {
	c.stages.Env.Close()
	c.browser.Close()
}

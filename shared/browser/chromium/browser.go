// Package chromium renders pages in this machine's Chromium. Chromium has no network of its own: each request
// that a page makes is checked here and made by httpclient. It may import browser, httpclient, config, urls and robots.
package chromium

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/weftcrawl/weft/shared/browser"
)

const maxTabs = 4

var errClosed = errors.New("the browser is closed")

// Browser is a browser.Renderer on this machine's Chromium, which it starts at first use and again after it dies.
type Browser struct {
	credentials browser.ExpandCredentials
	tabs        chan struct{}
	clients     *clients
	cache       *cache

	mu      sync.Mutex
	running *process
	closed  bool
}

// New returns a Browser. Chromium is not started until the first page.
func New(credentials browser.ExpandCredentials) *Browser {
	return &Browser{credentials: credentials, tabs: make(chan struct{}, maxTabs), clients: newClients(), cache: newCache()}
}

// Close ends Chromium. Renderings that are under way fail, and so do later ones.
func (b *Browser) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	if b.running != nil {
		b.running.stop()
	}
	b.clients.Purge()
}

// Render implements browser.Renderer. The page's timeout starts once it has a tab, and none of its requests outlives
// the call.
func (b *Browser) Render(ctx context.Context, p browser.Page) (*browser.Result, error) {
	select {
	case b.tabs <- struct{}{}:
		defer func() { <-b.tabs }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	result, err := b.render(ctx, p)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return result, err
}

func (b *Browser) render(ctx context.Context, p browser.Page) (*browser.Result, error) {
	if len(p.Body) > browser.MaxBytes {
		return nil, fmt.Errorf("page too large for the browser (over %s)", humanize.Bytes(browser.MaxBytes))
	}
	var err error
	if p.Settings.Credentials, err = b.credentials(ctx, p.Settings.Credentials); err != nil {
		return nil, fmt.Errorf("settings: %w", err)
	}
	client, err := b.clients.get(p.Settings)
	if err != nil {
		return nil, fmt.Errorf("settings: %w", err)
	}
	running, err := b.process(ctx)
	if err != nil {
		return nil, err
	}
	t, err := openTab(ctx, running, p.Settings.Agent())
	if err != nil {
		return nil, fmt.Errorf("opening a tab in Chromium: %w", err)
	}
	defer t.close()
	return t.render(ctx, p, newFetcher(p, client, b.cache))
}

func (b *Browser) process(ctx context.Context) (*process, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil, errClosed
	}
	if b.running != nil {
		if b.running.ctx.Err() == nil {
			return b.running, nil
		}
		b.running.stop()
	}
	var err error
	b.running, err = startProcess(ctx)
	return b.running, err
}

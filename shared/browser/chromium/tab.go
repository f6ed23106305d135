package chromium

import (
	"context"
	"errors"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// closeTimeout is how long Chromium has to close a tab. After that it counts as hung, and is killed.
const closeTimeout = 10 * time.Second

// tab is a blank page in a browser context of its own. All of its requests are intercepted.
type tab struct {
	*chromedp.Target
	// ctx ends when the tab is closed or Chromium dies.
	ctx   context.Context
	close func()
}

func openTab(ctx context.Context, c *process, agent string) (*tab, error) {
	// This ignores ctx, because a browser context whose ID never came back could not be disposed of.
	opening, cancel := context.WithTimeout(c.ctx, startTimeout)
	defer cancel()
	created, err := chromedp.CallBrowser(opening, target.CreateBrowserContext, target.CreateBrowserContextParams{})
	if err != nil {
		c.stop()
		return nil, err
	}
	id := created.BrowserContextID
	life, release := chromedp.NewContext(c.ctx, chromedp.WithExistingBrowserContext(id), chromedp.WithRuntimeDisabled())
	t := &tab{ctx: life, close: sync.OnceFunc(func() {
		// The page must be closed before chromedp stops reading its events, or a flood of them blocks every tab.
		closing, cancel := context.WithTimeout(c.ctx, closeTimeout)
		defer cancel()
		params := target.DisposeBrowserContextParams{BrowserContextID: id}
		if _, err := chromedp.CallBrowser(closing, target.DisposeBrowserContext, params); err != nil {
			c.stop()
		}
		release()
	})}
	defer context.AfterFunc(ctx, t.close)()
	defer context.AfterFunc(opening, t.close)()

	_, err = chromedp.CallBrowser(life, cdpbrowser.SetDownloadBehavior,
		cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDeny, BrowserContextID: id})
	if err == nil {
		err = chromedp.Do(life, chromedp.Func(func(ctx context.Context, attached *chromedp.Target) error {
			t.Target = attached
			return t.prepare(ctx, agent)
		}))
	}
	if err != nil {
		t.close()
		// chromedp's errors wrap context.Canceled, which callers would mistake for their own context ending.
		return nil, errors.New(err.Error())
	}
	return t, nil
}

func (t *tab) prepare(ctx context.Context, agent string) error {
	for _, step := range []struct {
		method string
		params any
	}{
		// chromedp turns these on, and they would send an event for each thing that the page does.
		{css.CommandDisable, nil},
		{dom.CommandDisable, nil},
		{log.CommandDisable, nil},
		{network.CommandDisable, nil},

		{emulation.CommandSetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: agent}},
		{page.CommandAddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
			Source: worldScript + scrollScript, WorldName: worldName,
		}},
		{fetch.CommandEnable, fetch.EnableParams{}},
	} {
		if err := t.Call(ctx, step.method, step.params, nil); err != nil {
			return err
		}
	}
	return nil
}

// frame returns the ID of the top frame, which is the tab's own.
func (t *tab) frame() cdp.FrameID { return cdp.FrameID(t.TargetID) }

package dashboard_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/browser"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/weftcrawl/weft/shared/model"
)

type tab struct {
	t   *testing.T
	ctx context.Context
}

// newBrowser starts a Chromium that can reach nothing but 127.0.0.1.
func newBrowser(t *testing.T) tab {
	if testing.Short() {
		t.Skip("Chromium is slow to start")
	}
	path, err := browser.Find()
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	must(t, err)
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("window-size", "1280,900"),
		chromedp.Flag("proxy-server", "http://offline.invalid"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	}
	for _, flag := range strings.Fields(`headless no-first-run disable-gpu disable-dev-shm-usage disable-extensions hide-scrollbars
		disable-background-networking disable-component-update disable-sync disable-breakpad disable-quic disable-lcd-text`) {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, release := chromedp.NewExecAllocator(ctx, options...)
	ctx, _ = chromedp.NewContext(ctx)
	t.Cleanup(func() { cancel(); release() })
	must(t, chromedp.Do(ctx))
	return tab{t, ctx}
}

func evaluate[T any](b tab, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script))
	must(b.t, err)
	return value
}

// follow takes steps that load a page, and checks what must hold of every page.
func (b tab) follow(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, steps...)
	must(b.t, err)
	must(b.t, chromedp.Do(b.ctx, chromedp.WaitReady("main")))
	for fault, script := range map[string]string{
		"has crawled markup":    `!!document.querySelector('#pwned, script') || document.title == 'pwned'`,
		"leads to another site": `[...document.querySelectorAll('[href], [src]')].some(e => !(e.href || e.src).startsWith(location.origin + '/'))`,
		"lacks its style":       `getComputedStyle(document.body).margin != '0px'`,
		"is wider than it fits": `document.documentElement.scrollWidth > innerWidth`,
		"reorders its text":     `document.body.textContent.includes('\u202e')`,
	} {
		if evaluate[bool](b, script) {
			b.t.Errorf("%s %s", evaluate[string](b, "location.href"), fault)
		}
	}
}

func (b tab) texts(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b,
		fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent.replace(/\s+/g, ' ').trim())`, selector))
}

// expect wants an element that matches the selector and has all the parts in its text.
func (b tab) expect(selector string, parts ...string) {
	b.t.Helper()
	texts := b.texts(selector)
	if !slices.ContainsFunc(texts, func(text string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
	}) {
		b.t.Errorf("no %s has %q: %q", selector, parts, texts)
	}
}

// look checks that the page follows the colour scheme, and saves it in both if WEFT_SCREENSHOTS names a folder.
func (b tab) look(name string) {
	b.t.Helper()
	var grounds []string
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		must(b.t, err)
		grounds = append(grounds, evaluate[string](b, "getComputedStyle(document.body).backgroundColor"))
		if dir := os.Getenv("WEFT_SCREENSHOTS"); dir != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			must(b.t, err)
			must(b.t, os.WriteFile(filepath.Join(dir, name+"-"+scheme+".png"), picture, 0o666))
		}
	}
	if grounds[0] == grounds[1] {
		b.t.Errorf("%s has the background %s in both schemes", name, grounds[0])
	}
}

func TestBrowserNamesTheFiveBadSourcesOf109(t *testing.T) {
	w := newWorld(t)
	b := newBrowser(t)
	b.follow(chromedp.Navigate(w.url))
	b.expect("main", "Nothing has been crawled yet", "weft crawl https://")
	b.look("empty")

	w.crawlAll()
	b.follow(chromedp.Navigate(w.url))
	b.look("overview")
	b.expect("h1", "Trouble in 5 of 109 sources")
	for source, cause := range map[string]string{
		"river-news": "502", "metro-jobs": "403", "lake-events": "rate-limited",
		"port-recipes": "content.select matched nothing", "hill-courts": "are empty",
	} {
		b.expect("#trouble tr", source, cause)
	}
	if bad, all, good := len(b.texts("#trouble tr")), len(b.texts(".tile")), len(b.texts(".tile.healthy")); bad != 5 ||
		all != 109 || good != 104 {
		t.Errorf("%d sources in trouble, and %d tiles of which %d are healthy", bad, all, good)
	}
	b.expect(".tile.failing", "metro-jobs", "failing")
	b.expect("#hosts tr", "lake-events.localhost", "429")
	b.expect("#failures tr", w.site("metro-jobs"), "blocked")
	b.expect("#rates tr", ".localhost", "pages")

	b.follow(chromedp.Click(`.tile[href="/source/bay-news"]`))
	b.look("source")
	if plots, runs := len(b.texts("figure svg")), len(b.texts("#runs summary")); plots != 8 || runs != 7 {
		t.Errorf("%d plots and %d runs, want 8 and 7", plots, runs)
	}
	b.expect("circle title", "run 1, success: 100%")
	b.expect("circle title", "run 4, 410: 10%")

	b.follow(chromedp.SendKeys("input[name=url][required]", w.site("bay-news")+"p/2"), chromedp.Click("button"))
	b.look("url")
	b.expect("#explanation ol li", w.site("bay-news"))
	b.expect("#text", "Item 2 of bay-news", "edition 3")
	b.expect("#diff .removed", "edition 2")
	b.expect("#diff .added", "edition 3")

	must(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(400, 800)))
	b.follow(chromedp.Navigate(w.url + "/source/lake-events"))
	b.look("narrow")
	b.expect(".cause", "rate-limited")
}

func TestBrowserShowsCrawledTextAsText(t *testing.T) {
	w := newWorld(t)
	b := newBrowser(t)
	for _, kind := range []model.Kind{model.Crawl, model.RecrawlAll} {
		w.crawl("hostile", kind, "")
		w.day.Add(1)
	}
	lookUp := func(target string) {
		t.Helper()
		b.follow(chromedp.Navigate(w.url + "/url?url=" + url.QueryEscape(target)))
	}
	lookUp(w.site("hostile"))
	b.look("hostile")
	b.expect("#text h2", hostile)
	b.expect("#text .text", hostile)
	b.expect("#diff .added", "Day 1", hostile)

	lookUp(w.site("hostile") + "odd")
	b.expect("#explanation dd", "<img id=pwned")
	lookUp("javascript:" + hostile)
	b.expect(".cause", "cannot be used")
	if typed := evaluate[string](b, "document.querySelector('input').value"); typed != "javascript:"+hostile {
		t.Errorf("the form holds %q", typed)
	}

	for _, path := range []string{"/", "/source/hostile"} {
		b.follow(chromedp.Navigate(w.url + path))
		b.expect("#failures tr", "/denied?", "pwned")
	}
	b.follow(chromedp.Click("#failures td.long a"))
	b.expect("#explanation", "/denied?", "blocked")
}

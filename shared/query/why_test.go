package query

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

const site = "https://example.org"

// newSite returns a source whose seed is site, in its first run.
func newSite(t *testing.T) *history {
	h := newHistory(t)
	h.Run.Settings, h.Run.Version = config.Default(), 0
	h.begin()
	h.commit(func(tx *store.Tx) { tx.PutRun(h.Run) })
	h.must(h.Store.AddScope(t.Context(), "a", urls.SeedKeys(site+"/")))
	return h
}

func (h *history) commit(write func(*store.Tx)) {
	h.Helper()
	var tx store.Tx
	write(&tx)
	h.must(h.Store.Commit(h.Context(), &tx))
}

// see stores the record of a URL that the last run has claimed.
func (h *history) see(url string, seen model.Seen) {
	seen.URL, seen.Run = url, h.Run.ID.Number
	h.commit(func(tx *store.Tx) { tx.PutSeen("a", &seen) })
}

func (h *history) why(url string) *Explanation {
	h.Helper()
	e, err := h.Why(h.Context(), url)
	h.must(err)
	return e
}

func TestWhyGivesTheResultAndTheLinksFromTheSeed(t *testing.T) {
	h := newSite(t)
	ok := model.Result{Outcome: model.OK, Status: 304, Digest: "d"}
	h.see(site+"/", model.Seen{Last: ok})
	h.see(site+"/a", model.Seen{Link: model.Link{Via: site + "/"}, Last: ok})
	h.see(site+"/b", model.Seen{
		Link: model.Link{Via: site + "/a", Depth: 2}, Last: ok, Setback: model.Result{Outcome: model.Failed, Reason: "timeout"},
	})
	e := h.why(site + "/b")
	if e.Outcome != model.OK || e.Status != 200 || e.Depth != 2 || !strings.HasSuffix(e.Setback, ": timeout") {
		t.Errorf("got %+v", e)
	}
	if want := []string{site + "/", site + "/a", site + "/b"}; !slices.Equal(e.Chain, want) {
		t.Errorf("the chain is %v", e.Chain)
	}
}

func TestWhyStopsAtACycleOfLinks(t *testing.T) {
	h := newSite(t)
	h.see(site+"/a", model.Seen{Link: model.Link{Via: site + "/b"}, Waiting: true})
	h.see(site+"/b", model.Seen{Link: model.Link{Via: site + "/a"}, Waiting: true})
	if e := h.why(site + "/a"); e.Outcome != model.Pending || len(e.Chain) != 2 {
		t.Errorf("got %+v", e)
	}
}

func TestWhyNamesTheRuleThatRefusesAURL(t *testing.T) {
	h := newSite(t)
	h.Run.Settings.Exclude = []string{"draft"}
	h.commit(func(tx *store.Tx) {
		tx.PutHost(&frontier.Host{Name: "example.org", Denied: []string{"/private/denied"}})
	})
	robots := frontier.Robots{Origin: site, State: frontier.RobotsRead, At: h.Now}
	h.must(h.Store.SaveRobots(t.Context(), "a", robots, []byte("User-agent: *\nDisallow: /private\n")))
	h.must(h.Store.PutRefused(t.Context(), &model.Segment{Run: h.Run.ID, ID: "1"}, []model.RefusedLink{
		{Link: model.Link{URL: site + "/deep", Via: site + "/", Depth: 51}, Rule: "max_depth"},
	}))
	for url, rule := range map[string]string{
		"https://example.com/":   "scope",
		site + "/private/draft":  "exclude",
		site + "/private/denied": model.RuleDenied,
		site + "/private/a.zip":  "robots.txt",
		site + "/a.zip":          "extension",
		site + "/deep":           "max_depth",
	} {
		if e := h.why(url); e.Outcome != Refused || e.Rule != rule || !strings.HasPrefix(e.Reason, rule+": ") {
			t.Errorf("%s: got %+v, want rule %s", url, e, rule)
		}
	}
	if e := h.why(site + "/deep"); !slices.Equal(e.Chain, []string{site + "/", site + "/deep"}) {
		t.Errorf("a refused link has the chain %v", e.Chain)
	}
	h.see(site+"/expired", model.Seen{Last: model.Result{Outcome: model.OK}, Expires: h.Now.Add(-time.Hour)})
	for _, url := range []string{site + "/unlinked", site + "/expired"} {
		if e := h.why(url); e.Outcome != Unseen || e.Chain == nil || len(e.Chain) > 0 {
			t.Errorf("got %+v", e)
		}
	}
}

func TestWhyAgreesWithExportOnDuplicates(t *testing.T) {
	h := newSite(t)
	original, duplicate := page(site+"/a", model.Content{Text: "one"}), page(site+"/copy", model.Content{Text: "one"})
	duplicate.Content = nil
	h.put(original, duplicate)
	h.see(original.URL, model.Seen{Last: original.Result})
	h.see(duplicate.URL, model.Seen{Last: duplicate.Result})
	h.commit(func(tx *store.Tx) {
		tx.PutOriginal("a", &model.Original{Digest: original.Digest, Shared: true}, time.Hour)
	})
	rows := h.export(Selection{All: true})
	for url, want := range map[string]string{original.URL: "", duplicate.URL: original.URL} {
		if e := h.why(url); e.DuplicateOf != want || rows[url].DuplicateOf != want || e.Outcome != rows[url].Outcome {
			t.Errorf("why says %+v, and export %+v", e, rows[url])
		}
	}
}

func TestPendingRowsSayWhyTheyWait(t *testing.T) {
	for want, edit := range map[string]func(*model.Run, *frontier.Host, *model.Seen){
		"not fetched yet":     func(*model.Run, *frontier.Host, *model.Seen) {},
		"status 503":          func(_ *model.Run, _ *frontier.Host, s *model.Seen) { s.Trouble = "status 503" },
		"max_pages_per_host:": func(r *model.Run, h *frontier.Host, _ *model.Seen) { h.WorkFor(r.ID).Pages = 100_000 },
		"max_pages:":          func(r *model.Run, _ *frontier.Host, _ *model.Seen) { r.Ending = model.Full },
		"paused:":             func(r *model.Run, _ *frontier.Host, _ *model.Seen) { r.Ending = model.Paused },
		"earlier settings":    func(r *model.Run, _ *frontier.Host, _ *model.Seen) { r.Ending = model.NewSettings },
		"failed: timeout":     func(_ *model.Run, h *frontier.Host, _ *model.Seen) { h.Politeness.Trouble = "timeout" },
		"Crawl-delay":         func(_ *model.Run, h *frontier.Host, _ *model.Seen) { h.Politeness.Imposed = true },
	} {
		h, host, seen := newSite(t), &frontier.Host{Name: "example.org"}, model.Seen{Waiting: true}
		edit(h.Run, host, &seen)
		h.commit(func(tx *store.Tx) { tx.PutRun(h.Run); tx.PutHost(host) })
		h.see(site+"/waits", seen)
		// A URL that waits for a recrawl keeps its row.
		h.see(site+"/fetched", seen)
		h.put(page(site+"/fetched", model.Content{Text: "one"}))

		rows := h.export(Selection{All: true})
		row := rows[site+"/waits"]
		if row.Outcome != model.Pending || !strings.Contains(row.Reason, want) || row.Reason != h.why(row.URL).Reason {
			t.Errorf("got %+v, want the reason %q", row, want)
		}
		if rows[site+"/fetched"].Outcome != model.OK || len(h.export(Selection{})) != 1 {
			t.Errorf("got %+v", rows)
		}
	}
}

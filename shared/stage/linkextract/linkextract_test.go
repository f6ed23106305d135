package linkextract_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/admit"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	st "github.com/weftcrawl/weft/shared/stage/stagetest"
	"github.com/weftcrawl/weft/shared/store"
)

// waiting returns the paths in the batches of a ticket's host, sorted.
func waiting(t *testing.T, c *st.Crawl, id model.RunID, ticket model.Message) (paths []string) {
	for lane := range frontier.RetryLane {
		for _, batch := range st.Must(c.Store.Batches(t.Context(), id, ticket.Host, lane, 100, 100)) {
			for _, entry := range batch.Entries {
				paths = append(paths, strings.TrimPrefix(entry.URL, c.URL))
			}
		}
	}
	slices.Sort(paths)
	return paths
}

func TestSeedsAreClaimedOnceAndWakeTheirHost(t *testing.T) {
	c, ctx := st.New(t, nil), t.Context()
	id := c.Open(model.Crawl, "/a", "/b", "/a")
	m := c.Until(model.LinkExtract)
	st.Check(c.LinkExtract.Handle(ctx, m))
	if got := waiting(t, c, id, c.Until(model.Fetch)); !slices.Equal(got, []string{"/a", "/b"}) {
		t.Errorf("the batches hold %v", got)
	}
	seen, counts := c.Seen("/a"), st.Must(c.Store.Ledger(ctx, id)).Counts()
	if !seen.Seed || !seen.Waiting || counts.Claimed != 2 || st.Must(c.Store.HasSegments(ctx, id)) {
		t.Errorf("the segment is still open, or the record is %+v and the counts are %+v", seen, counts)
	}
	c.ChangesNothing(func() { st.Check(c.LinkExtract.Handle(ctx, m)) })
}

func TestLinksAreClaimedOrRefusedWithTheirRule(t *testing.T) {
	c, ctx := st.New(t, map[string]string{
		"/docs/": `<a href="new">new</a> <a href="/docs/">known</a> <a href="/shop">out of scope</a>`,
	}), t.Context()
	id := c.Open(model.Crawl, "/docs/")
	c.Deliver(c.Until(model.Dedup))
	m := c.Until(model.LinkExtract)
	st.Check(c.LinkExtract.Handle(ctx, m))

	if got := waiting(t, c, id, c.Until(model.Fetch)); !slices.Equal(got, []string{"/docs/new"}) {
		t.Errorf("the batches hold %v", got)
	}
	if seen := c.Seen("/docs/new"); seen.Via != c.URL+"/docs/" || seen.Depth != 1 || c.Seen("/shop").Exists() {
		t.Errorf("the refused URL has a record, or the new one is %+v", seen)
	}
	refused, _, err := c.Store.Refused(ctx, "test", "")
	if err != nil || len(refused) != 1 || refused[0].URL != c.URL+"/shop" || refused[0].Rule != admit.Scope {
		t.Errorf("the refused links are %+v: %v", refused, err)
	}
	if staged := st.Must(c.Bucket.List(ctx, store.StagedPrefix, "", 10)); len(staged) > 0 {
		t.Errorf("%v are still staged", staged)
	}
	c.ChangesNothing(func() { st.Check(c.LinkExtract.Handle(ctx, m)) })
}

func TestWiderSettingsClaimARefusedLinkWithoutItsPage(t *testing.T) {
	c := st.New(t, map[string]string{"/": `<a href="/deep">deep</a>`, "/deep": "<p>Deep</p>"})
	c.Settings.MaxDepth = 0
	if run := c.Finish(c.Open(model.Crawl, "/")); run.Counts.Refused[admit.MaxDepth] != 1 {
		t.Fatalf("the first run's counts are %+v", run.Counts)
	}
	c.Settings.MaxDepth = 1
	run := c.Finish(c.Open(model.Crawl, "/"))
	if run.Counts.Pages != 1 || c.Seen("/deep").Last.Outcome != model.OK || run.SourceStats.Pages != 2 {
		t.Errorf("the second run's counts are %+v, and the source's %+v", run.Counts, run.SourceStats)
	}
}

func TestARecrawlClaimsOnlySeedsAndStaleURLs(t *testing.T) {
	c := st.New(t, map[string]string{"/": `<a href="/a">a</a>`, "/a": "<p>A</p>"})
	c.Finish(c.Open(model.Crawl, "/"))
	early := c.Finish(c.Open(model.Recrawl, "/")).Counts.Claimed
	c.Ahead = 2 * c.Settings.MaxAge
	id := c.Open(model.Recrawl, "/")
	c.Deliver(c.Until(model.LinkExtract)) // the seeds
	c.Deliver(c.Sent[len(c.Sent)-1])      // the due lists
	if late := waiting(t, c, id, c.Until(model.Fetch)); early != 1 || !slices.Equal(late, []string{"/", "/a"}) {
		t.Errorf("an early recrawl claimed %d URLs, and a late one %v", early, late)
	}
}

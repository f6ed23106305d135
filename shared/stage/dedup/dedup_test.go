package dedup_test

import (
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	st "github.com/weftcrawl/weft/shared/stage/stagetest"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/warc"
)

const article = "<p>A loom holds the warp under tension.</p>"

func allRows(t *testing.T, c *st.Crawl) (rows []model.Row) {
	for _, key := range st.Must(c.Store.RowFiles(t.Context(), "test")) {
		rows = append(rows, st.Must(c.Store.Rows(t.Context(), key))...)
	}
	return rows
}

func TestABodyIsStoredOnceAndEachURLGetsItsOutcome(t *testing.T) {
	c, ctx := st.New(t, map[string]string{"/a": article, "/b": article}), t.Context()
	c.Open(model.Crawl, "/a", "/b", "/missing")
	m := c.Until(model.Dedup)
	st.Check(c.Dedup.Handle(ctx, m))

	rows := allRows(t, c)
	if len(rows) != 3 || !rows[0].Stored || rows[0].Content == nil || rows[1].Stored || rows[1].Content != nil {
		t.Fatalf("the rows are %+v", rows)
	}
	if body := st.Must(warc.Decode(st.Must(c.Store.Record(ctx, rows[0].WARC)))).Body; string(body) != article {
		t.Errorf("the WARC holds %q", body)
	}
	for path, want := range map[string]model.Outcome{"/a": model.OK, "/b": model.OK, "/missing": model.Missing} {
		if seen := c.Seen(path); seen.Last.Outcome != want || seen.Waiting || !seen.FreshUntil.After(time.Now()) {
			t.Errorf("the record of %s is %+v", path, seen)
		}
	}
	counts := st.Must(c.Store.Segment(ctx, m.Run, c.Until(model.LinkExtract).Segment)).Counts
	if !maps.Equal(counts.Outcomes, map[model.Outcome]int{model.OK: 1, model.Duplicate: 1, model.Missing: 1}) {
		t.Errorf("the outcomes are %v", counts.Outcomes)
	}
	c.ChangesNothing(func() { st.Check(c.Dedup.Handle(ctx, m)) })
}

func TestAStepThatDiedBeforeItsCommitCountsOnce(t *testing.T) {
	c, ctx := st.New(t, map[string]string{"/": article}), t.Context()
	id := c.Open(model.Crawl, "/")
	m := c.Until(model.Dedup)
	before := st.Must(c.Store.Segment(ctx, id, m.Segment))
	st.Check(c.Dedup.Handle(ctx, m))
	version := c.Seen("/").Version

	// Undo the step's last write and its message, and leave all that came before.
	var tx store.Tx
	before.Version, c.Sent = st.Must(c.Store.Segment(ctx, id, m.Segment)).Version, nil
	tx.PutSegment(before)
	st.Check(c.Store.Commit(ctx, &tx))

	st.Check(c.Dedup.Handle(ctx, m))
	counts, rows := c.Finish(id).Counts, allRows(t, c)
	if counts.New != 1 || counts.Outcomes[model.OK] != 1 || len(rows) != 1 || c.Seen("/").Version != version {
		t.Errorf("there are %d rows, the counts are %+v, and the URL's record is %+v", len(rows), counts, c.Seen("/"))
	}
}

func TestA304ConfirmsTheStoredPage(t *testing.T) {
	c := st.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"1"`)
		http.ServeContent(w, r, "page.html", time.Time{}, strings.NewReader(article))
	})
	c.Finish(c.Open(model.Crawl, "/"))
	counts, rows := c.Finish(c.Open(model.RecrawlAll, "/")).Counts, allRows(t, c)
	if len(rows) != 2 || rows[1].Digest != rows[0].Digest || rows[1].Status != http.StatusOK || rows[1].WARC.Length > 0 {
		t.Errorf("the rows are %+v", rows)
	}
	if counts.Changed+counts.New != 0 || counts.Outcomes[model.OK] != 1 {
		t.Errorf("the counts are %+v", counts)
	}
}

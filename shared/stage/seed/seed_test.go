package seed_test

import (
	"errors"
	"slices"
	"strconv"
	"testing"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage/seed"
	st "github.com/weftcrawl/weft/shared/stage/stagetest"
)

func TestOpenStagesTheSeedsInPartsAndTellsLinkextract(t *testing.T) {
	c, ctx := st.New(t, nil), t.Context()
	paths := make([]string, 2001)
	for i := range paths {
		paths[i] = "/" + strconv.Itoa(i)
	}
	id := c.Open(model.Crawl, paths...)
	if run := st.Must(c.Store.Run(ctx, id)); id.Number != 1 || !run.Open() || len(c.Sent) != 1 {
		t.Fatalf("%s is open: %v; sent %v", id, run.Open(), c.Sent)
	}
	segment := st.Must(c.Store.Segment(ctx, id, c.Until(model.LinkExtract).Segment))
	if segment.Kind != model.Seeds || segment.Parts != 2 {
		t.Fatalf("the segment is %+v", segment)
	}
	first, second := st.Must(c.Store.StagedSeeds(ctx, segment, 0)), st.Must(c.Store.StagedSeeds(ctx, segment, 1))
	if len(first) != 2000 || !slices.Equal(second, []string{c.URL + "/2000"}) {
		t.Errorf("the parts have %d seeds, and %v", len(first), second)
	}
}

func TestAnOpenRunReadsEachInputOnce(t *testing.T) {
	c := st.New(t, nil)
	id := c.Open(model.Crawl, "/a")
	if again := c.Open(model.Crawl, "/a"); again != id || len(c.Sent) != 1 {
		t.Errorf("the same seeds gave %s, and the messages are %v", again, c.Sent)
	}
	if joined := c.Open(model.Crawl, "/b"); joined != id || len(c.Sent) != 2 {
		t.Errorf("new seeds gave %s, and the messages are %v", joined, c.Sent)
	}
}

func TestAnotherScopeEndsTheOpenRunFirst(t *testing.T) {
	c := st.New(t, nil)
	first := c.Open(model.Crawl, "/")
	c.Settings.MaxDepth = 1
	id, err := c.Seed.Open(t.Context(), c.Request(model.Crawl, "/"))
	if id != first || !errors.Is(err, seed.ErrRunEnding) {
		t.Fatalf("Open gave %s: %v", id, err)
	}
	if run := c.Finish(first); run.Ending != model.NewSettings || c.Open(model.Crawl, "/").Number != 2 {
		t.Errorf("the first run ended as %q, or no second run followed", run.Ending)
	}
}

func TestNoSeedsOpenNoRun(t *testing.T) {
	c := st.New(t, nil)
	_, err := c.Seed.Open(t.Context(), c.Request(model.Crawl))
	if runs := st.Must(c.Store.Source(t.Context(), "test")).Runs; !errors.Is(err, seed.ErrNoSeeds) || runs != 0 {
		t.Errorf("the source has %d runs: %v", runs, err)
	}
}

func TestAnUploadIsReadOnce(t *testing.T) {
	for key, wantRuns := range map[string]int{"seeds/test.txt": 1, "seeds/test.doc": 0} {
		c, ctx := st.New(t, nil), t.Context()
		st.Check(c.Bucket.Put(ctx, key, []byte(c.URL+"/\n")))
		upload := func() {
			st.Check(c.Seed.OpenUpload(ctx, key, func(string) (config.Settings, error) { return c.Settings, nil }))
		}
		upload()
		runs, file := st.Must(c.Store.Source(ctx, "test")).Runs, st.Must(c.Store.SeedsFiles(ctx, key))[0]
		if runs != wantRuns || len(c.Sent) != wantRuns || (file.Problem == "") != (wantRuns == 1) {
			t.Errorf("%s gave %d runs, the messages %v and the problem %q", key, runs, c.Sent, file.Problem)
		}
		c.ChangesNothing(upload)
	}
}

func TestAScheduleLeavesAnOpenRunAlone(t *testing.T) {
	c := st.New(t, nil)
	c.Open(model.Crawl, "/")
	c.ChangesNothing(func() { st.Check(c.Seed.OpenScheduled(t.Context(), "test", c.Settings)) })
}

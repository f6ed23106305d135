package sweep_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	st "github.com/weftcrawl/weft/shared/stage/stagetest"
)

var site = map[string]string{"/": "<p>A loom holds the warp under tension.</p>"}

func TestALostMessageIsSentAgainOnceItIsOverdue(t *testing.T) {
	for _, to := range []model.Stage{model.LinkExtract, model.Fetch, model.Parse, model.Dedup} {
		c := st.New(t, site)
		sweep := func() { st.Check(c.Sweep.Sweep(t.Context())) }
		id := c.Open(model.Crawl, "/")
		lost := c.Until(to)
		c.ChangesNothing(sweep)
		c.Ahead = 2 * c.Env.Tuning.Resend
		sweep()
		if len(c.Sent) != 1 || c.Sent[0].Stage != to || c.Sent[0].Host != lost.Host || c.Sent[0].Segment != lost.Segment {
			t.Fatalf("%+v was lost, and the sweep sent %+v", lost, c.Sent)
		}
		c.ChangesNothing(sweep)
		if counts := c.Finish(id).Counts; counts.Outcomes[model.OK] != 1 {
			t.Errorf("after a message to %s was lost, the counts are %+v", to, counts)
		}
	}
}

func TestResumeEndsTheLeaseOfADeadVisit(t *testing.T) {
	c, ctx := st.New(t, site), t.Context()
	id := c.Open(model.Crawl, "/")
	late := st.Must(c.Fetch.Begin(ctx, []model.Message{c.Until(model.Fetch)}))
	st.Check(c.Sweep.Resume(ctx))
	if ledger := st.Must(c.Store.Ledger(ctx, id)); ledger.Visits() != 0 || ledger.Shards[0].Reserved != 0 {
		t.Errorf("the shard is %+v", ledger.Shards[0])
	}
	// A visit that outlasts its lease counts for nothing, and the new ticket fetches its URL.
	st.Check(late())
	if counts := c.Finish(id).Counts; counts.Pages != 1 || counts.Outcomes[model.OK] != 1 {
		t.Errorf("the counts are %+v", counts)
	}
}

func TestTheSweepEndsARunAndNotifiesOnce(t *testing.T) {
	notices := make(chan string, 10)
	c := st.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			notices <- string(st.Must(io.ReadAll(r.Body)))
		} else {
			http.NotFound(w, r)
		}
	})
	c.Settings.Credentials.Notify = c.URL + "/hook"
	id := c.Open(model.Crawl, "/")
	sweep := func() { st.Check(c.Sweep.Sweep(t.Context())) }
	for range 2 {
		c.Until("")
		sweep()
	}
	run := st.Must(c.Store.Run(t.Context(), id))
	if run.Ending != model.Complete || !run.Swept || len(notices) != 1 {
		t.Fatalf("there are %d notices, and the run is %+v", len(notices), run)
	}
	c.ChangesNothing(sweep)
	if notice := <-notices; !strings.Contains(notice, `"events":["empty"]`) || len(notices) > 0 {
		t.Errorf("the notice is %s, and %d more followed", notice, len(notices))
	}
}

func TestAnUnreadUploadGoesToSeed(t *testing.T) {
	c := st.New(t, site)
	st.Check(c.Bucket.Put(t.Context(), "seeds/test.txt", []byte(c.URL)))
	st.Check(c.Sweep.Sweep(t.Context()))
	if !slices.Equal(c.Sent, []model.Message{{Stage: model.Seed, File: "seeds/test.txt"}}) {
		t.Errorf("the sweep sent %+v", c.Sent)
	}
}

func TestReviewFindsASourceThatMissedItsSchedule(t *testing.T) {
	c := st.New(t, site)
	c.Settings.Schedule = "rate(1 day)"
	c.Finish(c.Open(model.Crawl, "/"))
	settings := func(string) (config.Settings, error) { return c.Settings, nil }
	now := st.Must(c.Sweep.Review(t.Context(), settings))[0]
	c.Ahead = 2 * c.Settings.MaxAge
	later := st.Must(c.Sweep.Review(t.Context(), settings))[0]
	if now.Silent || now.Stale != 0 || !later.Silent || later.Stale != 1 {
		t.Errorf("the health is %+v, and later %+v", now, later)
	}
}

package main

import (
	"io"
	"math"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/query"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

func TestCostOfALaptopRunIsEstimated(t *testing.T) {
	p := newProject(t)
	p.page("@a/", "home", "/one")
	p.page("@a/one", "one")
	p.weft(0, "crawl @a/ --delay 0")
	out, _ := p.weft(0, "cost")
	wantText(t, out, "Run 1 of source default: 2 pages on 1 host", "an estimate, not metered", "An idle stack",
		"with the free tier", "No real bill was seen")
	_, problem := p.weft(exitUsage, "cost --run 2")
	wantText(t, problem, "has no run 2")
}

func TestCostOfAMeteredRun(t *testing.T) {
	folder, err := local.Open(t.TempDir(), local.Options{Create: true})
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	s, id := store.New(folder.Tables, folder.Bucket), model.RunID{Source: "news", Number: 1}
	var tx store.Tx
	tx.PutRun(&model.Run{ID: id, Shards: 1})
	tx.PutShard(id, &model.Shard{Counts: model.Counts{Pages: 9, Usage: cost.Usage{Writes: 8e6, Puts: 1e6, BucketBytes: 100 << 30}}})
	if err := s.Commit(t.Context(), &tx); err != nil {
		t.Fatal(err)
	}
	c, err := query.RunCosts(t.Context(), s, id)
	if err != nil || !c.Metered || !c.Open || math.Abs(c.Crawl.Dollars-10) > 1e-9 || math.Abs(c.Storage.Dollars-2.3) > 1e-9 {
		t.Errorf("got %+v, %v; want $10 so far, metered, and $2.30 a month", c, err)
	}
}

func TestCostWithNoData(t *testing.T) {
	c := decodeLines[query.Costs](t, weftOutput(t, "cost", "--pages", "1000000", "--hosts", "5000", "--json"))[0]
	if c.Metered || c.Crawl.Dollars < 2.8 || c.Crawl.Dollars > 4 {
		t.Errorf("a million pages on deep hosts: %+v", c)
	}
	for _, flags := range []string{"--pages 0", "--pages 5 --hosts 6", "--pages 5 --delay -1s", "--hosts 3", "--pages 5 --run 1"} {
		wantEqual(t, flags, run(t.Context(), strings.Fields("cost "+flags), io.Discard, io.Discard), exitUsage)
	}
}

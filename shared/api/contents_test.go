package api

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
)

func TestABatchHasTheSameDocumentsInAnyOrderOfResults(t *testing.T) {
	const site = "https://a.example/"
	stored := func(path, to string, hops int) (r query.Result) {
		r.URL, r.Outcome, r.Stored.Hops = site+path, model.OK, hops
		if to != "" {
			r.Outcome, r.RedirectTo = model.Redirect, site+to
		}
		return r
	}
	// The batch has d too, but the redirect of c has led to it first.
	results := []query.Result{stored("a", "b", 0), stored("b", "d", 1), stored("c", "d", 0), stored("d", "", 1)}
	request, _ := json.Marshal(view{Asked: []string{shortHash(site + "d")}})
	for seed := range uint64(30) {
		rand.New(rand.NewPCG(seed, 1)).Shuffle(len(results), func(i, j int) { results[i], results[j] = results[j], results[i] })
		c, err := newContents(jobs.Job{Kind: jobs.Batch, Request: request})
		for _, r := range results {
			c.add(r)
		}
		got := model.Map(c.documents, func(e entry) string { return strings.ReplaceAll(e.source+">"+e.URL, site, "") })
		slices.Sort(got)
		if want := []string{"a>d", "c>d", "d>d"}; err != nil || !slices.Equal(got, want) {
			t.Errorf("seed %d: got %q and %v", seed, got, err)
		}
	}
}

func TestTheViewOfTheLargestBatchFitsInItsJob(t *testing.T) {
	list := make([]string, maxURLs)
	for i := range list {
		list[i] = fmt.Sprintf(`"a.example/%d?&&&&&&&&"`, i)
	}
	hook := `"webhook": {"url": "b.example", "metadata": "` + strings.Repeat("&", maxWebhook-100) + `"}`
	r, err := parseAt(inBatch, hook+`, "urls": [`+strings.Join(list, ",")+`]`, config.Default())
	if err != nil {
		t.Fatal(err)
	}
	r.Asked = model.Map(r.urls, shortHash)
	if stored, _ := json.Marshal(r.view); len(stored) > jobs.MaxRequest {
		t.Errorf("it has %d bytes", len(stored))
	}
}

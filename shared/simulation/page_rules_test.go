package simulation

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
)

const listAndDetailRules = `
defaults:
  keep: false
  types: [html, json]
  content: {each: '$[*]', key: url, fields: {url: $.link, title: $.title, town: $.town}}
  pages: [{match: /job/, keep: true, content: {each: html, key: url, fields: {url: $url, title: p}}}]
`

// jobsWeb has two JSON lists with relative links, which disagree on a town, and the pages that they lead to.
func jobsWeb() *web {
	w := newWeb()
	for list, town := range map[string]string{"/list/a": "Saltby", "/list/b": "Ness"} {
		w.pages[ownSite+list] = page{mime: "application/json", text: `[{"link": "../job/1", "title": "A job", "town": "` + town + `"}]`}
	}
	w.pages[ownSite+"/job/1"], w.pages[ownSite+"/job/2"] = page{text: "Cook"}, page{text: "Pilot"}
	w.seeds = []string{ownSite + "/list/b", ownSite + "/job/1", ownSite + "/list/a", ownSite + "/job/2"}
	return w
}

func TestRecordsAreJoinedAlikeUnderFaults(t *testing.T) {
	t.Parallel()
	file, err := config.Parse("weft.yaml", []byte(listAndDetailRules))
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(sized(3, 30)) {
		onBothBackends(t, seed, faults{atRandom: 0.03, lose: 0.1, repeat: 0.2, skew: time.Second}, jobsWeb, func(w *world) {
			w.settings, err = file.Settings(source, w.settings, nil)
			w.expect(err)
			w.crawl()
			got := map[string]string{}
			w.expect(w.reader().Records(w.t.Context(), query.Selection{}, func(r query.Record) error {
				got[r.Key] += fmt.Sprint(r.Fields["title"], " in ", r.Fields["town"])
				return nil
			}))
			want := map[string]string{ownSite + "/job/1": "Cook in Saltby", ownSite + "/job/2": "Pilot in <nil>"}
			if diff := cmp.Diff(want, got); diff != "" {
				w.fatalf("the records differ (-want +got):\n%s", diff)
			}
			if rows := w.export(); rows[ownSite+"/list/a"] != model.Skipped || rows[ownSite+"/job/1"] != model.OK {
				w.fatalf("the rows are %v", rows)
			}
		})
	}
}

package dashboard

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/status"
)

func TestPlotsMeasureRunsAndSkipIdleOnes(t *testing.T) {
	ended := time.Unix(1e9, 0)
	idle := status.Run{Number: 8, Ended: ended, Seconds: 1, Stale: 0.25, Audit: model.Audit{Rows: 70}}
	busy := status.Run{Number: 7, Ended: ended, Seconds: 120, Audit: model.Audit{Rows: 60}, Counts: model.Counts{
		Pages: 96, Requests: 100, Latency: 15 * time.Second, New: 30, Changed: 5, Retrying: 2,
		Outcomes: map[model.Outcome]int{
			model.OK: 60, model.Duplicate: 20, model.Gone: 9, model.Failed: 3, model.Blocked: 4, model.Disallowed: 2,
		},
	}}
	all := plots([]status.Run{idle, busy})
	got := map[string]string{}
	for _, p := range all {
		for _, l := range p.Lines {
			got[l.Name] = l.Latest
		}
	}
	want := map[string]string{
		"rows": "70", "pages": "48", "success": "80%", "errors": "9%", "mean": "150 ms", "duplicates": "25%",
		"changed": "10%", "410": "9%", "blocked or disallowed": "6%", "stale": "25%",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	// The scale ends at 80.
	if diff := cmp.Diff([]point{{plotLeft, 35, "run 7, rows: 60"}, {plotRight, 23, "run 8, rows: 70"}},
		all[0].Lines[0].Points); diff != "" {
		t.Error(diff)
	}
}

func TestNumber(t *testing.T) {
	for v, want := range map[float64]string{
		0: "0", 0.00312: "0.0031", 0.5: "0.5", 10: "10", 33.33: "33.3", 99.99: "100", 12345.6: "12,346",
	} {
		if got := number(v); got != want {
			t.Errorf("number(%v) = %s, want %s", v, got, want)
		}
	}
}

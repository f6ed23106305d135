package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/fresh"
)

func TestReplayMeasures(t *testing.T) {
	tenDays := func(_ *fresh.History, at time.Time, _ fresh.Result, _ fresh.Page, _ fresh.HostStats) (time.Time,
		fresh.HostStats) {
		return at.Add(240 * time.Hour), fresh.HostStats{}
	}
	// Stale from day 4 to 10 and from 24 to 25; the fetch on day 30 is not charged.
	got := replay(trace{{{last: 25 * day, changes: []float64{4 * day, 7 * day, 24 * day}}}}, tenDays)
	if want := (outcome{fetches: 2, fresh: 0.72, found: 0.5, notice: 5}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRun(t *testing.T) {
	const header = "id,first_seen,last_observed,changes\r\n"
	for text, want := range map[string]string{
		"\ufeff" + header + "a/x,0,9000000,70000 50000\r\nhttps://a/y,5,9000000,\r\n": `^2 pages, 2 changes, budget 30 fetches\n(.*\n){4}needs \d+%\n$`,
		"":                               "reading the header",
		"id,changes\n":                   `no column "first_seen"`,
		header:                           "nothing to measure",
		header + "a,1,2\n":               "line 2",
		header + "a,1,NaN,\n":            `line 2: "NaN" is not a Unix time`,
		header + "a,1,1700000000000,\n":  "in seconds",
		header + "a,1,9,\nb,10,20,5 9\n": "line 3: .* in order of time",
	} {
		path := filepath.Join(t.TempDir(), "trace.csv")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		if err := run(&out, path, 7); err != nil {
			out.WriteString(err.Error())
		}
		if !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("%q gave %q, want a match of %q", text, out.String(), want)
		}
	}
}

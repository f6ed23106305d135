package fresh

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

const day = 24 * time.Hour

var (
	start    = time.Date(2026, 3, 3, 9, 0, 0, 0, time.UTC) // a Tuesday
	defaults = Policy{MinAge: time.Hour, MaxAge: 90 * day}
	ordinary = Page{Type: "html", Jitter: 0.5}
)

// A follower fetches one URL whenever it is due.
type follower struct {
	History
	policy Policy
	page   Page
	host   *HostStats
	due    time.Time
}

func follow(host *HostStats) *follower {
	return &follower{policy: defaults, page: ordinary, host: host, due: start}
}

// see takes the results in turn, and returns the last wait.
func (f *follower) see(results ...Result) (wait time.Duration) {
	for _, r := range results {
		until, evidence := f.policy.Observe(&f.History, f.due, r, f.page, *f.host)
		f.host.Add(evidence)
		wait, f.due = until.Sub(f.due), until
	}
	return wait
}

func (f *follower) repeat(n int, r Result) (wait time.Duration) {
	for range n {
		wait = f.see(r)
	}
	return wait
}

func TestAnyHistoryKeepsTheBounds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	span := func() time.Duration { return time.Duration(math.Pow(10, 9+8*r.Float64())) } // 1 s to 3 years
	odd := []float64{0, 1, -50, 50, math.NaN(), math.Inf(1), 0.3, 0.7}
	types := []string{"html", "sitemap", "pdf", "video", ""}
	for range 500 {
		a, b := span(), span()
		p := Policy{MinAge: min(a, b), MaxAge: max(a, b)}
		var h History
		var host HostStats
		at, dead := start, false
		for range 60 {
			result, before := Result(r.IntN(5)), h
			page := Page{odd[r.IntN(len(odd))], types[r.IntN(len(types))], odd[r.IntN(len(odd))]}
			until, evidence := p.Observe(&h, at, result, page, host)
			host.Add(evidence)
			if wait := until.Sub(at); wait <= 0 || wait > p.MaxAge || wait < p.MinAge && !h.Recheck() {
				t.Fatalf("%+v waits %v after %+v", p, wait, h)
			}
			if result != Failed {
				dead = result == Missing || result == Gone
			} else if evidence != (HostStats{}) || h.Changes != before.Changes || h.Last != before.Last {
				t.Fatalf("a failure took %+v to %+v, with evidence %+v", before, h, evidence)
			}
			if h.Dead() != dead || h.Recheck() && !h.lastWas(Gone) || !(h.Rate() >= 0) {
				t.Fatalf("inconsistent after result %d: %+v", result, h)
			}
			var back History
			text, err := json.Marshal(h)
			if err != nil || len(text) >= 150 || json.Unmarshal(text, &back) != nil || back != h {
				t.Fatalf("%+v is stored as %s (%v)", h, text, err)
			}
			if _, err := json.Marshal(host); err != nil {
				t.Fatalf("%+v: %v", host, err)
			}
			at = []time.Time{until, at, at.Add(-time.Second), at.Add(span())}[r.IntN(4)]
		}
	}
}

func TestStoredForm(t *testing.T) {
	for want, value := range map[string]any{
		`{}`: History{},
		`{"a":"scg","f":1,"l":2,"c":[3,2,1],"d":2,"p":2,"x":1}`:                                History{"scg", 1, 2, [3]float32{3, 2, 1}, 2, fullProbe, 1},
		`{"at":1,"changes":2,"days":3,"found":4,"young":5,"missed":8,"returned":6,"lasted":7}`: HostStats{1, 2, 3, 4, 5, 8, 6, 7},
	} {
		if got, err := json.Marshal(value); string(got) != want {
			t.Errorf("got %s (%v), want %s", got, err, want)
		}
	}
}

func TestWaitFollowsChanges(t *testing.T) {
	f := follow(&HostStats{})
	first := f.see(Same)
	quiet := f.repeat(40, Same)
	if f.Rate() != 0 {
		t.Errorf("rate %v with no change seen", f.Rate())
	}
	burst := f.repeat(5, Changed)
	after := f.repeat(20, Same)
	if quiet < 2*first || burst > quiet/3 || after < 2*burst {
		t.Errorf("waits: first %v, quiet %v, in a burst %v, after it %v", first, quiet, burst, after)
	}
	if busy := f.repeat(2000, Changed); busy*11/10 > day || f.Rate() < 1 {
		t.Errorf("a page that always changes waits %v at rate %v, so a daily schedule would skip it", busy, f.Rate())
	}
}

func TestFirstWait(t *testing.T) {
	for name, c := range map[string]struct {
		page Page
		host HostStats
		days float64
	}{
		"ordinary":  {ordinary, HostStats{}, 0.5 * math.Sqrt(30)},
		"busy host": {ordinary, HostStats{Changes: 99, Days: 870}, 1.5},
		"important": {Page{Importance: 4, Jitter: 0.5}, HostStats{}, 0.25 * math.Sqrt(30)},
		"sitemap":   {Page{Type: "sitemap", Jitter: 1}, HostStats{}, 0.25 * math.Sqrt(30) * 1.1},
		"pdf":       {Page{Type: "pdf", Jitter: 0.5}, HostStats{Changes: 9, Days: 970}, 10},
	} {
		f := follow(&c.host)
		f.page = c.page
		if got := f.see(Same).Hours() / 24; math.Abs(got/c.days-1) > 0.01 {
			t.Errorf("%s: waits %.2f days, want %.2f", name, got, c.days)
		}
	}
}

func TestWeekendFetchesComeOnSaturday(t *testing.T) {
	shorter := 0.0
	for wait := 0.0; wait < 30; wait += 0.01 {
		got := beforeWeekend(start, wait)
		due := start.Add(time.Duration(got * float64(day)))
		if got < shorter || got > wait || got < wait-1.5 || due.Weekday() == time.Sunday {
			t.Fatalf("a wait of %.2f days became %.2f, due %v", wait, got, due)
		}
		shorter = got
	}
}

func TestFailuresBackOff(t *testing.T) {
	f := follow(&HostStats{})
	f.see(Same)
	for _, want := range []float64{1, 2, 4, 8} {
		if got := f.see(Failed).Round(time.Second); got.Hours() != want {
			t.Errorf("waits %v, want %v hours", got, want)
		}
	}
	if got := f.repeat(300, Failed); got != defaults.MaxAge {
		t.Errorf("waits %v after 300 failures", got)
	}
	if got := f.see(Same, Failed).Round(time.Second); got != time.Hour {
		t.Errorf("waits %v after a success and a failure", got)
	}
}

func TestHostStatsDecayInAnyOrder(t *testing.T) {
	old := HostStats{start.Unix(), 2, 4, 6, 8, 10, 12, 14}
	recent := HostStats{start.Add(90 * day).Unix(), 1, 1, 1, 1, 1, 1, 1}
	for _, order := range [][]HostStats{{old, {}, recent}, {recent, old}} {
		var got HostStats
		for _, delta := range order {
			got.Add(delta)
		}
		if want := (HostStats{recent.At, 2, 3, 4, 5, 6, 7, 8}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

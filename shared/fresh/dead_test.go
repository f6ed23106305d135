package fresh

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestRechecksOfA410(t *testing.T) {
	f := follow(&HostStats{})
	f.repeat(10, Same)
	for _, minutes := range []float64{15, 45, 135, 405, 1215} {
		if got := f.see(Gone).Round(time.Minute); got.Minutes() != minutes || !f.Recheck() {
			t.Errorf("waits %v with recheck %v, want %v minutes", got, f.Recheck(), minutes)
		}
	}
	if got := f.see(Gone); got != 7*day || f.Recheck() {
		t.Errorf("a lasting 410 waits %v with recheck %v", got, f.Recheck())
	}
	if got := f.repeat(4, Gone); got != defaults.MaxAge {
		t.Errorf("waits %v in the end", got)
	}
	if f.see(Changed); f.Dead() || f.Rate() != 0 || f.host.Returned != 1 {
		t.Errorf("after coming back: %+v on %+v", f.History, *f.host)
	}
	if got := f.see(Missing); got != day || f.Recheck() || !f.Dead() {
		t.Errorf("a 404 waits %v: %+v", got, f.History)
	}
}

func TestEveryProbeEnds(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		f := follow(&HostStats{})
		f.policy = Policy{MaxAge: time.Duration(math.Pow(10, 9+7*r.Float64()))}
		fetches := 0
		for f.see(Same, Gone); f.Recheck(); fetches++ {
			if fetches == 12 {
				t.Fatalf("still probing under %+v: %+v", f.policy, f.History)
			}
			f.page.Jitter = r.Float64()
			f.see([]Result{Gone, Failed}[r.IntN(2)])
		}
		if fetches == 0 {
			t.Fatalf("no probe under %+v", f.policy)
		}
	}
}

// storm kills 200 pages of an age at once. Every other one is back after outage,
// unless that is 0. It returns the fetches spent and the pages found alive again.
func storm(host *HostStats, age, outage time.Duration) (fetches, back int) {
	pages := make([]*follower, 200)
	death := start.Add(age)
	for i := range pages {
		f := follow(host)
		f.page.Jitter = (float64(i) + 0.5) / 200
		f.see(Same)
		f.due = death
		f.see(Gone)
		pages[i] = f
	}
	for now := death; now.Sub(death) < 3*day; now = now.Add(time.Minute) {
		for i, f := range pages {
			if !f.Recheck() || f.due.After(now) {
				continue
			}
			fetches++
			if outage > 0 && i%2 == 0 && f.due.Sub(death) >= outage {
				f.see(Same)
				back++
			} else {
				f.see(Gone)
			}
		}
	}
	return fetches, back
}

func TestStormsOnAHostWhosePagesComeBack(t *testing.T) {
	var host HostStats
	for _, outage := range []time.Duration{10 * time.Minute, 5 * time.Hour, 23 * time.Hour} {
		if fetches, back := storm(&host, 60*day, outage); back != 100 || fetches > 6*200 {
			t.Errorf("outage of %v: %d of 100 pages found again in %d fetches", outage, back, fetches)
		}
	}
}

func TestLasting410sCostFewRechecks(t *testing.T) {
	for name, c := range map[string]struct {
		age    time.Duration
		second int
	}{
		"old pages":   {60 * day, 10 * 6},
		"young pages": {day, 10*6 + 190},
	} {
		var host HostStats
		first, _ := storm(&host, c.age, 0)
		second, _ := storm(&host, c.age, 0)
		if first < 5*200 || second > c.second || second < c.second-10 {
			t.Errorf("%s: %d fetches in the first storm and %d in the second, want about %d", name, first, second, c.second)
		}
		if _, back := storm(&host, c.age, time.Hour); back == 0 {
			t.Errorf("%s: nothing noticed that pages now come back", name)
		}
	}
}

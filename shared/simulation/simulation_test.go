package simulation

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

var (
	seedCount = flag.Uint64("seeds", 6, "how many seeds the random simulations try")
	full      = flag.Bool("full", false, "run the simulations at full size, which takes minutes")
)

// twoShards is a max_pages that shards a run, and spares each step the reading of sixteen.
const twoShards = 20_000

// sized chooses a size by the flag -full.
func sized(usual, whole int) int {
	if *full {
		return whole
	}
	return usual
}

// smallWeb has two sites that link to each other. One asks for so long a delay that it is parked
// between its pages, and at the end it is the only host with work (race 5).
func smallWeb() *web {
	w := newWeb()
	a, b := w.addSite("a", sized(1, 4), 0), w.addSite("b", sized(1, 2), 45*time.Second)
	w.addOddities(a)
	w.link(a+"/", b+"/from-a", page{text: "only a links here"})
	return w
}

// busyWeb has a dozen sites, with a page that always fails and a robots.txt that is another host's.
func busyWeb() *web {
	w := newWeb()
	var origins []string
	for i := range 12 {
		origins = append(origins, w.addSite(fmt.Sprint("h", i), 3+i%3*4, time.Duration(i%5/3*i)*3*time.Second))
	}
	for i, origin := range origins {
		w.link(origin+"/p/1", fmt.Sprint(origins[(i+1)%len(origins)], "/from/", i), page{text: fmt.Sprint("linked from site ", i)})
	}
	w.addOddities(origins[0])
	w.addOddities(origins[1])
	w.link(origins[2]+"/", origins[2]+"/broken", page{failures: 1000})
	w.pages[origins[5]+"/robots.txt"] = page{redirect: origins[6] + "/robots.txt"}
	return w
}

func (w *world) crawlOnCloud() {
	c := w.cloud()
	// The bucket replaces nothing, so a second crawl needs a file of another name.
	c.upload(source+[]string{".txt", ".csv"}[len(w.runs())], w.web.seeds)
	c.finish()
}

// homes are the two ways to run the stages.
func homes(t *testing.T, body func(t *testing.T, crawl func(*world))) {
	for name, crawl := range map[string]func(*world){"cloud": (*world).crawlOnCloud, "laptop": (*world).crawlOnLaptop} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			body(t, crawl)
		})
	}
}

// Every write of every stage meets every fault in turn. That takes in races 1 (a crash after a
// batch), 2 (a failure that leaves the Bloom filter warm) and 3 (a claim's lost reply).
func TestFaultAtEachWrite(t *testing.T) {
	t.Parallel()
	homes(t, func(t *testing.T, crawl func(*world)) {
		for f := crashBefore; f <= lostReply; f++ {
			for n, reached := 1, true; reached; n++ {
				simulate(t, 1, faults{write: n, fault: f}, smallWeb(), func(w *world) {
					w.settings.MaxPages = twoShards
					crawl(w)
					w.checkPromises()
					if reached = w.writes >= n; !reached && n < 50 {
						w.fatalf("the crawl has only %d writes", w.writes)
					}
				})
			}
		}
	})
}

// With no crash, no page is asked for twice, whatever becomes of the messages. Repeats put two
// copies of each stage to work at once, and new URLs arrive during visits (race 4).
func TestLostAndRepeatedMessages(t *testing.T) {
	t.Parallel()
	races := map[string]int{}
	for seed, f := range []faults{{}, {lose: 0.5}, {repeat: 1}, {repeat: 1}, {repeat: 1, lose: 0.3}} {
		simulate(t, uint64(seed), f, busyWeb(), func(w *world) {
			w.crawlOnCloud()
			w.checkPromises()
			for race, n := range w.notes {
				races[race] += n
			}
		})
	}
	for _, race := range []string{"new URLs during a visit", "conflict in fetch", "conflict in parse", "conflict in dedup", "conflict in linkextract", "conflict in schedule"} {
		if races[race] == 0 {
			t.Errorf("no simulation had %s: %v", race, races)
		}
	}
}

func TestPurgedQueues(t *testing.T) {
	t.Parallel()
	for seed := range uint64(sized(2, 5)) {
		simulate(t, seed, faults{}, busyWeb(), func(w *world) {
			c := w.cloud()
			for i := range 200 {
				c.after(time.Duration(i+1)*300*time.Millisecond*time.Duration(seed+1), c.purge)
			}
			c.upload(source+".txt", w.web.seeds)
			c.finish()
			w.checkPromises()
		})
	}
}

// Race 6: many visits start at once with few pages left. Each run records exactly max_pages, and
// the runs together leave nothing out.
func TestMaxPages(t *testing.T) {
	t.Parallel()
	homes(t, func(t *testing.T, crawlIt func(*world)) {
		for seed := range uint64(sized(2, 8)) {
			simulate(t, seed, faults{atRandom: 0.03 * float64(seed%2), repeat: 0.3}, busyWeb(), func(w *world) {
				w.settings.MaxPages = 5 + sized(21, 4)*int(seed)
				crawlIt(w)
				w.checkPolite()
				w.checkNothingTwice()
				if run := w.runs()[0]; run.Counts.Pages != w.settings.MaxPages || run.Ending != model.Full {
					w.fatalf("max_pages is %d, and the run ended as %q with %d", w.settings.MaxPages, run.Ending, run.Counts.Pages)
				}
				w.settings.MaxPages = 1000
				crawlIt(w)
				w.checkPromises()
			})
		}
	})
}

// Race 8: seed dies anywhere in a file of several parts, or never hears of it, or a second file comes.
func TestSeedsFiles(t *testing.T) {
	t.Parallel()
	long := func(w *web) []string { return append(slices.Repeat(w.seeds[:1], 4500), w.seeds[1:]...) }
	for n := 1; n <= 12; n++ {
		for _, f := range []fault{crashBefore, crashAfter} {
			simulate(t, 1, faults{write: n, fault: f}, smallWeb(), func(w *world) {
				c := w.cloud()
				c.upload(source+".txt", long(w.web))
				c.finish()
				if w.checkPromises(); len(w.runs()) != 1 {
					w.fatalf("one file started %d runs", len(w.runs()))
				}
			})
		}
	}
	// The second file comes at any time from the start of the first run until after its end.
	for wait := time.Duration(0); wait < 130*time.Second; wait += time.Duration(sized(12001, 4001)) * time.Millisecond {
		simulate(t, uint64(wait), faults{lose: 0.1, repeat: 0.5}, smallWeb(), func(w *world) {
			c := w.cloud()
			c.upload(source+".txt", w.web.seeds[:1])
			c.after(time.Minute, c.sweep)
			time.Sleep(wait)
			c.upload(source+".csv", w.web.seeds[1:])
			c.finish()
			w.checkPromises()
		})
	}
}

// Race 12: the clocks of functions that follow each other at a host differ by a second.
func TestClocksDiffer(t *testing.T) {
	t.Parallel()
	for seed := range uint64(sized(2, 5)) {
		simulate(t, seed, faults{skew: time.Second, repeat: 0.5}, busyWeb(), func(w *world) {
			w.crawlOnCloud()
			w.checkPromises()
		})
	}
}

func TestSameSeedSameCrawl(t *testing.T) {
	t.Parallel()
	var logs [2][]string
	for i := range logs {
		simulate(t, 7, faults{atRandom: 0.04, lose: 0.1, repeat: 0.2}, busyWeb(), func(w *world) {
			w.crawlOnCloud()
			for _, r := range w.web.log {
				logs[i] = append(logs[i], fmt.Sprint(r.start.UnixNano(), r.url))
			}
		})
	}
	if slices.Sort(logs[0]); !slices.Equal(logs[0], slices.Sorted(slices.Values(logs[1]))) {
		t.Errorf("two simulations with one seed differ:\n%v\n%v", logs[0], logs[1])
	}
}

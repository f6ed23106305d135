package simulation

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/model"
)

// Every write of every stage meets every fault in turn. Among the races that this covers:
//   - linkextract writes a batch and crashes, fetch uses the batch up, and the retry must not write it again.
//   - linkextract fails before it wakes a host, and its Bloom filter must not make the retry skip the URL.
//   - A claim succeeds, but its reply is lost.
func TestFaultAtEachWrite(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, crawl func(*world)) {
		for f := crashBefore; f <= lostReply; f++ {
			for n, reached := 1, true; reached; n++ {
				simulate(t, 1, faults{write: n, fault: f}, smallWeb(), func(w *world) {
					w.settings.MaxPages = twoShards
					crawl(w)
					w.checkPromises()
					reached = w.writes >= n
					if !reached && n < 50 {
						w.fatalf("the crawl has only %d writes", w.writes)
					}
				})
			}
		}
	})
}

// Without a crash no page is requested twice, even if messages are lost or repeated. Repeats make two copies of each
// stage, and of the sweep, work at once. New URLs also arrive during a visit, so that its commit meets a newer
// version of the host.
func TestLostAndRepeatedMessages(t *testing.T) {
	t.Parallel()
	races := map[string]int{}
	for seed, f := range []faults{{}, {lose: 0.5}, {repeat: 1}, {repeat: 1}, {repeat: 1, lose: 0.3}} {
		simulate(t, uint64(seed), f, busyWeb(), func(w *world) {
			w.crawlOnAWS()
			w.checkPromises()
			for race, n := range w.notes {
				races[race] += n
			}
		})
	}
	for _, race := range []string{
		"new URLs during a visit",
		"conflict in fetch", "conflict in parse", "conflict in dedup", "conflict in linkextract", "conflict in schedule",
	} {
		if races[race] == 0 {
			t.Errorf("no simulation had %s: %v", race, races)
		}
	}
}

func TestPurgedQueues(t *testing.T) {
	t.Parallel()
	for seed := range uint64(sized(2, 5)) {
		simulate(t, seed, faults{}, busyWeb(), func(w *world) {
			c := w.newAWS()
			for i := range 200 {
				c.after(time.Duration(i+1)*300*time.Millisecond*time.Duration(seed+1), c.purge)
			}
			c.upload(source+".txt", w.web.seeds)
			c.finish()
			w.checkPromises()
		})
	}
}

// Many visits start at once with few pages left in max_pages. The run must record exactly max_pages, and the next run
// must fetch all the rest.
func TestMaxPages(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, crawl func(*world)) {
		for seed := range uint64(sized(2, 8)) {
			simulate(t, seed, faults{atRandom: 0.03 * float64(seed%2), repeat: 0.3}, busyWeb(), func(w *world) {
				w.settings.MaxPages = 5 + sized(21, 4)*int(seed)
				crawl(w)
				w.checkPolite()
				w.checkNothingTwice()
				if run := w.runs()[0]; run.Counts.Pages != w.settings.MaxPages || run.Ending != model.Full {
					w.fatalf("max_pages is %d, and the run ended as %q with %d",
						w.settings.MaxPages, run.Ending, run.Counts.Pages)
				}
				w.settings.MaxPages = 1000
				crawl(w)
				w.checkPromises()
			})
		}
	})
}

// seed crashes at any write while it reads a file of several parts, or the file's event is lost, or a second file
// arrives.
func TestSeedsFiles(t *testing.T) {
	t.Parallel()
	long := func(w *web) []string { return append(slices.Repeat(w.seeds[:1], 4500), w.seeds[1:]...) }
	for n := 1; n <= 12; n++ {
		for _, f := range []fault{crashBefore, crashAfter} {
			simulate(t, 1, faults{write: n, fault: f}, smallWeb(), func(w *world) {
				c := w.newAWS()
				c.upload(source+".txt", long(w.web))
				c.finish()
				w.checkPromises()
				if len(w.runs()) != 1 {
					w.fatalf("one file started %d runs", len(w.runs()))
				}
			})
		}
	}
	// The second file comes at any time from the start of the first run until after its end.
	for wait := time.Duration(0); wait < 130*time.Second; wait += time.Duration(sized(12001, 4001)) * time.Millisecond {
		simulate(t, uint64(wait), faults{lose: 0.1, repeat: 0.5}, smallWeb(), func(w *world) {
			c := w.newAWS()
			c.upload(source+".txt", w.web.seeds[:1])
			c.after(time.Minute, c.schedule)
			time.Sleep(wait)
			c.upload(source+".csv", w.web.seeds[1:])
			c.finish()
			w.checkPromises()
		})
	}
}

// Two functions visit a host one after the other, and their clocks differ by a second.
func TestClocksDiffer(t *testing.T) {
	t.Parallel()
	for seed := range uint64(sized(2, 5)) {
		simulate(t, seed, faults{skew: time.Second, repeat: 0.5}, busyWeb(), func(w *world) {
			w.crawlOnAWS()
			w.checkPromises()
		})
	}
}

func TestSameSeedSameCrawl(t *testing.T) {
	t.Parallel()
	var logs [2][]string
	for i := range logs {
		simulate(t, 7, faults{atRandom: 0.04, lose: 0.1, repeat: 0.2}, busyWeb(), func(w *world) {
			w.crawlOnAWS()
			for _, r := range w.web.log {
				logs[i] = append(logs[i], fmt.Sprint(r.start.UnixNano(), r.url))
			}
		})
	}
	slices.Sort(logs[0])
	if !slices.Equal(logs[0], slices.Sorted(slices.Values(logs[1]))) {
		t.Errorf("two simulations with one seed differ:\n%v\n%v", logs[0], logs[1])
	}
}

// One page always crashes parse, or one URL always crashes fetch while other hosts share its function. Only that URL
// fails, although the crashes also interrupt other hosts and pages.
func TestPoisonURLFailsAlone(t *testing.T) {
	t.Parallel()
	for _, crashed := range []model.Stage{model.Parse, model.Fetch} {
		for seed := range uint64(sized(2, 20)) {
			onBothBackends(t, seed, faults{repeat: 0.3}, newWeb, func(w *world) {
				// With no delay, the other hosts are being visited during every crash.
				w.settings.Delay = time.Duration(seed%2) * time.Second
				for _, name := range []string{"a", "b", "c"} {
					origin := w.web.addSite(name, 1, 0)
					for i := range 8 {
						w.web.link(origin+"/", fmt.Sprint(origin, "/", i), page{text: fmt.Sprint(name, i)})
					}
				}
				w.web.pages[site+"/2"] = page{crashes: crashed}
				w.crawl()
				w.checkPolite()
				if diff := cmp.Diff(w.web.outcomes(), w.export()); diff != "" {
					w.fatalf("promise 4: with a page that crashes %s, the export differs (-want +got):\n%s",
						crashed, diff)
				}
				if reason := w.seen(site + "/2").Latest().Reason; !strings.HasPrefix(reason, string(crashed)+": ") {
					w.fatalf("the page that crashes %s failed with %q", crashed, reason)
				}
			})
		}
	}
}

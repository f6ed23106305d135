package simulation

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/control"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage/seed"
)

const day = 24 * time.Hour

// inBothHomes runs body once on the cloud and once on a laptop, each time with a new web.
func inBothHomes(t *testing.T, seed uint64, f faults, sites func() *web, body func(*world)) {
	t.Helper()
	for _, home := range []string{"cloud", "laptop"} {
		t.Run(home, func(t *testing.T) {
			simulate(t, seed, f, sites(), func(w *world) {
				w.settings.MaxPages = twoShards
				if w.onLaptop = home == "laptop"; w.onLaptop {
					w.faults.skew = 0
				}
				body(w)
			})
		})
	}
}

// aws returns the world's one cloud, whose functions stay warm from run to run.
func (w *world) aws() *cloud {
	if w.stack == nil {
		w.stack = w.cloud()
	}
	return w.stack
}

// seeds asks for a crawl under the world's settings.
func (w *world) seeds(source string, list ...string) seed.Request {
	return seed.Request{
		Source: source, Settings: w.settings, Edition: "1",
		Read: func(yield func(string) error, _ func(seeds.Problem)) error {
			for _, url := range list {
				if err := yield(url); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// command does what an operator types, again and again until no fault meets it.
func (c *cloud) command(do func(context.Context, *pipeline.Pipeline) error) {
	for again := true; again; {
		c.invoke("command", func(ctx context.Context, s *pipeline.Pipeline) error {
			err := do(ctx, s)
			again = errors.Is(err, errFault) || ctx.Err() != nil
			return err
		})
	}
}

// start opens a run on the cloud, unless its source is paused.
func (c *cloud) start(in seed.Request) {
	for {
		var ending bool
		c.command(func(ctx context.Context, s *pipeline.Pipeline) error {
			_, err := s.Seed.Open(ctx, in)
			if ending = errors.Is(err, seed.ErrRunEnding); ending || errors.Is(err, seed.ErrPaused) {
				return nil
			}
			return err
		})
		if !ending {
			return
		}
		c.minute()
	}
}

// run sees a run through in the world's home.
func (w *world) run(in seed.Request) {
	if w.onLaptop {
		w.runOnLaptop(in)
		return
	}
	w.aws().start(in)
	w.aws().finish()
}

func (w *world) crawl() { w.run(w.seeds(source, w.web.seeds...)) }

// newRound returns a request for a recrawl, in which every URL may be fetched once more.
func (w *world) newRound() seed.Request {
	w.round.requests, w.round.runs = len(w.web.log), len(w.runs())
	return seed.Request{Source: source, Settings: w.settings, Kind: model.Recrawl, AsOf: time.Now()}
}

// newFullRound is newRound for a recrawl of every known URL.
func (w *world) newFullRound() seed.Request {
	in := w.newRound()
	in.Kind = model.RecrawlAll
	return in
}

func (w *world) recrawl() { w.run(w.newRound()) }

// requests returns those of the latest round.
func (w *world) requests() []*request { return w.web.log[w.round.requests:] }

// fetched returns the last status of each page that the latest round asked for.
func (w *world) fetched() map[string]int {
	statuses := map[string]int{}
	for _, r := range w.requests() {
		if !r.isRobots() {
			statuses[r.url] = r.status
		}
	}
	return statuses
}

func (w *world) requestsAfter(t time.Time) []*request {
	return slices.DeleteFunc(slices.Clone(w.web.log), func(r *request) bool { return !r.start.After(t) })
}

// pagesSince returns the requests for pages that began after the given time.
func (w *world) pagesSince(t time.Time) []*request {
	return slices.DeleteFunc(w.requestsAfter(t), (*request).isRobots)
}

// meanwhile runs a command after a wait. The function that it returns waits for that, and says when it was done.
func (w *world) meanwhile(wait time.Duration, do func(context.Context, *pipeline.Pipeline) error) func() time.Time {
	done, c := make(chan time.Time, 1), w.aws()
	go func() {
		time.Sleep(wait)
		c.command(do)
		done <- time.Now()
	}()
	return func() time.Time { return <-done }
}

func pause(ctx context.Context, s *pipeline.Pipeline) error { return control.Pause(ctx, s.Env, source) }

// resume unpauses the source, goes on with what the pause cut short, and reports whether there was any.
func (w *world) resume() bool {
	var rest *seed.Request
	w.aws().command(func(ctx context.Context, s *pipeline.Pipeline) (err error) {
		rest, err = control.Unpause(ctx, s.Env, source)
		return err
	})
	if rest != nil {
		w.run(*rest)
	}
	return rest != nil
}

// runPaused is run with a pause after the given time, and then a resume. It reports whether the pause cut the run short.
func (w *world) runPaused(in seed.Request, after time.Duration) bool {
	runs := len(w.runs())
	paused := w.meanwhile(after, pause)
	w.run(in)
	if late := w.pagesSince(paused().Add(model.FetchTimeout)); len(late) > 0 {
		w.fatalf("%s was asked for more than a visit after the pause", late[0].url)
	}
	began := len(w.runs()) > runs
	cut := w.resume()
	if !began {
		w.run(in)
	}
	return cut
}

func (w *world) seen(url string) *model.Seen {
	records, err := w.store.Seen(w.t.Context(), source, url)
	if err != nil {
		w.fatalf("%v", err)
	}
	return records[0]
}

package simulation

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/control"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage/seed"
)

const day = 24 * time.Hour

// operation is what a function or an operator's command does with the stages.
type operation func(context.Context, *pipeline.Pipeline) error

// aws returns the world's one AWS backend, whose functions stay warm from run to run.
func (w *world) aws() *fakeAWS {
	if w.stack == nil {
		w.stack = w.newAWS()
	}
	return w.stack
}

// seeds returns a request for a crawl under the world's settings.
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

// command runs an operator's command, and repeats it until it meets no fault.
func (c *fakeAWS) command(do operation) {
	for again := true; again; {
		err := c.invoke(model.Function{Stage: "command", Timeout: 4 * time.Minute}, do)
		again = errors.Is(err, errFault) || errors.Is(err, errKilled)
	}
}

// start opens a run on AWS, unless its source is paused.
func (c *fakeAWS) start(in seed.Request) {
	for {
		var ending bool
		c.command(func(ctx context.Context, s *pipeline.Pipeline) error {
			_, err := s.Seed.Open(ctx, in)
			ending = errors.Is(err, seed.ErrRunEnding)
			if ending || errors.Is(err, seed.ErrPaused) {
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

// run starts a run on the world's backend, and waits for its end.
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

// requests returns the requests of the latest round.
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

// meanwhile runs a command in the background after a wait. The function that it returns waits for the command, and
// returns the time at which it finished.
func (w *world) meanwhile(wait time.Duration, do operation) func() time.Time {
	done, c := make(chan time.Time, 1), w.aws()
	go func() {
		time.Sleep(wait)
		c.command(do)
		done <- time.Now()
	}()
	return func() time.Time { return <-done }
}

func pause(ctx context.Context, s *pipeline.Pipeline) error { return control.Pause(ctx, s.Env, source) }

// resume unpauses the source, finishes the work that the pause cut short, and reports whether there was any.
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

// runPaused is run with a pause after the given time, and then a resume. It reports whether the pause cut the run
// short.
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

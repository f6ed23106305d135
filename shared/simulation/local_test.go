package simulation

import (
	"errors"
	"time"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/stage/seed"
)

func (w *world) crawlOnLaptop() { w.runOnLaptop(w.seeds(source, w.web.seeds...)) }

// runOnLaptop repeats a command until its run has ended, as a user would after a crash.
func (w *world) runOnLaptop(in seed.Request) {
	w.faults.skew = 0 // its processes share one clock
	for began, runs := time.Now(), len(w.runsOf(in.Source)); ; {
		if time.Since(began) > giveUp {
			w.fatalf("promise 6: the run has not ended")
		}
		p := w.newProcess("laptop")
		life := p.begin(giveUp)
		err := w.crawlOnce(p, life, in)
		if errors.Is(err, seed.ErrPaused) {
			err = nil
		}
		if life.check() == nil {
			w.expect(err)
		}
		life.kill()
		all := w.runsOf(in.Source)
		if err == nil || w.t.Failed() || (len(all) > runs && !all[len(all)-1].Open()) {
			return
		}
	}
}

func (w *world) crawlOnce(p *process, life *life, in seed.Request) error {
	backend := p.backend()
	if w.tune != nil {
		w.tune(p, &backend)
	}
	c, err := local.NewCrawler(life.ctx, backend, in.Source, nil)
	if err != nil {
		c.Close()
		return err
	}
	defer c.Close()
	id, err := c.Start(life.ctx, in)
	if err != nil {
		return err
	}
	return c.Follow(life.ctx, id)
}

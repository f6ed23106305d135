package sweep

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// hostsPerResend bounds the hosts that are in memory at once.
const hostsPerResend = 500

// pass is one sweep's way through the due index. It deals at once with what has no message in a queue, and lines up
// the rest. Work that only waits costs no write.
type pass struct {
	*Stage
	now   time.Time
	lines map[model.Stage]line
}

// recoverWork wakes the hosts that are due, ends dead leases and sends lost messages again. It returns the runs that
// are due.
func (s *Stage) recoverWork(ctx context.Context) (runs []*model.Run, _ error) {
	watch, err := s.env.Store.Watch(ctx)
	if err != nil {
		return nil, err
	}
	p := &pass{s, s.env.Now(), map[model.Stage]line{}}
	var errs []error
	queued, err := s.env.Store.Queued(ctx, watch.Read, p.now, s.env.Tuning.Resend, func(o store.Overdue) error {
		errs = append(errs, p.takeHosts(ctx, o.Hosts), p.takeSegments(ctx, o.Segments))
		runs = append(runs, o.Runs...)
		return ctx.Err()
	})
	if err != nil {
		return runs, errors.Join(append(errs, err)...)
	}
	for name, due := range queued.Waiting {
		p.lineUpHost(name, due, true)
	}
	for name, due := range queued.Recent {
		p.lineUpHost(name, due, false)
	}
	if errors.Join(errs...) == nil {
		watch.Read = queued.Read
	}
	return runs, errors.Join(append(errs, p.checkLines(ctx, watch))...)
}

// checkLines sends the lost messages again. While a queue has a backlog, it leaves a sample for the next sweep.
func (p *pass) checkLines(ctx context.Context, watch *model.Watch) error {
	var errs []error
	samples := map[model.Stage]map[uint32]int64{}
	for _, of := range slices.Sorted(maps.Keys(p.lines)) {
		l := p.lines[of]
		if len(l.overdue()) == 0 {
			continue
		}
		depth, err := p.env.Depth(ctx, of)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		l.sort()
		if depth > 0 {
			samples[of] = l.sample()
		}
		lost, before := l.lost(depth, l.reached(watch.Samples[of]))
		if of == model.Fetch {
			err = p.resendTickets(ctx, lost, before)
		} else {
			err = p.resendSegments(ctx, model.Map(lost, func(at place) *model.Segment { return at.segment }))
		}
		errs = append(errs, err)
	}
	if len(samples) > 0 {
		var tx store.Tx
		watch.Samples = samples
		tx.PutWatch(watch)
		errs = append(errs, stage.IgnoreConflict(p.env.Store.Commit(ctx, &tx)))
	}
	return errors.Join(errs...)
}

func (p *pass) takeHosts(ctx context.Context, hosts []*frontier.Host) error {
	var due []*frontier.Host
	for _, h := range hosts {
		if h.State == frontier.Queued {
			p.lineUpHost(h.Name, h.WakeAt, !h.WakeAt.After(p.now))
		} else if !h.WakeAt.After(p.now) {
			due = append(due, h)
		}
	}
	return p.wakeHosts(ctx, due, false)
}

func (p *pass) lineUpHost(name string, due time.Time, overdue bool) {
	p.lines[model.Fetch] = append(p.lines[model.Fetch],
		place{name: name, sent: due.Add(-p.env.Tuning.Resend), overdue: overdue})
}

func (p *pass) takeSegments(ctx context.Context, segments []*model.Segment) error {
	var due []*model.Segment
	for _, g := range segments {
		switch {
		case !p.env.Policy.Serves(g.Run.Source):
		case !g.Until.IsZero():
			if !g.Until.After(p.now) {
				due = append(due, g)
			}
		case !g.Held:
			sent := g.Due.Add(-p.env.Tuning.ResendAfter(g.Resends))
			p.lines[g.Stage] = append(p.lines[g.Stage], place{g.Run.Source + "/" + g.ID, sent, !g.Due.After(p.now), g})
		case !g.Due.After(p.now):
			due = append(due, g)
		}
	}
	return p.resendSegments(ctx, due)
}

// resendTickets reads the hosts first, since the index may list one too early. before is that of line.lost.
func (p *pass) resendTickets(ctx context.Context, lost line, before time.Time) error {
	by := p.now
	if !before.IsZero() && before.Add(p.env.Tuning.Resend).Before(by) {
		by = before.Add(p.env.Tuning.Resend)
	}
	for some := range slices.Chunk(lost, hostsPerResend) {
		hosts, err := p.env.Store.Hosts(ctx, model.Map(some, func(at place) string { return at.name })...)
		if err != nil {
			return err
		}
		hosts = slices.DeleteFunc(hosts, func(h *frontier.Host) bool { return h.WakeAt.After(by) })
		if err := p.wakeHosts(ctx, hosts, false); err != nil {
			return err
		}
	}
	return nil
}

package sweep

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// While a run has busyVisits or more in progress, an overdue ticket is probably still in the queue. So the sweep
// twice extends its wait, by putOff doublings each time, before it sends another.
const (
	busyVisits     = 10
	putOff         = 5
	patientResends = 2 * putOff
)

// busy reports whether a run that has work at the host has busyVisits or more in progress.
func busy(ctx context.Context, counters *stage.Counters, h *frontier.Host) bool {
	return slices.ContainsFunc(h.Work, func(w *frontier.Work) bool {
		l, err := counters.Ledger(ctx, w.Run)
		return err == nil && l.Visits() >= busyVisits
	})
}

func (s *Stage) wakeHosts(ctx context.Context, hosts []*frontier.Host, by time.Time, all bool) error {
	var tx store.Tx
	var written, unchanged []*frontier.Host
	var errs []error
	counters := s.env.NewCounters()
	for _, h := range hosts {
		was := h.State
		switch {
		case was == frontier.Idle || h.WakeAt.After(by):
			continue
		case was == frontier.Visiting:
			errs = append(errs, s.endLease(ctx, h))
			continue
		case was == frontier.Queued && !all && h.Resends < patientResends && busy(ctx, counters, h):
			// The ticket is probably still in the queue, and a copy would take another host's place in a batch.
			h.Resends += putOff
			h.Schedule(s.env.Now(), s.env.Policy)
			tx.PutHost(h)
			if h.State != was {
				written = append(written, h)
			}
			continue
		case was == frontier.Queued && !all:
			h.Resends++
		}
		// A queue drops a second ticket with the same version, so the host is written. On Resume the queue is empty,
		// and that is not needed.
		h.Schedule(s.env.Now(), s.env.Policy)
		if all && h.State == was {
			unchanged = append(unchanged, h)
		} else {
			tx.PutHost(h)
			written = append(written, h)
		}
	}
	// A put that lost its race leaves a ticket that finds nothing to do, which is harmless.
	_, err := s.env.Store.CommitEach(ctx, &tx)
	s.env.Send(ctx, frontier.Tickets(append(unchanged, written...)...)...)
	return errors.Join(append(errs, err)...)
}

// endLease frees a host whose visit has died, and gives its pages back to its run.
func (s *Stage) endLease(ctx context.Context, h *frontier.Host) error {
	lease := h.Lease
	return s.env.Retry(ctx, func(attempt int) error {
		if attempt > 0 {
			hosts, err := s.env.Store.Hosts(ctx, h.Name)
			if err != nil || hosts[0].Lease != lease {
				return err
			}
			h = hosts[0]
		}
		var tx store.Tx
		if lease.Run != (model.RunID{}) {
			counters := s.env.NewCounters()
			if err := counters.Release(ctx, lease, model.Counts{}); err != nil {
				return err
			}
			counters.Write(&tx)
		}
		h.Abandon(s.env.Now(), s.env.Policy)
		tx.PutHost(h)
		return s.env.CommitHosts(ctx, &tx, h)
	})
}

package sweep

import (
	"context"
	"errors"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// wakeHosts schedules hosts anew, and sends their tickets. It takes their leases to be over.
func (s *Stage) wakeHosts(ctx context.Context, hosts []*frontier.Host, resuming bool) error {
	var tx store.Tx
	var written, ticketed []*frontier.Host
	var errs []error
	for _, h := range hosts {
		was := h.State
		switch was {
		case frontier.Idle:
			continue
		case frontier.Visiting:
			errs = append(errs, s.endLease(ctx, h))
			continue
		}
		// A queue drops a second ticket with the same version, so the host is written. On Resume the queue is empty,
		// and that is not needed.
		h.Schedule(s.env.Now(), s.env.Policy)
		if resuming && h.State == was {
			ticketed = append(ticketed, h)
		} else {
			tx.PutHost(h)
			written = append(written, h)
		}
	}
	applied, err := s.env.Store.CommitEach(ctx, &tx)
	s.env.Send(ctx, frontier.Tickets(append(ticketed, winners(written, applied)...)...)...)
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

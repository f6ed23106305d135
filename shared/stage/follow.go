package stage

import (
	"context"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// Follower is the part of a process that waits for one run among many.
type Follower struct{ *Env }

// Poll waits for the end of a run that other processes work on. When nothing seems left it ends the run itself, sooner
// than the sweep would. Only a job has a limit to its patience there.
func (f Follower) Poll(ctx context.Context, id model.RunID, every time.Duration) error {
	for {
		ledger, ended, err := f.FinishIfDone(ctx, id)
		if err == nil && !ended && model.IsJob(id.Source) {
			err = f.StopIfStalled(ctx, ledger)
		}
		if ended || err != nil {
			return err
		}
		if err := model.Sleep(ctx, every); err != nil {
			return err
		}
	}
}

// FinishIfDone is Finish for a caller that asks often. It reads only the ledger while that shows work left, and
// returns it.
func (f Follower) FinishIfDone(ctx context.Context, id model.RunID) (l model.Ledger, ended bool, err error) {
	if l, err = f.Store.Ledger(ctx, id); err != nil || !l.Run.Open() {
		return l, err == nil, err
	}
	if counts := l.Counts(); counts.Waiting() <= counts.Backlog || l.Full() || l.Run.Ending != "" {
		ended, err = f.Finish(ctx, id)
	}
	return l, ended, err
}

// Adopt sends the messages for a run's work, in a process that has just begun to serve its source.
func (f Follower) Adopt(ctx context.Context, id model.RunID) error {
	f.ForgetPlans(id) // they may hold another caller's credentials
	segments, err := f.Store.Segments(ctx, id)
	if err != nil {
		return err
	}
	f.Send(ctx, model.Map(segments, (*model.Segment).Message)...)
	return f.Store.EachWaitingHost(ctx, id, func(h *frontier.Host) error { return f.wake(ctx, h) })
}

// StopIfStalled stops a run if all that it has left would take more than its patience to wait for. Other runs may be
// busy meanwhile, also at the same hosts.
func (f Follower) StopIfStalled(ctx context.Context, l model.Ledger) error {
	if l.Visits() > 0 || l.Run.Ending != "" || l.Full() {
		return nil
	}
	id, limit := l.Run.ID, f.Now().Add(max(l.Run.Settings.Patience, f.Tuning.Hold))
	if open, err := f.Store.HasSegments(ctx, id); open || err != nil {
		return err
	}
	soon, late := false, false
	err := f.Store.EachWaitingHost(ctx, id, func(h *frontier.Host) error {
		within := f.turnComesBy(*h, id, limit)
		soon, late = soon || within, late || !within
		// A step that was in progress during Adopt may have parked the host for want of a process to serve it.
		return f.wake(ctx, h)
	})
	if err != nil || soon || !late {
		return err
	}
	return f.Stop(ctx, id, model.OutOfTime)
}

// turnComesBy reports whether a run can go on at a host by the given time, or waits only for weft's own politeness.
func (f Follower) turnComesBy(h frontier.Host, id model.RunID, limit time.Time) bool {
	h.Work = slices.DeleteFunc(slices.Clone(h.Work), func(w *frontier.Work) bool { return w.Run != id })
	h.Schedule(f.Now(), f.Policy)
	ticket, _ := h.Ticket()
	return ticket.Routine || !ticket.At.After(limit)
}

// wake schedules a host again if it is parked for longer than its work calls for.
func (f Follower) wake(ctx context.Context, h *frontier.Host) error {
	if h.State != frontier.Parked {
		return nil
	}
	was := h.WakeAt
	h.Schedule(f.Now(), f.Policy)
	if h.State == frontier.Parked && !h.WakeAt.Before(was) {
		return nil
	}
	var tx store.Tx
	tx.PutHost(h)
	// A put that lost its race leaves a ticket that finds nothing to do, which is harmless.
	_, err := f.Store.CommitEach(ctx, &tx)
	f.Send(ctx, frontier.Tickets(h)...)
	return err
}

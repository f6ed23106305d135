package sweep

import (
	"context"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
)

const (
	maxNotifyTries = 5
	notifyAgain    = 2 * time.Minute
)

// WrapUp does what follows the end of a run. It deletes the run's remaining batches and logs, publishes its event,
// notifies, and starts the recheck of its 410s once that is due.
func (s *Stage) WrapUp(ctx context.Context, id model.RunID) error {
	run, err := s.env.Store.Run(ctx, id)
	if err != nil || run.Open() || !run.Exists() {
		return err
	}
	if !run.Swept {
		if err := s.sweepRun(ctx, run); err != nil || !run.Swept {
			return stage.IgnoreConflict(err)
		}
	}
	if run.RecheckAt.IsZero() || run.RecheckAt.After(s.env.Now()) || s.env.OnRequest {
		return nil
	}
	if err := s.recheck(ctx, run); err != nil {
		return err
	}
	run.RecheckAt = time.Time{}
	return stage.IgnoreConflict(s.env.PutRun(ctx, run))
}

func (s *Stage) sweepRun(ctx context.Context, run *model.Run) error {
	if run.Ending != model.Complete || run.Kind == model.Reparse {
		if err := s.env.Store.DeleteBatches(ctx, run.ID); err != nil {
			return err
		}
	}
	// A run that was cut short may have left a detour for the next to finish.
	if run.Ending == model.Complete {
		if err := s.env.Store.DeleteReferrers(ctx, run.ID); err != nil {
			return err
		}
	}
	if run.ID.Number > 1 {
		if err := s.env.Store.DeleteRunLogs(ctx, run.ID); err != nil {
			return err
		}
	}
	// A try at the webhook comes after the event, so the event need not be repeated with the tries.
	if run.WrapTries == 0 && s.env.Events.Serves(run.ID) {
		if err := s.env.Events.Publish(ctx, run.EndEvent()); err != nil {
			return err
		}
	}
	if notice := runNotice(run); notice != nil {
		if run.WrapAt.After(s.env.Now()) {
			return nil
		}
		// The write comes first, so that of two sweeps only one posts.
		run.WrapAt, run.WrapTries = s.env.Now().Add(notifyAgain), run.WrapTries+1
		if err := s.env.PutRun(ctx, run); err != nil {
			return err
		}
		run.Unsent = ""
		if err := s.notifier.post(ctx, run.Settings, notice); err != nil {
			s.env.Log.Warn("the notification was not delivered",
				"source", run.ID.Source, "run", run.ID.Number, "error", err)
			run.Unsent = err.Error()
			if run.WrapTries < maxNotifyTries {
				return s.env.PutRun(ctx, run)
			}
		}
	}
	run.Swept = true
	return s.env.PutRun(ctx, run)
}

package stage

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// publishTimeout bounds how long a publisher that hangs can hold up a step.
const publishTimeout = 5 * time.Second

// Publisher publishes each event at least once. An event that the port does not take goes to an outbox in the tables,
// which the sweep empties, so a crawl goes on while the port fails.
type Publisher struct {
	env  *Env
	port store.Events
}

// Serves reports whether a run has events. A job has none, as its results are its caller's alone.
func (p Publisher) Serves(id model.RunID) bool { return p.port != nil && !model.IsJob(id.Source) }

// Publish gives the events their IDs. It returns nil once each is published or in the outbox.
func (p Publisher) Publish(ctx context.Context, events ...model.Event) error {
	if len(events) == 0 {
		return nil
	}
	for i := range events {
		data, err := store.Marshal(events[i])
		if err != nil {
			return err
		}
		sum := sha256.Sum256(data)
		events[i].ID = hex.EncodeToString(sum[:16])
	}
	if err := p.send(ctx, events); err != nil {
		p.env.Log.Warn("events were not published; the sweep will try again", "count", len(events), "error", err)
		return p.env.Store.PutInOutbox(ctx, events, p.env.Now())
	}
	return nil
}

// EmptyOutbox publishes the events in the outbox, up to the first failure.
func (p Publisher) EmptyOutbox(ctx context.Context) error {
	if p.port == nil {
		return nil
	}
	for {
		events, err := p.env.Store.Outbox(ctx)
		if err != nil || len(events) == 0 {
			return err
		}
		if err := p.send(ctx, events); err != nil {
			return fmt.Errorf("events wait in the outbox: %w", err)
		}
		if err := p.env.Store.DeleteFromOutbox(ctx, events); err != nil {
			return IgnoreConflict(err)
		}
	}
}

func (p Publisher) send(ctx context.Context, events []model.Event) error {
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	return p.port.Publish(ctx, events)
}

package store

import (
	"context"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// Events is the port to the programs that subscribe to a crawl. The local backend has none.
type Events interface {
	// Publish passes on any number of events, each of at most MaxEventBytes. After an error, any of them may have
	// been passed on.
	Publish(ctx context.Context, events []model.Event) error
}

// MaxEventBytes is the size of an event's JSON up to which EventBridge bills it, with its envelope, as one event.
const MaxEventBytes = 60 << 10

const (
	outboxPart = "outbox"
	// outboxDays is how long an event waits for a publisher that keeps failing.
	outboxDays = 14
)

// unsent is an event in the outbox.
type unsent struct {
	model.Versioned
	Event model.Event `json:"event"`
}

func outboxKey(e model.Event) Key { return Key{Frontier, outboxPart, e.ID} }

// PutInOutbox keeps events that could not be published.
func (s *Store) PutInOutbox(ctx context.Context, events []model.Event, now time.Time) error {
	var tx Tx
	for _, e := range events {
		tx.overwrite(outboxKey(e), unsent{Event: e}).Expires = now.AddDate(0, 0, outboxDays)
	}
	_, err := s.CommitEach(ctx, &tx)
	return err
}

// Outbox reads some of the events in the outbox, or none if it is empty.
func (s *Store) Outbox(ctx context.Context) ([]model.Event, error) {
	const some = 20
	records, err := scan[unsent](ctx, s, Range{Table: Frontier, Part: outboxPart, Limit: some})
	return model.Map(records, func(u *unsent) model.Event { return u.Event }), err
}

// DeleteFromOutbox removes events that Outbox has returned.
func (s *Store) DeleteFromOutbox(ctx context.Context, events []model.Event) error {
	return s.deleteKeys(ctx, model.Map(events, outboxKey))
}

package meter

import (
	"context"

	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

type events struct {
	store.Events
	meter *Meter
}

// Events returns e, metered.
func (m *Meter) Events(e store.Events) store.Events { return events{e, m} }

// Publish counts each event once, since none is over store.MaxEventBytes.
func (e events) Publish(ctx context.Context, list []model.Event) error {
	e.meter.add(cost.Usage{Events: float64(len(list))})
	return e.Events.Publish(ctx, list)
}

package meter

import (
	"cmp"
	"context"

	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

const sendBatch = 10

type queue struct {
	store.Queue
	meter *Meter
}

// Queue returns q, metered. The result is only a Queue, whatever else q implements.
func (m *Meter) Queue(q store.Queue) store.Queue { return queue{q, m} }

// ReceiveTickets counts the receive and the delete of one batch of tickets.
func (m *Meter) ReceiveTickets() { m.add(cost.Usage{FIFO: 2}) }

// Send also counts a receive and a delete for each message that is no ticket.
func (q queue) Send(ctx context.Context, messages []model.Message) error {
	byStage := map[model.Stage]int{}
	for _, m := range messages {
		// A parked host's ticket is not sent.
		if m.Stage != model.Fetch || m.At.IsZero() {
			byStage[m.Stage]++
		}
	}
	var used cost.Usage
	for stage, n := range byStage {
		if stage == model.Fetch {
			// The most batches that the tickets can make, however they fall among the host groups.
			queues := min(n, cmp.Or(q.meter.HostGroups, model.DefaultHostGroups))
			used.FIFO = float64(queues + (n-queues)/sendBatch)
		} else {
			used.Queue += units(n, sendBatch) + float64(2*n)
		}
	}
	q.meter.add(used)
	return q.Queue.Send(ctx, messages)
}

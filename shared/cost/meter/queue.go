package meter

import (
	"context"

	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	sendBatch = 10
	// hostGroups is a default stack's number of ticket queues. More groups need more sends, but Send overestimates the
	// receives and deletes by more than that.
	hostGroups = 4
)

type queue struct {
	store.Queue
	meter *Meter
}

// Queue returns q, metered. The result is only a Queue, whatever else q implements.
func (m *Meter) Queue(q store.Queue) store.Queue { return queue{q, m} }

// Send counts a receive and a delete for each message. That is exact for a segment, and up to ten
// times too many for tickets, which Lambda takes in batches that the sender cannot know.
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
			queues := min(n, hostGroups)
			used.FIFO = float64(queues + (n-queues)/sendBatch + 2*n)
		} else {
			used.Queue += units(n, sendBatch) + float64(2*n)
		}
	}
	q.meter.add(used)
	return q.Queue.Send(ctx, messages)
}

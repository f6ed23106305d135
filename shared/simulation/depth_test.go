package simulation

import (
	"context"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// depthLag is how old the counts of SQS are. AWS says that they can take a minute to settle.
const depthLag = 55 * time.Second

// depths holds how many messages have waited in a queue, back to the reading of depthLag ago.
type depths []depthReading

type depthReading struct {
	at      time.Time
	waiting int
}

func (d *depths) note(waiting int) {
	*d = append(*d, depthReading{time.Now(), waiting})
	d.reported()
}

// reported returns the depth as SQS gives it, and forgets older readings.
func (d *depths) reported() (waiting int) {
	for len(*d) > 1 && time.Since((*d)[1].at) >= depthLag {
		*d = (*d)[1:]
	}
	if len(*d) > 0 && time.Since((*d)[0].at) >= depthLag {
		return (*d)[0].waiting
	}
	return 0
}

// Depth implements store.Queue.
func (p *platform) Depth(_ context.Context, stage model.Stage) (waiting int, _ error) {
	p.lock.Lock()
	defer p.lock.Unlock()
	for _, q := range slices.Concat(p.queues, p.groups) {
		if q.Stage == stage {
			waiting += q.depths.reported()
		}
	}
	return waiting, nil
}

func (q queue) Depth(ctx context.Context, stage model.Stage) (int, error) {
	if err := q.p.read(stage); err != nil {
		return 0, err
	}
	return q.aws.Depth(ctx, stage)
}

func (s *jobServer) Depth(ctx context.Context, stage model.Stage) (int, error) {
	return s.aws.Depth(ctx, stage)
}

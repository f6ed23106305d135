package aws

import (
	"context"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/cost/meter"
)

// till stands between the meter and the stages, and reports each dollar once: also those that the
// stages give back, or never book to a run.
type till struct {
	meter   *meter.Meter
	metrics *metrics

	mu       sync.Mutex
	unbooked cost.Usage
}

func (t *till) Take() cost.Usage {
	t.collect()
	t.mu.Lock()
	defer t.mu.Unlock()
	used := t.unbooked
	t.unbooked = cost.Usage{}
	return used
}

func (t *till) Return(used cost.Usage) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unbooked = t.unbooked.Plus(used, 1)
}

func (t *till) collect() {
	used := t.meter.Take()
	t.metrics.add(MetricDollars, used.Dollars())
	t.Return(used)
}

// invoke brackets an invocation. Its end writes the invocation's metrics.
func (t *till) invoke(memoryMB int) (end func()) {
	stop := t.meter.Invoke(memoryMB)
	return func() {
		stop()
		t.collect()
		t.metrics.flush()
	}
}

// meteredRenderer counts the render function's time, as long as its caller waited.
type meteredRenderer struct {
	browser.Renderer
	meter *meter.Meter
}

func (r meteredRenderer) Render(ctx context.Context, p browser.Page) (*browser.Result, error) {
	defer func(began time.Time) { r.meter.Ran(RenderMemory, time.Since(began)) }(time.Now())
	return r.Renderer.Render(ctx, p)
}

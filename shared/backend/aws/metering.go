package aws

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/cost/meter"
)

// costMeter passes the meter's usage to the stages, and reports it as a metric exactly once, even if the
// stages return it or never add it to a run.
type costMeter struct {
	meter   *meter.Meter
	metrics *metrics

	mu       sync.Mutex
	unbilled cost.Usage
}

func (t *costMeter) Take() cost.Usage {
	t.collect()
	t.mu.Lock()
	defer t.mu.Unlock()
	used := t.unbilled
	t.unbilled = cost.Usage{}
	return used
}

func (t *costMeter) Return(used cost.Usage) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unbilled = t.unbilled.Plus(used, 1)
}

func (t *costMeter) collect() {
	used := t.meter.Take()
	t.metrics.add(MetricDollars, used.Dollars())
	t.Return(used)
}

// invoke brackets an invocation. Its end writes the invocation's metrics.
func (t *costMeter) invoke(memoryMB int) (end func()) {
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
	arch  string
}

func (r meteredRenderer) Render(ctx context.Context, p browser.Page) (*browser.Result, error) {
	began := time.Now()
	result, err := r.Renderer.Render(ctx, p)
	if !errors.Is(err, browser.ErrBusy) {
		r.meter.Ran(r.arch, RenderMemory, time.Since(began))
	}
	return result, err
}

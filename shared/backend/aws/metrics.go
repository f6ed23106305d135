package aws

import (
	"encoding/json"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage/sweep"
)

// Where the metrics are in CloudWatch. Each value of a dimension is billed as another metric, so the
// stack is the only one; a source's name is a plain field of the log line.
const (
	MetricNamespace = "weft"
	MetricDimension = "Stack"
)

// The metrics of the stages, which are sums.
const (
	MetricRequests = "Requests"
	MetricSettled  = "Settled" // URLs that got their outcome
	MetricErrors   = "Errors"  // those of them that failed or were blocked
	MetricDollars  = "Dollars" // metered
)

// The metrics of the review, with one value for each source.
const (
	MetricSilent     = "Silent"     // 1 or 0
	MetricStale      = "Stale"      // the percentage of its pages that are past their fresh_until
	MetricStaleHours = "StaleHours" // by how long the stalest is
	MetricBehind     = "Behind"     // Stale, if two periods of its schedule have not refreshed the stalest
)

// MetricDeadLetters is how many messages the review finds in the dead-letter queues. An alarm on the queues' own
// metrics would be billed for each queue.
const MetricDeadLetters = "DeadLetters"

// metrics writes log lines in CloudWatch's embedded metric format.
type metrics struct {
	out   io.Writer
	stack string
	now   model.Clock

	mu      sync.Mutex
	sums    map[string]float64
	sources []string
}

func (m *metrics) counted(run model.RunID, c model.Counts) {
	m.add(MetricRequests, float64(c.Requests))
	// A stranger's dead URLs must not raise the alarm about errors.
	if model.IsJob(run.Source) {
		return
	}
	m.add(MetricSettled, float64(c.Settled()))
	m.add(MetricErrors, float64(c.Errors()))
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sources = append(m.sources, run.Source)
}

func (m *metrics) add(name string, value float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sums == nil {
		m.sums = map[string]float64{}
	}
	if value != 0 {
		m.sums[name] += value
	}
}

// flush writes what an invocation has counted, as one line.
func (m *metrics) flush() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.sums) > 0 {
		m.write(map[string]any{"message": "counts", "sources": slices.Compact(slices.Sorted(slices.Values(m.sources)))}, m.sums)
	}
	m.sums, m.sources = nil, nil
}

func (m *metrics) health(h sweep.Health, expression string) {
	values := map[string]float64{MetricSilent: 0, MetricStale: 100 * h.Stale, MetricStaleHours: h.Oldest.Hours(), MetricBehind: 0}
	if h.Silent {
		values[MetricSilent] = 1
	}
	// Pages turn stale between two runs, and for good without a schedule. Neither is a fault.
	if schedule, err := config.ParseSchedule(expression); err == nil {
		if period := schedule.Period(m.now()); period > 0 && h.Oldest/2 > period {
			values[MetricBehind] = values[MetricStale]
		}
	}
	m.write(map[string]any{"message": "health", "source": h.Source}, values)
}

func (m *metrics) deadLetters(n int) {
	m.write(map[string]any{"message": "dead letters"}, map[string]float64{MetricDeadLetters: float64(n)})
}

func (m *metrics) write(line map[string]any, values map[string]float64) {
	var declared []map[string]string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		line[name], declared = values[name], append(declared, map[string]string{"Name": name})
	}
	line[MetricDimension] = m.stack
	line["_aws"] = map[string]any{
		"Timestamp":         m.now().UnixMilli(),
		"CloudWatchMetrics": []any{map[string]any{"Namespace": MetricNamespace, "Dimensions": [][]string{{MetricDimension}}, "Metrics": declared}},
	}
	_ = json.NewEncoder(m.out).Encode(line) // a lost metric must not fail the work that it counts
}

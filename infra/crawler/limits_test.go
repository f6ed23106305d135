package crawler

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/model"
)

func testConcurrency(t *testing.T, tp template) {
	total := 0.0
	for id, m := range tp.ofType("Lambda::EventSourceMapping") {
		limit, capped := m.at("ScalingConfig.MaximumConcurrency").(float64)
		if !capped {
			t.Errorf("%s has no limit", id)
		}
		total += limit
	}
	if total > model.NewAccountConcurrency {
		t.Errorf("the queues may start %v functions at once", total)
	}
}

func TestAnyFetchConcurrencyAloneGivesValidMappings(t *testing.T) {
	for _, n := range []int{2, 3, 7, 8, 128, 1000, 1001, 4000, 16_000} {
		p := Props{Name: "weft", FetchConcurrency: n}.withDefaults()
		must(t, p.check(contextLabel))
		fetch := 0
		for _, f := range model.Functions() {
			for group := range map[model.Stage]int{model.Fetch: p.HostGroups, model.Parse: 1, model.Seed: 1}[f.Stage] {
				limit := p.limit(f, group)
				if limit < minMappingConcurrency || limit > maxMappingConcurrency {
					t.Errorf("with %d, %s has the limit %d", n, f.Stage, limit)
				}
				if f.Stage == model.Fetch {
					fetch += limit
				}
			}
		}
		if warning := p.concurrencyWarning(false); fetch != n || (warning == "") != (n == 2) {
			t.Errorf("with %d, fetch has %d and the warning is %q", n, fetch, warning)
		}
	}
	if warning := (Props{}).withDefaults().concurrencyWarning(true); !strings.Contains(warning, "render") {
		t.Errorf("with render, the warning is %q", warning)
	}
}

func testIdleCost(t *testing.T, tp template) {
	alarmMetrics := 0
	for _, alarm := range tp.ofType("CloudWatch::Alarm") {
		alarmMetrics += strings.Count(fmt.Sprint(alarm.Properties), "MetricName:")
	}
	for what, n := range map[string][2]int{
		"mappings":      {len(tp.ofType("Lambda::EventSourceMapping")), cost.IdleMappings},
		"alarm metrics": {alarmMetrics, cost.IdleAlarmMetrics},
		"dashboards":    {len(tp.ofType("CloudWatch::Dashboard")), cost.IdleDashboards},
		// The default stack's only other rule is its source's schedule.
		"rules that cost while idle": {len(tp.ofType("Events::Rule")) - 1, 2},
	} {
		if n[0] != n[1] {
			t.Errorf("the template has %d %s, and the idle cost counts %d", n[0], what, n[1])
		}
	}
	tp.expect(t, "schedule", map[string]any{"MemorySize": cost.ScheduleMB})
	tp.expect(t, "Sweep", map[string]any{"ScheduleExpression": fmt.Sprintf("rate(%v minute)", cost.SweepEvery.Minutes())})
	tp.expect(t, "Review", map[string]any{"ScheduleExpression": fmt.Sprintf("rate(%v minutes)", cost.ReviewEvery.Minutes())})
	if _, withFreeTier := cost.Idle(); cost.Total(withFreeTier) >= 2 {
		t.Errorf("with the free tier, an idle stack costs $%.2f a month", cost.Total(withFreeTier))
	}
}

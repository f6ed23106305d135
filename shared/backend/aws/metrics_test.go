package aws

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/cost/meter"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage/sweep"
)

// published reads the lines as CloudWatch does: only the declared metrics count.
func published(t *testing.T, out *bytes.Buffer) (lines []map[string]float64) {
	t.Helper()
	for line := range bytes.Lines(out.Bytes()) {
		var fields map[string]any
		var head struct {
			AWS struct {
				Timestamp         int64
				CloudWatchMetrics []struct {
					Dimensions [][]string
					Metrics    []struct{ Name string }
				}
			} `json:"_aws"`
		}
		must(t, json.Unmarshal(line, &fields))
		must(t, json.Unmarshal(line, &head))
		declared, values := head.AWS.CloudWatchMetrics[0], map[string]float64{}
		if fmt.Sprint(declared.Dimensions) != "[[Stack]]" || fields["Stack"] != "weft" || head.AWS.Timestamp == 0 {
			t.Errorf("the line is %s", line)
		}
		for _, m := range declared.Metrics {
			values[m.Name] = fields[m.Name].(float64)
		}
		lines = append(lines, values)
	}
	return lines
}

func TestAnInvocationWritesOneLineWithEachDollarOnce(t *testing.T) {
	var out bytes.Buffer
	costMeter := &costMeter{meter: meter.New(), metrics: &metrics{out: &out, stack: "weft", now: time.Now}}
	for range 2 {
		end := costMeter.invoke(0)
		costMeter.meter.Ran("amd64", 1024, time.Hour)
		costMeter.Return(costMeter.Take())
		for _, source := range []string{"news", "jobs"} {
			costMeter.metrics.counted(model.RunID{Source: source}, model.Counts{Requests: 5, Outcomes: map[model.Outcome]int{model.OK: 3, model.Blocked: 1}})
		}
		end()
	}
	lines, each := published(t, &out), cost.Usage{Calls: 2, AMD64GBSeconds: 3600}.Dollars()
	if len(lines) != 2 {
		t.Fatalf("two invocations wrote %s", &out)
	}
	for _, l := range lines {
		if l[MetricRequests] != 10 || l[MetricSettled] != 8 || l[MetricErrors] != 2 || math.Abs(l[MetricDollars]-each) > 1e-9 {
			t.Errorf("got %v, want $%v", l, each)
		}
	}
	if got := costMeter.Take().Dollars(); math.Abs(got-2*each) > 1e-9 {
		t.Errorf("the stages can book $%v, want $%v", got, 2*each)
	}
}

func TestTheIdleCostCountsTheReviewsMetrics(t *testing.T) {
	var out bytes.Buffer
	m := &metrics{out: &out, stack: "weft", now: time.Now}
	m.health(sweep.Health{Source: "news"}, "")
	m.deadLetters(3)
	lines := published(t, &out)
	if len(lines[0])+len(lines[1]) != cost.IdleMetrics || lines[1][MetricDeadLetters] != 3 {
		t.Errorf("a review writes %v, and the idle cost counts %d metrics", lines, cost.IdleMetrics)
	}
}

func TestOnlyASourceThatItsScheduleDoesNotRefreshIsBehind(t *testing.T) {
	for schedule, want := range map[string]float64{"": 0, "rate(1 day)": 0, "rate(12 hours)": 75} {
		var out bytes.Buffer
		m := &metrics{out: &out, stack: "weft", now: time.Now}
		m.health(sweep.Health{Source: "news", Stale: 0.75, Oldest: 30 * time.Hour, Silent: true}, schedule)
		if l := published(t, &out)[0]; l[MetricBehind] != want || l[MetricStale] != 75 || l[MetricStaleHours] != 30 || l[MetricSilent] != 1 {
			t.Errorf("with the schedule %q: %v", schedule, l)
		}
	}
}

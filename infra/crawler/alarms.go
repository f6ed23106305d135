package crawler

import (
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/model"
)

// alarm goes off when its metric is above a value in so many periods in a row.
type alarm struct {
	name, meaning string
	metric        awscloudwatch.IMetric
	above, times  float64
}

// alarms read few metrics, since CloudWatch charges for each beyond ten. cost.Idle has their number.
func (m monitoring) alarms() []alarm {
	return []alarm{
		{"errors", "Functions crashed, timed out or logged an error three times in ten minutes. weft doctor names them.",
			m.failures(), 2, 1},
		{"throttles", "Lambda refused to start functions, as the account runs too many. weft doctor checks its quota.",
			m.throttles(), 0, 1},
		{"backlog", "Fetched pages or new links have waited for ten minutes. weft doctor names the stage.",
			m.oldestMessage(), (10 * time.Minute).Seconds(), 1},
		// A period covers two reviews, so that a late review leaves no period without data.
		{"dead-letters", "A message failed too often. weft status shows why, and weft resume sends it again.",
			m.metric(aws.MetricDeadLetters, "Maximum", 2*reviewEvery), 0, 1},
		{"error-rate",
			"Over a quarter of the URLs failed or were blocked, for half an hour. weft status names the sources.",
			m.errorRate(), 25, 2},
		{"staleness", "Over half of a source's pages are stale, and its schedule is not catching up.",
			m.metric(aws.MetricBehind, "Maximum", 2*reviewEvery), 50, 2},
		{"silent-source", "A source is overdue, or its last run failed or yielded nothing. weft status names it.",
			m.metric(aws.MetricSilent, "Maximum", 2*reviewEvery), 0, 1},
		{"spending", "The metered cost of a day is over dailyBudget. weft pause stops a source.",
			m.metric(aws.MetricDollars, "Sum", day), m.DailyBudget, 1},
		{"sweep", "The sweep keeps failing, so runs may not end. Its log says why.",
			m.functions[model.Schedule].MetricErrors(nil), 2, 3},
	}
}

// failureLines matches what weft logs as an error, and Lambda's report of an invocation that did not succeed.
const failureLines = `{ $.level = "ERROR" || ($.type = "platform.report" && ` +
	`($.record.status = "error" || $.record.status = "failure" || $.record.status = "timeout")) }`

// failures counts every function's failures in one metric, from their logs. Lambda's own Errors would miss most,
// because an invocation that reports a failed message has succeeded.
func (m monitoring) failures() awscloudwatch.IMetric {
	// A filter cannot set a constant dimension, so the crawler's name is in the namespace.
	namespace, name := aws.MetricNamespace+"/"+m.Name, "Failures"
	for _, f := range append(model.Functions(), model.Function{Stage: render}) {
		if fn, ok := m.functions[f.Stage]; ok {
			awslogs.NewMetricFilter(m.scope, new(string(f.Stage)+"-failures"), &awslogs.MetricFilterProps{
				LogGroup: fn.LogGroup(), FilterPattern: awslogs.FilterPattern_Literal(new(failureLines)),
				MetricNamespace: &namespace, MetricName: &name,
			})
		}
	}
	return awscloudwatch.NewMetric(&awscloudwatch.MetricProps{
		Namespace: &namespace, MetricName: &name, Statistic: new("Sum"), Period: duration(10 * time.Minute),
	})
}

// throttles leaves out the later stages. A full account refuses every function alike, and a batch that it keeps from
// them grows old in its queue.
func (m monitoring) throttles() awscloudwatch.IMetric {
	return highest("throttled invocations", []model.Stage{model.Fetch, model.Parse, render},
		func(stage model.Stage) awscloudwatch.IMetric {
			if fn, ok := m.functions[stage]; ok {
				return fn.MetricThrottles(nil)
			}
			return nil
		})
}

// oldestMessage leaves out tickets and seeds files. A healthy crawl with many hosts, or a few long files, keeps those
// waiting for hours.
func (m monitoring) oldestMessage() awscloudwatch.IMetric {
	return highest("seconds that the oldest message has waited", []model.Stage{model.Parse, model.Dedup, model.LinkExtract},
		func(stage model.Stage) awscloudwatch.IMetric {
			return m.queues[stage][0].MetricApproximateAgeOfOldestMessage(nil)
		})
}

// highest is the largest of the stages' metrics. of returns nil for a stage that the crawler lacks.
func highest(label string, stages []model.Stage, of func(model.Stage) awscloudwatch.IMetric) awscloudwatch.IMetric {
	var terms []string
	using := map[string]awscloudwatch.IMetric{}
	for _, stage := range stages {
		if metric := of(stage); metric != nil {
			using[string(stage)] = metric
			terms = append(terms, fmt.Sprintf("FILL(%s, 0)", stage))
		}
	}
	return formula(label, "MAX(["+strings.Join(terms, ", ")+"])", 5*time.Minute, using)
}

// errorRate is 0 in a period with under 20 URLs, where a single failure would be a large share.
func (m monitoring) errorRate() awscloudwatch.IMetric {
	const period = 15 * time.Minute
	return formula("% failed or blocked", "IF(settled >= 20, 100 * FILL(errors, 0) / settled, 0)", period,
		map[string]awscloudwatch.IMetric{
			"errors": m.metric(aws.MetricErrors, "Sum", period), "settled": m.metric(aws.MetricSettled, "Sum", period),
		})
}

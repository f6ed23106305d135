package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatchactions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"
	"github.com/aws/jsii-runtime-go"

	"github.com/weftcrawl/weft/shared/backend/aws"
)

// metric is one that the functions write into their logs.
func (s *stack) metric(name, statistic string, period time.Duration) awscloudwatch.IMetric {
	return awscloudwatch.NewMetric(&awscloudwatch.MetricProps{
		Namespace: new(aws.MetricNamespace), MetricName: &name, DimensionsMap: &map[string]*string{aws.MetricDimension: &s.stack},
		Statistic: &statistic, Period: duration(period),
	})
}

func formula(label, expression string, period time.Duration, using map[string]awscloudwatch.IMetric) awscloudwatch.IMetric {
	return awscloudwatch.NewMathExpression(&awscloudwatch.MathExpressionProps{Label: &label, Expression: &expression, Period: duration(period), UsingMetrics: &using})
}

func (s *stack) deadLetters() awscloudwatch.IMetric {
	var terms []string
	using := map[string]awscloudwatch.IMetric{}
	for _, f := range functions() {
		if queue, ok := s.dead[f.stage]; ok {
			using[string(f.stage)] = queue.MetricApproximateNumberOfMessagesVisible(nil)
			terms = append(terms, fmt.Sprintf("FILL(%s, 0)", f.stage))
		}
	}
	return formula("dead letters", strings.Join(terms, " + "), 5*time.Minute, using)
}

// errorRate is 0 for a few URLs, of which one failure would be a large share.
func (s *stack) errorRate() awscloudwatch.IMetric {
	const period = 15 * time.Minute
	return formula("% failed or blocked", "IF(settled >= 20, 100 * FILL(errors, 0) / settled, 0)", period, map[string]awscloudwatch.IMetric{
		"errors": s.metric(aws.MetricErrors, "Sum", period), "settled": s.metric(aws.MetricSettled, "Sum", period),
	})
}

// addWatch declares the alarms, their topic and the dashboard, which has a plot for each alarm.
func (s *stack) addWatch() {
	notify := awscloudwatchactions.NewSnsAction(s.newTopic())
	var plots []awscloudwatch.IWidget
	for _, a := range []struct {
		name, meaning string
		metric        awscloudwatch.IMetric
		above, times  float64
	}{
		{"dead-letters", "A message failed five times. weft status shows why, and weft resume sends it again.", s.deadLetters(), 0, 1},
		{"error-rate", "Over a quarter of the URLs failed or were blocked, for half an hour. weft status names the sources.", s.errorRate(), 25, 2},
		// Two reviews to a period, so that a late one leaves no gap.
		{"staleness", "Over half of a source's pages are stale, and its schedule is not catching up.", s.metric(aws.MetricBehind, "Maximum", 2*reviewEvery), 50, 2},
		{"silent-source", "A source is overdue, or its last run failed or yielded nothing. weft status names it.", s.metric(aws.MetricSilent, "Maximum", 2*reviewEvery), 0, 1},
		{"spending", "The metered cost of a day is over dailyBudget. weft pause stops a source.", s.metric(aws.MetricDollars, "Sum", day), s.dailyBudget, 1},
		{"sweep", "The sweep keeps failing, so runs may not end. Its log says why.", s.functions[schedule].MetricErrors(nil), 2, 3},
	} {
		alarm := awscloudwatch.NewAlarm(s.scope, new(a.name+"-alarm"), &awscloudwatch.AlarmProps{
			AlarmName: new(s.stack + "-" + a.name), AlarmDescription: &a.meaning, Metric: a.metric, Threshold: &a.above, EvaluationPeriods: &a.times,
			ComparisonOperator: awscloudwatch.ComparisonOperator_GREATER_THAN_THRESHOLD, TreatMissingData: awscloudwatch.TreatMissingData_NOT_BREACHING,
		})
		alarm.AddAlarmAction(notify)
		plots = append(plots, awscloudwatch.NewGraphWidget(&awscloudwatch.GraphWidgetProps{
			Title: &a.name, Left: &[]awscloudwatch.IMetric{a.metric}, LeftAnnotations: &[]*awscloudwatch.HorizontalAnnotation{{Value: &a.above}},
		}))
	}
	s.addDashboard(plots)
}

func (s *stack) newTopic() awssns.Topic {
	topic := awssns.NewTopic(s.scope, new("Alarms"), &awssns.TopicProps{TopicName: new(s.stack + "-alarms"), EnforceSSL: new(true)})
	// The policy that requires TLS replaces the default one, which would have let the alarms publish.
	topic.AddToResourcePolicy(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Principals: &[]awsiam.IPrincipal{awsiam.NewServicePrincipal(new("cloudwatch.amazonaws.com"), nil)},
		Actions:    jsii.Strings("sns:Publish"),
		Resources:  &[]*string{topic.TopicArn()},
		Conditions: &map[string]any{"ArnLike": map[string]any{"aws:SourceArn": s.arn("cloudwatch", "alarm:"+s.stack+"-*")}},
	}))
	if s.alarmEmail != "" {
		awssns.NewSubscription(s.scope, new("AlarmEmail"), &awssns.SubscriptionProps{Topic: topic, Protocol: awssns.SubscriptionProtocol_EMAIL, Endpoint: &s.alarmEmail})
	}
	return topic
}

func (s *stack) addDashboard(plots []awscloudwatch.IWidget) {
	plot := func(title string, left, right awscloudwatch.IMetric) awscloudwatch.IWidget {
		return awscloudwatch.NewGraphWidget(&awscloudwatch.GraphWidgetProps{Title: &title, Left: &[]awscloudwatch.IMetric{left}, Right: &[]awscloudwatch.IMetric{right}})
	}
	plots = append(plots,
		plot("URLs and requests a minute", s.metric(aws.MetricSettled, "Sum", time.Minute), s.metric(aws.MetricRequests, "Sum", time.Minute)),
		plot("the stalest source", s.metric(aws.MetricStale, "Maximum", reviewEvery), s.metric(aws.MetricStaleHours, "Maximum", reviewEvery)),
	)
	// Each source's figures come from the log, where they cost nothing by the month.
	sources := awscloudwatch.NewLogQueryWidget(&awscloudwatch.LogQueryWidgetProps{
		Title: new("sources"), LogGroupNames: jsii.Strings(s.logGroupName(schedule)), Width: new(24.0), Height: new(12.0),
		QueryLines: jsii.Strings(
			`filter message = "health"`,
			fmt.Sprintf("stats latest(%s) as is_silent, latest(%s) as percent_stale, latest(%s) as hours_stale by source", aws.MetricSilent, aws.MetricStale, aws.MetricStaleHours),
			"sort is_silent desc, percent_stale desc",
		),
	})
	awscloudwatch.NewDashboard(s.scope, new("Dashboard"), &awscloudwatch.DashboardProps{
		// All regions share one list of dashboards.
		DashboardName: new(s.stack + "-" + *s.scope.Region()), DefaultInterval: duration(day),
		Widgets: &[]*[]awscloudwatch.IWidget{&plots, {sources}},
	})
}

package crawler

import (
	"fmt"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatchactions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"
	"github.com/aws/jsii-runtime-go"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/model"
)

// monitoring declares a stack's alarms and its CloudWatch dashboard.
type monitoring struct{ *builder }

// metric refers to a metric that the functions write into their logs.
func (m monitoring) metric(name, statistic string, period time.Duration) awscloudwatch.IMetric {
	return awscloudwatch.NewMetric(&awscloudwatch.MetricProps{
		Namespace: new(aws.MetricNamespace), MetricName: &name,
		DimensionsMap: &map[string]*string{aws.MetricDimension: &m.Name},
		Statistic:     &statistic, Period: duration(period),
	})
}

func formula(label, expression string, period time.Duration,
	using map[string]awscloudwatch.IMetric,
) awscloudwatch.IMetric {
	return awscloudwatch.NewMathExpression(&awscloudwatch.MathExpressionProps{
		Label: &label, Expression: &expression, Period: duration(period), UsingMetrics: &using,
	})
}

// add declares the alarms, their topic and the dashboard, which has a plot for each alarm.
func (m monitoring) add() awssns.Topic {
	topic := m.newTopic()
	notify := awscloudwatchactions.NewSnsAction(topic)
	var plots []awscloudwatch.IWidget
	for _, a := range m.alarms() {
		alarm := awscloudwatch.NewAlarm(m.scope, new(a.name+"-alarm"), &awscloudwatch.AlarmProps{
			AlarmName: new(m.Name + "-" + a.name), AlarmDescription: &a.meaning, Metric: a.metric,
			Threshold: &a.above, EvaluationPeriods: &a.times,
			ComparisonOperator: awscloudwatch.ComparisonOperator_GREATER_THAN_THRESHOLD,
			TreatMissingData:   awscloudwatch.TreatMissingData_NOT_BREACHING,
		})
		alarm.AddAlarmAction(notify)
		plots = append(plots, awscloudwatch.NewGraphWidget(&awscloudwatch.GraphWidgetProps{
			Title: &a.name, Left: &[]awscloudwatch.IMetric{a.metric},
			LeftAnnotations: &[]*awscloudwatch.HorizontalAnnotation{{Value: &a.above}},
		}))
	}
	m.addDashboard(plots)
	return topic
}

func (m monitoring) newTopic() awssns.Topic {
	topic := awssns.NewTopic(m.scope, new("Alarms"), &awssns.TopicProps{
		TopicName: new(m.Name + "-alarms"), EnforceSSL: new(true),
	})
	// The policy that requires TLS replaces the default one, which would have let the alarms publish.
	topic.AddToResourcePolicy(allowService("cloudwatch", "sns:Publish", topic.TopicArn(),
		"ArnLike", "aws:SourceArn", arn(m.stack, "cloudwatch", "alarm:"+m.Name+"-*")))
	if m.AlarmEmail != "" {
		awssns.NewSubscription(m.scope, new("AlarmEmail"), &awssns.SubscriptionProps{
			Topic: topic, Protocol: awssns.SubscriptionProtocol_EMAIL, Endpoint: &m.AlarmEmail,
		})
	}
	return topic
}

func (m monitoring) addDashboard(plots []awscloudwatch.IWidget) {
	plot := func(title string, left, right awscloudwatch.IMetric) awscloudwatch.IWidget {
		return awscloudwatch.NewGraphWidget(&awscloudwatch.GraphWidgetProps{
			Title: &title, Left: &[]awscloudwatch.IMetric{left}, Right: &[]awscloudwatch.IMetric{right},
		})
	}
	plots = append(plots,
		plot("URLs and requests a minute", m.metric(aws.MetricSettled, "Sum", time.Minute),
			m.metric(aws.MetricRequests, "Sum", time.Minute)),
		plot("the stalest source", m.metric(aws.MetricStale, "Maximum", reviewEvery),
			m.metric(aws.MetricStaleHours, "Maximum", reviewEvery)),
	)
	// Each source's figures come from the log, because a metric for each source would have a monthly fee.
	sources := awscloudwatch.NewLogQueryWidget(&awscloudwatch.LogQueryWidgetProps{
		Title: new("sources"), LogGroupNames: jsii.Strings(logGroupName(m.Name, model.Schedule)),
		Width: new(24.0), Height: new(12.0),
		QueryLines: jsii.Strings(
			`filter message = "health"`,
			fmt.Sprintf("stats latest(%s) as is_silent, latest(%s) as percent_stale, latest(%s) as hours_stale by source",
				aws.MetricSilent, aws.MetricStale, aws.MetricStaleHours),
			"sort is_silent desc, percent_stale desc",
		),
	})
	awscloudwatch.NewDashboard(m.scope, new("Dashboard"), &awscloudwatch.DashboardProps{
		// The name includes the region, because dashboard names are global.
		DashboardName: new(m.Name + "-" + *m.stack.Region()), DefaultInterval: duration(day),
		Widgets: &[]*[]awscloudwatch.IWidget{&plots, {sources}},
	})
}

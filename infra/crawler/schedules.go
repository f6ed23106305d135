package crawler

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsevents"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseventstargets"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/model"
)

const (
	// maxSchedules is EventBridge's 300 rules for a bus, less the sweep and the review. It also keeps
	// the stack under CloudFormation's 500 resources.
	maxSchedules = 298
	maxRuleName  = 64
	reviewEvery  = 15 * time.Minute
)

// addMaintenanceRules schedules the sweep and the review.
func (b *builder) addMaintenanceRules(fn awslambda.Function) {
	// The next sweep does whatever this one could not, so late or failed ones must not pile up.
	fn.ConfigureAsyncInvoke(&awslambda.EventInvokeConfigOptions{MaxEventAge: duration(time.Minute), RetryAttempts: new(0.0)})
	awsevents.NewRule(b.scope, new("Sweep"), &awsevents.RuleProps{
		Description: new("Wakes overdue hosts, sends stuck segments on and ends runs"),
		Schedule:    awsevents.Schedule_Rate(duration(time.Minute)),
		Targets:     &[]awsevents.IRuleTarget{awseventstargets.NewLambdaFunction(fn, nil)},
	})
	review, _ := json.Marshal(aws.ScheduleEvent{Review: true}) // it cannot fail for this type
	var event map[string]any                                   // The CDK does not accept Go structs.
	_ = json.Unmarshal(review, &event)
	awsevents.NewRule(b.scope, new("Review"), &awsevents.RuleProps{
		Description: new("Measures each source's staleness, and reports those that are overdue"),
		Schedule:    awsevents.Schedule_Rate(duration(reviewEvery)),
		Targets: &[]awsevents.IRuleTarget{awseventstargets.NewLambdaFunction(fn, &awseventstargets.LambdaFunctionProps{
			Event: awsevents.RuleTargetInput_FromObject(event),
		})},
	})
}

// addSchedules gives each source with a schedule a rule. They all send to the seed queue under one
// statement of its policy, since a permission for each would pass the 20 KB that a policy may have.
func (b *builder) addSchedules() error {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(b.sources.Named)), func(name string) bool {
		return b.sources.Named[name].Schedule == ""
	})
	if len(names) > maxSchedules {
		return fmt.Errorf("%d sources have a schedule, and a region has room for %d; "+
			"merge some, or give some another region", len(names), maxSchedules)
	}
	seeds := b.queues[model.Seed][0]
	allowed := seeds.AddToResourcePolicy(allowService("events", "sqs:SendMessage", seeds.QueueArn(),
		"ArnLike", "aws:SourceArn", arn(b.stack, "events", "rule/"+ruleName(b.Name, "*"))))
	rules := constructs.NewConstruct(b.scope, new("Schedule"))
	// A rate rule first fires as soon as it exists, so the seed function must already know the source.
	rules.Node().AddDependency(allowed.PolicyDependable, b.functions[model.Seed].Node().DefaultChild())
	for _, name := range names {
		input, _ := json.Marshal(model.Message{Stage: model.Seed, Source: name}) // it cannot fail for this type
		awsevents.NewCfnRule(rules, new("of-"+name), &awsevents.CfnRuleProps{
			Name:               new(ruleName(b.Name, name)),
			Description:        new("Recrawls source " + name),
			ScheduleExpression: new(b.sources.Named[name].Schedule),
			State:              new("ENABLED"),
			Targets: []any{
				&awsevents.CfnRule_TargetProperty{Id: new("seed"), Arn: seeds.QueueArn(), Input: new(string(input))},
			},
		})
	}
	return nil
}

// ruleName is STACK.SOURCE, ending in a hash if that is too long. A stack's name has no dot,
// so two stacks' rules never share a name.
func ruleName(stack, source string) string {
	name := stack + "." + source
	if len(name) <= maxRuleName {
		return name
	}
	hash := fmt.Sprintf("-%.4x", sha256.Sum256([]byte(source)))
	return name[:maxRuleName-len(hash)] + hash
}

package main

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/cdklabs/cdk-nag-go/cdknag/v2"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/model"
)

// A new account may run only ten functions at once, and the other stages need two of them.
const (
	newAccountConcurrency = 10
	spareConcurrency      = 2
)

// stack is one region's stack, with the resources that its other resources refer to.
type stack struct {
	options
	scope          awscdk.Stack
	bucket         awss3.Bucket
	frontier, seen awsdynamodb.Table
	// queues has one queue for each stage, and for fetch one for each host group.
	queues    map[model.Stage][]awssqs.Queue
	dead      map[model.Stage]awssqs.Queue
	functions map[model.Stage]awslambda.Function
	sources   aws.Sources
}

// addStacks declares a stack for each region. region is where cdk deploy would put one that names none.
func addStacks(app awscdk.App, o options, sources aws.Sources, build, region string) error {
	all, err := splitByRegion(o.stack, sources, region)
	if err != nil {
		return err
	}
	for _, p := range all {
		if err := addStack(app, o, p, build); err != nil {
			return err
		}
	}
	awscdk.Aspects_Of(app).Add(cdknag.NewAwsSolutionsChecks(nil), nil)
	return nil
}

func addStack(app awscdk.App, o options, p regionalStack, build string) error {
	rules, err := lifecycle(p.sources)
	if err != nil {
		return err
	}
	props := &awscdk.StackProps{StackName: &o.stack, Description: new("weft, a polite web crawler")}
	if p.region != "" {
		props.Env = &awscdk.Environment{Region: &p.region}
	}
	s := &stack{
		options: o, sources: p.sources, scope: awscdk.NewStack(app, &p.id, props),
		queues: map[model.Stage][]awssqs.Queue{}, dead: map[model.Stage]awssqs.Queue{},
		functions: map[model.Stage]awslambda.Function{},
	}
	s.addTables()
	s.addQueues()
	s.addBucket(rules)
	if err := s.addFunctions(build); err != nil {
		return err
	}
	if err := s.addSchedules(); err != nil {
		return err
	}
	addAthena(s.scope, o.stack, s.bucket, p.sources)
	monitoring{o, s.scope}.add(s.dead, s.functions[schedule])
	outputs, values := constructs.NewConstruct(s.scope, new("Outputs")), s.resources().Outputs()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		awscdk.NewCfnOutput(outputs, &name, &awscdk.CfnOutputProps{Key: &name, Value: new(values[name])})
	}

	if need := o.fetchConcurrency + spareConcurrency; need > newAccountConcurrency {
		awscdk.Annotations_Of(s.scope).AddWarningV2(new("weft:fetchConcurrency"), new(fmt.Sprintf(
			"fetch may run %d times at once, and will starve the other stages unless the account's Lambda "+
				"concurrency is well above %d. A new account has %d; aws lambda get-account-settings shows yours.",
			o.fetchConcurrency, need, newAccountConcurrency)), nil)
	}
	return nil
}

func (s *stack) resources() aws.Resources {
	r := aws.Resources{
		StackName: s.stack, BucketName: *s.bucket.BucketName(), FrontierTable: *s.frontier.TableName(),
		SeenTable:   *s.seen.TableName(),
		StageQueues: map[model.Stage]string{}, ResendAfter: s.resendAfter, VisitTime: s.visitTime,
	}
	if s.renders() {
		r.RenderFunction = functionName(s.stack, render)
	}
	for stage, queues := range s.queues {
		for _, q := range queues {
			if stage == model.Fetch {
				r.TicketQueues = append(r.TicketQueues, *q.QueueUrl())
			} else {
				r.StageQueues[stage] = *q.QueueUrl()
			}
		}
	}
	return r
}

// arn names a resource of the stack's account and region.
func arn(scope awscdk.Stack, service, resource string) string {
	return "arn:" + *scope.Partition() + ":" + service + ":" + *scope.Region() + ":" + *scope.Account() + ":" + resource
}

// suppress silences one of cdk-nag's rules on a construct; with patterns, only for the findings that they match.
func suppress(on constructs.IConstruct, rule, reason string, patterns ...string) {
	suppression := &cdknag.NagPackSuppression{Id: new("AwsSolutions-" + rule), Reason: &reason}
	if len(patterns) > 0 {
		var findings []any
		for _, p := range patterns {
			findings = append(findings, &cdknag.RegexAppliesTo{Regex: new("/" + p + "/")})
		}
		suppression.AppliesTo = &findings
	}
	cdknag.NagSuppressions_AddResourceSuppressions(on, &[]*cdknag.NagPackSuppression{suppression}, nil)
}

func duration(d time.Duration) awscdk.Duration { return awscdk.Duration_Seconds(new(d.Seconds())) }

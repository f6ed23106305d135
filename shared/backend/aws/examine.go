package aws

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/weftcrawl/weft/shared/doctor"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/status"
	"github.com/weftcrawl/weft/shared/store"
)

// Examine reads what weft doctor judges, and changes nothing. It fails only if it finds no weft stack: any other
// request that fails is a fact too.
func Examine(ctx context.Context, name, region string) (doctor.Facts, error) {
	cfg, err := loadCaller(ctx, region)
	if err != nil {
		return doctor.Facts{}, err
	}
	r, notFound := find(ctx, cfg, name)
	deployment, err := lastDeployment(ctx, cfg, name)
	f := doctor.Facts{Stack: name, Region: cfg.Region}
	f.Deployment = read[doctor.Deployment]("cloudformation:DescribeStacks")(deployment, err)
	// A stack has its outputs only once a deployment has succeeded. Until then, its state is all there is to judge.
	if err == nil && !deployment.HasOutputs && !deployment.Succeeded() {
		return f, nil
	}
	if notFound != nil {
		return f, notFound
	}
	s := Connect(cfg, r)
	e := examiner{s, store.New(s.Tables, s.Bucket), lambda.NewFromConfig(cfg)}
	if errorCode(err) == "ValidationError" {
		f.Deployment = read[doctor.Deployment]("cloudformation:DescribeStackResources")(
			deploymentOf(ctx, cfg, e.functionName(model.Seed)))
	}
	f.Resources, f.Now = e.resources(ctx), time.Now()
	return f, ctx.Err()
}

// read returns what turns the results of a request that needs the action into a reading.
func read[T any](action string) func(T, error) doctor.Reading[T] {
	return func(value T, err error) doctor.Reading[T] {
		return doctor.Reading[T]{Value: value, Failure: failure(action, err)}
	}
}

// examiner reads a stack's resources.
type examiner struct {
	*Stack
	store  *store.Store
	lambda *lambda.Client
}

// callerAccess is what the commands need to read results, start runs, upload seeds and redrive.
func callerAccess() Access {
	return Access{
		Frontier: []string{GetItems, Query, PutItem, DeleteItem}, Seen: []string{GetItems, Query},
		Opens:   []string{store.RowsPrefix, store.WARCPrefix, store.LinksPrefix, store.IndexPrefix, store.StagedPrefix},
		Puts:    []string{store.SeedsPrefix, store.StagedPrefix, store.IndexPrefix},
		Deletes: []string{store.IndexPrefix}, Lists: []string{store.RowsPrefix},
		Sends: []model.Stage{model.Seed, model.Fetch, model.Parse, model.Dedup, model.LinkExtract},
	}
}

func (e examiner) resources(ctx context.Context) *doctor.Resources {
	r := &doctor.Resources{
		Bucket:      e.BucketName,
		Format:      read[int](GetItems)(e.store.Format(ctx)),
		Unreserved:  read[int]("lambda:GetAccountSettings")(e.unreserved(ctx)),
		Caller:      e.attempt(ctx, callerAccess()),
		Rules:       read[[]doctor.Rule]("events:ListRuleNamesByTarget or events:DescribeRule")(e.rules(ctx)),
		Notifies:    read[bool]("s3:GetBucketNotification")(e.notifies(ctx)),
		DeadLetters: read[doctor.DeadLetters]("sqs:GetQueueAttributes or sqs:ReceiveMessage")(e.deadLetters(ctx)),
	}
	// The functions are probed in turn, so that a crawl in a new account is not throttled. The probes end once the stack
	// is known to be older, since its schedule function would take the probe for the event that starts a sweep.
	for _, f := range model.Functions() {
		r.Functions = append(r.Functions, e.function(ctx, f.Stage, e.functionName(f.Stage), !r.Older()))
	}
	if e.RenderFunction != "" {
		render := e.function(ctx, "render", e.RenderFunction, !r.Older())
		render.Invoked = true
		r.Functions = append(r.Functions, render)
	}
	last, err := e.store.LastSweep(ctx)
	r.LastSweep = read[model.Sweep](GetItems)(*last, err)
	return r
}

func (e examiner) functionName(stage model.Stage) string { return e.StackName + "-" + string(stage) }

func (e examiner) unreserved(ctx context.Context) (int, error) {
	out, err := e.lambda.GetAccountSettings(ctx, &lambda.GetAccountSettingsInput{})
	if err != nil {
		return 0, err
	}
	if out.AccountLimit == nil || out.AccountLimit.UnreservedConcurrentExecutions == nil {
		return 0, errors.New("the answer has no limit")
	}
	return int(*out.AccountLimit.UnreservedConcurrentExecutions), nil
}

// rules returns those that invoke the schedule function.
func (e examiner) rules(ctx context.Context) ([]doctor.Rule, error) {
	function, err := e.lambda.GetFunctionConfiguration(ctx,
		&lambda.GetFunctionConfigurationInput{FunctionName: new(e.functionName(model.Schedule))})
	if err != nil {
		return nil, err
	}
	client := eventbridge.NewFromConfig(e.AWS)
	names, err := client.ListRuleNamesByTarget(ctx, &eventbridge.ListRuleNamesByTargetInput{TargetArn: function.FunctionArn})
	if err != nil {
		return nil, err
	}
	var rules []doctor.Rule
	for _, name := range names.RuleNames {
		rule, err := client.DescribeRule(ctx, &eventbridge.DescribeRuleInput{Name: &name})
		if err != nil {
			return nil, err
		}
		rules = append(rules,
			doctor.Rule{Name: name, Schedule: aws.ToString(rule.ScheduleExpression), Enabled: rule.State != "DISABLED"})
	}
	return rules, nil
}

func (e examiner) notifies(ctx context.Context) (bool, error) {
	out, err := e.objects.GetBucketNotificationConfiguration(ctx,
		&s3.GetBucketNotificationConfigurationInput{Bucket: &e.BucketName})
	if err != nil {
		return false, err
	}
	// S3 returns a rule's name with a capital letter, however it was written.
	narrows := func(r s3types.FilterRule) bool {
		return !strings.EqualFold(string(r.Name), "prefix") || aws.ToString(r.Value) != store.SeedsPrefix
	}
	return slices.ContainsFunc(out.QueueConfigurations, func(c s3types.QueueConfiguration) bool {
		return lastField(c.QueueArn) == path.Base(e.StageQueues[model.Seed]) &&
			slices.Contains(c.Events, s3types.EventS3ObjectCreated) &&
			(c.Filter == nil || c.Filter.Key == nil || !slices.ContainsFunc(c.Filter.Key.FilterRules, narrows))
	}), nil
}

func lastField(arn *string) string {
	fields := strings.Split(aws.ToString(arn), ":")
	return fields[len(fields)-1]
}

func (e examiner) deadLetters(ctx context.Context) (doctor.DeadLetters, error) {
	var report status.Report
	err := status.Reader{Store: e.store, DeadLetters: e.DeadLetters}.ReadDeadLetters(ctx, &report)
	causes := model.Map(report.Faults, func(f status.Fault) string { return f.What + ": " + f.Cause })
	return doctor.DeadLetters{Total: report.DeadLetters, Causes: causes}, err
}

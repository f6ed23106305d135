package crawler

import (
	"fmt"
	"os"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/model"
)

func (b *builder) addFunction(f model.Function, code awslambda.Code, env map[string]string) {
	logs := b.newLogGroup(f.Stage)
	// Go's collector does not know the function's memory, and would let the heap double past it.
	variables := map[string]*string{"GOMEMLIMIT": new(fmt.Sprintf("%dMiB", model.HeapLimitMB(f.MemoryMB)))}
	for key, value := range env {
		variables[key] = &value
	}
	fn := awslambda.NewFunction(b.scope, new(string(f.Stage)), &awslambda.FunctionProps{
		FunctionName:  new(functionName(b.Name, f.Stage)),
		Runtime:       awslambda.Runtime_PROVIDED_AL2023(),
		Architecture:  b.Arch.lambda(),
		Handler:       new("bootstrap"),
		Code:          code,
		MemorySize:    new(float64(f.MemoryMB)),
		Timeout:       duration(f.Timeout),
		Environment:   &variables,
		Role:          b.newRole(f.Stage, logs),
		LogGroup:      logs,
		LoggingFormat: awslambda.LoggingFormat_JSON,
		// A crawl is a loop through the queues, which Lambda would cut after about 16 hops.
		RecursiveLoop: awslambda.RecursiveLoop_ALLOW,
	})
	b.registerFunction(f.Stage, fn)
	if f.Stage == model.Schedule {
		b.addMaintenanceRules(fn)
	}
	for group, queue := range b.queues[f.Stage] {
		// One message for each invocation: a segment or a seeds file that crashes the function must not fail others.
		mapping := &awslambda.EventSourceMappingOptions{
			EventSourceArn: queue.QueueArn(), BatchSize: new(1.0), ReportBatchItemFailures: new(true),
			// The limit is on the mapping, because reserved concurrency fails to deploy in a new account.
			MaxConcurrency: new(float64(b.limit(f, group))),
		}
		if f.Stage == model.Fetch {
			mapping.BatchSize = new(10.0)
		}
		fn.AddEventSourceMapping(new(fmt.Sprintf("mapping-%d", group)), mapping)
	}
}

func (b *builder) registerFunction(stage model.Stage, fn awslambda.Function) {
	// The function already refers to its role, so cfn-lint reports the CDK's DependsOn as redundant.
	fn.Node().DefaultChild().(awslambda.CfnFunction).AddDeletionOverride(new("DependsOn"))
	b.functions[stage] = fn
}

func functionName(stack string, stage model.Stage) string { return stack + "-" + string(stage) }

func logGroupName(stack string, stage model.Stage) string {
	return "/aws/lambda/" + functionName(stack, stage)
}

func (b *builder) newLogGroup(stage model.Stage) awslogs.LogGroup {
	return awslogs.NewLogGroup(b.scope, new(string(stage)+"-logs"), &awslogs.LogGroupProps{
		LogGroupName:  new(logGroupName(b.Name, stage)),
		Retention:     awslogs.RetentionDays_ONE_MONTH,
		RemovalPolicy: awscdk.RemovalPolicy_DESTROY,
	})
}

func (b *builder) addFunctions() error {
	packed, err := os.MkdirTemp("", "weft-functions-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(packed) // The CDK copies an asset as soon as it is declared.
	settings, err := encodeSources(b.sources)
	if err != nil {
		return err
	}
	env := b.resources().Environment()
	for _, f := range model.Functions() {
		files := map[string][]byte{}
		if f.Stage == model.Seed || f.Stage == model.Schedule {
			files[aws.SourcesFile] = settings
		}
		dir, err := b.pack(packed, f.Stage, b.Arch, files)
		if err != nil {
			return err
		}
		b.addFunction(f, zipOf(dir), env)
	}
	if !b.renders() {
		return nil
	}
	return b.addRender(packed)
}

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"

	"github.com/weftcrawl/weft/shared/model"
)

// schedule is the function that runs the sweep and the review. EventBridge rules invoke it, so it has no queue.
const schedule model.Stage = "schedule"

// oneCPU is the memory, in MB, that comes with a whole vCPU.
const oneCPU = 1769

// function is the memory, in MB, and the timeout of one stage's function.
type function struct {
	stage   model.Stage
	memory  int
	timeout time.Duration
}

func functions() []function {
	return []function{
		{model.Seed, oneCPU, 15 * time.Minute},
		{model.Fetch, 1024, model.FetchTimeout},
		{model.Parse, oneCPU, model.ParseTimeout},
		{model.Dedup, 1024, 2 * time.Minute},
		{model.LinkExtract, 1024, 5 * time.Minute},
		{schedule, 512, 2 * time.Minute},
	}
}

func (s *stack) addFunction(f function, code string, env map[string]string) {
	logs := s.newLogGroup(f.stage)
	// Go's collector does not know the function's memory, and would let the heap double past it.
	variables := map[string]*string{"GOMEMLIMIT": new(fmt.Sprintf("%dMiB", f.memory*4/5))}
	for key, value := range env {
		variables[key] = &value
	}
	fn := awslambda.NewFunction(s.scope, new(string(f.stage)), &awslambda.FunctionProps{
		FunctionName:  new(functionName(s.stack, f.stage)),
		Runtime:       awslambda.Runtime_PROVIDED_AL2023(),
		Architecture:  s.architecture(),
		Handler:       new("bootstrap"),
		Code:          awslambda.Code_FromAsset(&code, nil),
		MemorySize:    new(float64(f.memory)),
		Timeout:       duration(f.timeout),
		Environment:   &variables,
		Role:          s.newRole(f.stage, logs),
		LogGroup:      logs,
		LoggingFormat: awslambda.LoggingFormat_JSON,
		// A crawl is a loop through the queues, which Lambda would cut after about 16 hops.
		RecursiveLoop: awslambda.RecursiveLoop_ALLOW,
	})
	s.registerFunction(f.stage, fn)
	if f.stage == schedule {
		s.addMaintenanceRules(fn)
	}
	for group, queue := range s.queues[f.stage] {
		// One message for each invocation: a segment or a seeds file that crashes the function must not fail others.
		mapping := &awslambda.EventSourceMappingOptions{
			EventSourceArn: queue.QueueArn(), BatchSize: new(1.0), ReportBatchItemFailures: new(true),
		}
		if f.stage == model.Fetch {
			// The limit is on the mapping, because reserved concurrency fails to deploy in a new account.
			mapping.BatchSize, mapping.MaxConcurrency = new(10.0), new(float64(s.concurrency(group)))
		}
		fn.AddEventSourceMapping(new(fmt.Sprintf("mapping-%d", group)), mapping)
	}
}

func (s *stack) registerFunction(stage model.Stage, fn awslambda.Function) {
	// The function already refers to its role, so cfn-lint reports the CDK's DependsOn as redundant.
	fn.Node().DefaultChild().(awslambda.CfnFunction).AddDeletionOverride(new("DependsOn"))
	s.functions[stage] = fn
}

func functionName(stack string, stage model.Stage) string { return stack + "-" + string(stage) }

func logGroupName(stack string, stage model.Stage) string {
	return "/aws/lambda/" + functionName(stack, stage)
}

func (s *stack) newLogGroup(stage model.Stage) awslogs.LogGroup {
	return awslogs.NewLogGroup(s.scope, new(string(stage)+"-logs"), &awslogs.LogGroupProps{
		LogGroupName:  new(logGroupName(s.stack, stage)),
		Retention:     awslogs.RetentionDays_ONE_MONTH,
		RemovalPolicy: awscdk.RemovalPolicy_DESTROY,
	})
}

func (s *stack) architecture() awslambda.Architecture {
	if s.arch == "amd64" {
		return awslambda.Architecture_X86_64()
	}
	return awslambda.Architecture_ARM_64()
}

// addFunctions declares every function. build has a folder for each, with its bootstrap binary.
func (s *stack) addFunctions(build string) error {
	packed, err := os.MkdirTemp("", "weft-functions-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(packed) // The CDK copies an asset as soon as it is declared.
	env := s.resources().Environment()
	for _, f := range functions() {
		code := filepath.Join(build, string(f.stage))
		if f.stage == model.Seed || f.stage == schedule {
			built := code
			code = filepath.Join(packed, string(f.stage))
			if err := packSources(code, built, s.sources); err != nil {
				return err
			}
		}
		s.addFunction(f, code, env)
	}
	if !s.renders() {
		return nil
	}
	return s.addRender(filepath.Join(packed, string(render)), filepath.Join(build, string(render)))
}

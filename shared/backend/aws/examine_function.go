package aws

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"

	"github.com/weftcrawl/weft/shared/doctor"
	"github.com/weftcrawl/weft/shared/model"
)

func (e examiner) function(ctx context.Context, stage model.Stage, name string, probe bool) doctor.Function {
	f := doctor.Function{
		Stage: stage, Name: name, Queues: model.Map(e.queuesOf(stage), path.Base),
		Config:   read[doctor.Config]("lambda:GetFunctionConfiguration")(e.config(ctx, name)),
		Reserved: read[*int]("lambda:GetFunctionConcurrency")(e.reserved(ctx, name)),
		Loops:    read[bool]("lambda:GetFunctionRecursionConfig")(e.loops(ctx, name)),
	}
	if len(f.Queues) > 0 {
		f.Mappings = read[[]doctor.Mapping]("lambda:ListEventSourceMappings")(e.mappings(ctx, name))
	}
	if probe {
		f.Probe = read[doctor.Probe]("lambda:InvokeFunction")(e.probe(ctx, stage, name))
	}
	return f
}

// config does not use GetFunction, whose permission also gives the code, and with it the settings.
func (e examiner) config(ctx context.Context, name string) (doctor.Config, error) {
	out, err := e.lambda.GetFunctionConfiguration(ctx, &lambda.GetFunctionConfigurationInput{FunctionName: &name})
	if err != nil {
		return doctor.Config{}, err
	}
	return doctor.Config{
		State: string(out.State), StateReason: aws.ToString(out.StateReason), MemoryMB: int(aws.ToInt32(out.MemorySize)),
	}, nil
}

func (e examiner) reserved(ctx context.Context, name string) (*int, error) {
	out, err := e.lambda.GetFunctionConcurrency(ctx, &lambda.GetFunctionConcurrencyInput{FunctionName: &name})
	if err != nil || out.ReservedConcurrentExecutions == nil {
		return nil, err
	}
	return new(int(*out.ReservedConcurrentExecutions)), nil
}

func (e examiner) loops(ctx context.Context, name string) (bool, error) {
	out, err := e.lambda.GetFunctionRecursionConfig(ctx, &lambda.GetFunctionRecursionConfigInput{FunctionName: &name})
	return err == nil && out.RecursiveLoop == types.RecursiveLoopAllow, err
}

// mappings reads one page, which holds 100: a stack has at most 16 for a function.
func (e examiner) mappings(ctx context.Context, name string) ([]doctor.Mapping, error) {
	out, err := e.lambda.ListEventSourceMappings(ctx,
		&lambda.ListEventSourceMappingsInput{FunctionName: &name, MaxItems: new(int32(100))})
	if err != nil {
		return nil, err
	}
	return model.Map(out.EventSourceMappings, func(c types.EventSourceMappingConfiguration) doctor.Mapping {
		m := doctor.Mapping{
			ID: aws.ToString(c.UUID), Queue: lastField(c.EventSourceArn), State: aws.ToString(c.State),
			LastResult: aws.ToString(c.LastProcessingResult),
		}
		if c.ScalingConfig != nil {
			m.Limit = int(aws.ToInt32(c.ScalingConfig.MaximumConcurrency))
		}
		return m
	}), nil
}

func (e examiner) probe(ctx context.Context, stage model.Stage, name string) (answer doctor.Probe, err error) {
	out, err := e.lambda.Invoke(ctx, &lambda.InvokeInput{FunctionName: &name, Payload: fmt.Appendf(nil, probeEvent, stage)})
	if err != nil {
		return answer, err
	}
	if out.FunctionError == nil {
		err = json.Unmarshal(out.Payload, &answer)
		return answer, err
	}
	// Lambda answers 200 for a function that fails, also for one that does not start.
	crash := struct{ ErrorType, ErrorMessage string }{ErrorType: *out.FunctionError}
	if json.Unmarshal(out.Payload, &crash) != nil {
		crash.ErrorMessage = string(out.Payload)
	}
	return doctor.Probe{Crash: strings.TrimSpace(crash.ErrorType + ": " + crash.ErrorMessage)}, nil
}

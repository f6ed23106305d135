package aws

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsretry "github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/lambda"

	"github.com/weftcrawl/weft/shared/model"
)

// find takes the name of a CloudFormation stack with one crawler, or that of a crawler in any stack.
func find(ctx context.Context, cfg aws.Config, name string) (Resources, error) {
	r, notInOutputs := inOutputs(ctx, cfg, name)
	if notInOutputs == nil {
		return r, nil
	}
	// Every function's environment repeats the outputs.
	out, err := lambda.NewFromConfig(cfg).GetFunctionConfiguration(ctx,
		&lambda.GetFunctionConfigurationInput{FunctionName: new(name + "-" + string(model.Seed))},
		func(o *lambda.Options) { o.RetryMaxAttempts = awsretry.DefaultMaxAttempts })
	if errorCode(err) == "AccessDeniedException" {
		return r, fmt.Errorf("%w. To find a crawler of that name inside another stack, "+
			"the credentials need lambda:GetFunctionConfiguration", notInOutputs)
	}
	if err != nil || out.Environment == nil {
		return r, notInOutputs
	}
	r, err = readResources(func(output string) string { return out.Environment.Variables[variable(output)] })
	if err != nil {
		return r, notInOutputs
	}
	return r, nil
}

func inOutputs(ctx context.Context, cfg aws.Config, name string) (Resources, error) {
	out, err := cloudformation.NewFromConfig(cfg).DescribeStacks(ctx,
		&cloudformation.DescribeStacksInput{StackName: &name},
		func(o *cloudformation.Options) { o.RetryMaxAttempts = awsretry.DefaultMaxAttempts })
	if err != nil {
		return Resources{}, explain(err, name, cfg.Region)
	}
	outputs, status := map[string]string{}, ""
	for _, stack := range out.Stacks {
		status = string(stack.StackStatus)
		for _, o := range stack.Outputs {
			outputs[aws.ToString(o.OutputKey)] = aws.ToString(o.OutputValue)
		}
	}
	crawlers := crawlersIn(outputs)
	if r, ok := crawlers[name]; ok {
		return r, nil
	}
	switch names := slices.Sorted(maps.Keys(crawlers)); len(names) {
	case 0:
		_, err := readResources(func(name string) string { return outputs[name] })
		return Resources{}, fmt.Errorf("stack %s in %s (%s) is not a deployed weft stack: output %w; "+
			"check the name, or run cdk deploy", name, cfg.Region, status, err)
	case 1:
		return crawlers[names[0]], nil
	default:
		return Resources{}, fmt.Errorf("stack %s in %s has the crawlers %s; give --stack one of those names",
			name, cfg.Region, strings.Join(names, ", "))
	}
}

// crawlersIn returns a stack's crawlers by their names. The outputs of each have a common prefix, which is empty in
// weft's own stack.
func crawlersIn(outputs map[string]string) map[string]Resources {
	crawlers := map[string]Resources{}
	for key := range outputs {
		prefix, ok := strings.CutSuffix(key, "StackName")
		if !ok {
			continue
		}
		if r, err := readResources(func(name string) string { return outputs[prefix+name] }); err == nil {
			crawlers[r.StackName] = r
		}
	}
	return crawlers
}

package aws

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"github.com/weftcrawl/weft/shared/doctor"
)

// lastDeployment describes a CloudFormation stack.
func lastDeployment(ctx context.Context, cfg aws.Config, stack string) (doctor.Deployment, error) {
	out, err := cloudformation.NewFromConfig(cfg).DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &stack})
	if err != nil || len(out.Stacks) == 0 {
		return doctor.Deployment{}, cmp.Or(err, errors.New("the answer has no stack"))
	}
	s := out.Stacks[0]
	d := doctor.Deployment{
		Stack: stack, State: string(s.StackStatus), At: aws.ToTime(cmp.Or(s.LastUpdatedTime, s.CreationTime)),
		HasOutputs: len(s.Outputs) > 0,
	}
	if doctor.DeployFailed(d.State) {
		d.Error = read[string]("cloudformation:DescribeStackEvents")(deployError(ctx, cfg, stack))
	}
	return d, nil
}

// deploymentOf describes the stack that holds a function, for a crawler inside a stack of another name.
func deploymentOf(ctx context.Context, cfg aws.Config, function string) (doctor.Deployment, error) {
	out, err := cloudformation.NewFromConfig(cfg).DescribeStackResources(ctx,
		&cloudformation.DescribeStackResourcesInput{PhysicalResourceId: &function})
	if err != nil || len(out.StackResources) == 0 {
		return doctor.Deployment{}, cmp.Or(err, errors.New("no stack holds "+function))
	}
	return lastDeployment(ctx, cfg, aws.ToString(out.StackResources[0].StackName))
}

// deployError returns the first error of a stack's last deployment, of which the later ones are consequences.
func deployError(ctx context.Context, cfg aws.Config, stack string) (first string, err error) {
	pages := cloudformation.NewDescribeStackEventsPaginator(cloudformation.NewFromConfig(cfg),
		&cloudformation.DescribeStackEventsInput{StackName: &stack})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return "", err
		}
		// The newest event comes first.
		for _, e := range page.StackEvents {
			id, reason := aws.ToString(e.LogicalResourceId), aws.ToString(e.ResourceStatusReason)
			if id == stack && reason == "User Initiated" && !strings.Contains(string(e.ResourceStatus), "ROLLBACK") {
				return first, nil
			}
			if doctor.DeployFailed(string(e.ResourceStatus)) && reason != "" && !strings.HasSuffix(reason, " cancelled") {
				first = id + ": " + reason
			}
		}
	}
	return first, nil
}

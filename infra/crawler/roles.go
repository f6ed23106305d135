package crawler

import (
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/jsii-runtime-go"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/model"
)

// newRole writes a stage's policy out, since the CDK's grants allow more than the adapters use.
func (b *builder) newRole(stage model.Stage, logs awslogs.LogGroup) awsiam.Role {
	a, policy := aws.AccessOf(stage), awsiam.NewPolicyDocument(nil)
	allow := func(resources []string, actions ...string) awsiam.PolicyStatement {
		statement := awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
			Actions: jsii.Strings(actions...), Resources: jsii.Strings(resources...),
		})
		if len(resources) > 0 && len(actions) > 0 {
			policy.AddStatements(statement)
		}
		return statement
	}
	allow([]string{*logs.LogGroupArn()}, "logs:CreateLogStream", "logs:PutLogEvents")

	allow([]string{*b.frontier.TableArn()}, a.Frontier...)
	allow([]string{*b.seen.TableArn()}, a.Seen...)
	if a.Due {
		allow([]string{*b.frontier.TableArn() + "/index/" + aws.DueIndex}, aws.Query)
	}

	objects := *b.bucket.BucketArn() + "/"
	allow(within(objects, a.Opens), "s3:GetObject")
	allow(within(objects, a.Puts), "s3:PutObject")
	allow(within(objects, a.Deletes), "s3:DeleteObject")
	// Without ListBucket, S3 returns 403 for a missing key. A GET carries no s3:prefix, so no condition can narrow it.
	if len(a.Opens) > 0 {
		allow([]string{*b.bucket.BucketArn()}, "s3:ListBucket")
	} else if len(a.Lists) > 0 {
		allow([]string{*b.bucket.BucketArn()}, "s3:ListBucket").AddCondition(new("StringLike"),
			map[string]any{"s3:prefix": within("", a.Lists)})
	}

	allow(b.queueARNs(stage), "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:ChangeMessageVisibility",
		"sqs:GetQueueAttributes")
	allow(b.queueARNs(a.Sends...), "sqs:SendMessage")
	if stage == model.Schedule {
		// The sweep reads a queue's depth before it sends a message again, and the review counts the dead letters.
		allow(append(b.queueARNs(a.Sends...), b.deadARNs()...), "sqs:GetQueueAttributes")
	}
	if a.Publishes {
		allow([]string{arn(b.stack, "events", "event-bus/default")}, "events:PutEvents").
			AddCondition(new("StringEquals"), map[string]any{"events:source": model.EventSource})
	}
	if stage == model.Fetch && b.renders() {
		allow([]string{arn(b.stack, "lambda", "function:"+functionName(b.Name, render))}, "lambda:InvokeFunction")
	}
	if a.Secrets || a.Webhooks {
		allow(b.parameterARNs(parameters(b.sources, !a.Secrets)), "ssm:GetParameter")
	}

	role := awsiam.NewRole(b.scope, new(string(stage)+"-role"), &awsiam.RoleProps{
		AssumedBy:      awsiam.NewServicePrincipal(new("lambda.amazonaws.com"), nil),
		InlinePolicies: &map[string]awsiam.PolicyDocument{string(stage): policy},
	})
	suppress(role, "IAM5", "Objects and secrets are named at run time, "+
		"so each grant covers one folder of the bucket or the stack's own parameter path.",
		`^Resource::<\w*Bucket\w+\.Arn>\/\w+\/\*$`, `^Resource::arn:.*:parameter\/weft\/[\w-]+\/\*$`)
	return role
}

// allowService returns a statement for a resource's policy, which lets one of AWS's services act if a condition holds.
func allowService(service, action string, resource *string, operator, key, value string) awsiam.PolicyStatement {
	return awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Principals: &[]awsiam.IPrincipal{awsiam.NewServicePrincipal(new(service+".amazonaws.com"), nil)},
		Actions:    jsii.Strings(action),
		Resources:  &[]*string{resource},
		Conditions: &map[string]any{operator: map[string]any{key: value}},
	})
}

// within returns a pattern for all that is in each folder.
func within(root string, folders []string) []string {
	var patterns []string
	for _, folder := range folders {
		patterns = append(patterns, root+folder+"*")
	}
	return patterns
}

func (b *builder) queueARNs(stages ...model.Stage) []string {
	var arns []string
	for _, stage := range stages {
		for _, q := range b.queues[stage] {
			arns = append(arns, *q.QueueArn())
		}
	}
	return arns
}

// parameterARNs covers the stack's own path, and each of the named parameters outside it.
func (b *builder) parameterARNs(names []string) []string {
	own := aws.SecretsPath(b.Name)
	root := arn(b.stack, "ssm", "parameter/")
	arns := []string{root + own[1:] + "*"}
	for _, name := range names {
		if strings.HasPrefix(name, own) {
			continue
		}
		// A version or a label after the name is no part of the ARN.
		if fields := strings.Split(name, ":"); fields[0] == "arn" && len(fields) >= 6 {
			arns = append(arns, strings.Join(fields[:6], ":"))
		} else {
			arns = append(arns, root+strings.TrimPrefix(fields[0], "/"))
		}
	}
	slices.Sort(arns)
	return slices.Compact(arns)
}

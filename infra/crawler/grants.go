package crawler

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/jsii-runtime-go"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// GrantRead allows the commands that only look, such as weft export, why and status, and reading the objects that
// events name. The tables hold the cookies that sites have set.
func (c *Crawler) GrantRead(to awsiam.IGrantable) {
	b := c.parts
	grant(to, []string{*b.stack.StackId()}, "cloudformation:DescribeStacks")
	// weft --stack reads the seed function's environment if the crawler's name is not its stack's.
	grant(to, []string{*b.functions[model.Seed].FunctionArn()}, "lambda:GetFunctionConfiguration")
	grant(to, c.tableARNs(), "dynamodb:BatchGetItem", "dynamodb:Query")
	grant(to, []string{*c.Bucket.BucketArn()}, "s3:ListBucket")
	grant(to, c.crawledObjects(), "s3:GetObject")
	grant(to, b.deadARNs(), "sqs:GetQueueAttributes", "sqs:ReceiveMessage", "sqs:ChangeMessageVisibility")
}

// GrantOperate allows what GrantRead does, and uploading seeds, crawling, pausing, purging and deleting. The grantee
// chooses a run's settings, so it can have fetch send any of the crawler's secrets to a site.
func (c *Crawler) GrantOperate(to awsiam.IGrantable) {
	b := c.parts
	c.GrantRead(to)
	grant(to, c.tableARNs(), "dynamodb:PutItem", "dynamodb:DeleteItem", "dynamodb:Scan")
	grant(to, append(c.crawledObjects(), *c.Bucket.BucketArn()+"/"+store.SeedsPrefix+"*"),
		"s3:PutObject", "s3:DeleteObject")
	grant(to, b.queueARNs(model.Seed, model.Fetch, model.Parse, model.Dedup, model.LinkExtract),
		"sqs:SendMessage", "sqs:GetQueueAttributes")
	grant(to, b.deadARNs(), "sqs:DeleteMessage")
}

func grant(to awsiam.IGrantable, resources []string, actions ...string) {
	awsiam.Grant_AddToPrincipal(&awsiam.GrantOnPrincipalOptions{
		Grantee: to, Actions: jsii.Strings(actions...), ResourceArns: jsii.Strings(resources...),
	})
}

func (c *Crawler) tableARNs() []string { return []string{*c.Frontier.TableArn(), *c.Seen.TableArn()} }

func (c *Crawler) crawledObjects() []string {
	return within(*c.Bucket.BucketArn()+"/",
		[]string{store.RowsPrefix, store.WARCPrefix, store.LinksPrefix, store.IndexPrefix, store.StagedPrefix})
}

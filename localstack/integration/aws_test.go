//go:build integration

package integration_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"path"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/klauspost/compress/zstd"

	"github.com/weftcrawl/weft/localstack/logs"
	weftaws "github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/model"
)

// resources returns the physical IDs of the stack's resources of one type.
func (d *deployment) resources(t *testing.T, kind string) []string {
	t.Helper()
	out, err := cloudformation.NewFromConfig(d.AWS).DescribeStackResources(context.Background(), &cloudformation.DescribeStackResourcesInput{StackName: &d.StackName})
	must(t, err)
	var ids []string
	for _, r := range out.StackResources {
		if aws.ToString(r.ResourceType) == kind {
			ids = append(ids, *r.PhysicalResourceId)
		}
	}
	if len(ids) == 0 {
		t.Fatalf("the stack has no %s", kind)
	}
	return ids
}

func (d *deployment) template(t *testing.T) string {
	t.Helper()
	out, err := cloudformation.NewFromConfig(d.AWS).GetTemplate(t.Context(), &cloudformation.GetTemplateInput{StackName: &d.StackName})
	must(t, err)
	return *out.TemplateBody
}

// pause turns the mappings and the rules off, and waits until no function holds a message. They
// come back on with resume, or at the end of the test. Pauses must not overlap.
func (d *deployment) pause(t *testing.T) (resume func()) {
	t.Helper()
	resume = d.turnOff(t)
	d.awaitIdle(t)
	return resume
}

func (d *deployment) turnOff(t *testing.T) (resume func()) {
	t.Helper()
	resume = sync.OnceFunc(func() { d.setTriggers(t, true) })
	t.Cleanup(resume)
	d.setTriggers(t, false)
	return resume
}

func (d *deployment) awaitIdle(t *testing.T) {
	t.Helper()
	queues := d.queues(t)
	await(t, "the functions to finish", func() bool {
		return d.count(t, types.QueueAttributeNameApproximateNumberOfMessagesNotVisible, queues) == 0
	})
}

func (d *deployment) setTriggers(t *testing.T, on bool) {
	t.Helper()
	ctx := context.Background() // the test's own has ended by the time of its cleanup
	rules, functions := eventbridge.NewFromConfig(d.AWS), lambda.NewFromConfig(d.AWS)
	for _, name := range d.resources(t, "AWS::Events::Rule") {
		var err error
		if on {
			_, err = rules.EnableRule(ctx, &eventbridge.EnableRuleInput{Name: &name})
		} else {
			_, err = rules.DisableRule(ctx, &eventbridge.DisableRuleInput{Name: &name})
		}
		must(t, err)
	}
	for _, id := range d.resources(t, "AWS::Lambda::EventSourceMapping") {
		_, err := functions.UpdateEventSourceMapping(ctx, &lambda.UpdateEventSourceMappingInput{UUID: &id, Enabled: &on})
		must(t, err)
		await(t, "a mapping to change", func() bool {
			out, err := functions.GetEventSourceMapping(ctx, &lambda.GetEventSourceMappingInput{UUID: &id})
			must(t, err)
			return aws.ToString(out.State) == map[bool]string{true: "Enabled", false: "Disabled"}[on]
		})
	}
}

// queues returns the URL of every queue, the dead-letter queues too.
func (d *deployment) queues(t *testing.T) []string {
	t.Helper()
	var urls []string
	for _, id := range d.resources(t, "AWS::SQS::Queue") {
		out, err := sqs.NewFromConfig(d.AWS).GetQueueUrl(t.Context(), &sqs.GetQueueUrlInput{QueueName: new(path.Base(id))})
		must(t, err)
		urls = append(urls, *out.QueueUrl)
	}
	return urls
}

func (d *deployment) count(t *testing.T, attribute types.QueueAttributeName, queues []string) int {
	t.Helper()
	sum := 0
	for _, url := range queues {
		out, err := sqs.NewFromConfig(d.AWS).GetQueueAttributes(t.Context(), &sqs.GetQueueAttributesInput{QueueUrl: &url, AttributeNames: []types.QueueAttributeName{attribute}})
		must(t, err)
		n, err := strconv.Atoi(out.Attributes[string(attribute)])
		must(t, err)
		sum += n
	}
	return sum
}

// purge empties every queue, and returns how many messages were waiting.
func (d *deployment) purge(t *testing.T) int {
	t.Helper()
	queues := d.queues(t)
	lost := d.count(t, types.QueueAttributeNameApproximateNumberOfMessages, queues)
	for _, url := range queues {
		_, err := sqs.NewFromConfig(d.AWS).PurgeQueue(t.Context(), &sqs.PurgeQueueInput{QueueUrl: &url})
		must(t, err)
	}
	return lost
}

// receive takes some of a stage's messages off its queues. The stack must be paused.
func (d *deployment) receive(t *testing.T, stage model.Stage) []model.Message {
	t.Helper()
	client, queues := sqs.NewFromConfig(d.AWS), d.TicketQueues
	if stage != model.Fetch {
		queues = []string{d.StageQueues[stage]}
	}
	var messages []model.Message
	for _, url := range queues {
		out, err := client.ReceiveMessage(t.Context(), &sqs.ReceiveMessageInput{QueueUrl: &url, MaxNumberOfMessages: 10})
		must(t, err)
		for _, got := range out.Messages {
			var m model.Message
			must(t, json.Unmarshal([]byte(*got.Body), &m))
			messages = append(messages, m)
			_, err := client.DeleteMessage(t.Context(), &sqs.DeleteMessageInput{QueueUrl: &url, ReceiptHandle: got.ReceiptHandle})
			must(t, err)
		}
	}
	return messages
}

// upload puts a seeds file into the bucket, as a user does.
func (d *deployment) upload(t *testing.T, source string, lines ...string) {
	t.Helper()
	d.put(t, "seeds/"+source+".txt", strings.Join(lines, "\n")+"\n")
}

func (d *deployment) put(t *testing.T, key, content string) {
	t.Helper()
	client := s3.NewFromConfig(d.AWS, func(o *s3.Options) { o.UsePathStyle = true })
	_, err := client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &d.BucketName, Key: &key, Body: strings.NewReader(content)})
	must(t, err)
}

func (d *deployment) putSecret(t *testing.T, name, value string) {
	t.Helper()
	_, err := ssm.NewFromConfig(d.AWS).PutParameter(t.Context(), &ssm.PutParameterInput{
		Name: new(weftaws.SecretsPath(d.StackName) + name), Value: &value, Type: "SecureString", Overwrite: new(true),
	})
	must(t, err)
}

// objects returns the content of each object with the prefix.
func (d *deployment) objects(t *testing.T, prefix string) map[string][]byte {
	t.Helper()
	list, err := d.Bucket.List(t.Context(), prefix, "", 100_000)
	must(t, err)
	objects := map[string][]byte{}
	for _, o := range list {
		objects[o.Key], err = d.Bucket.ReadAt(t.Context(), o.Key, 0, o.Size)
		must(t, err)
	}
	return objects
}

// unpacked undoes the compression that an object's name tells of.
func unpacked(t *testing.T, name string, data []byte) []byte {
	t.Helper()
	switch path.Ext(name) {
	case ".gz":
		r, err := gzip.NewReader(bytes.NewReader(data))
		must(t, err)
		data, err = io.ReadAll(r)
		must(t, err)
	case ".zst":
		r, err := zstd.NewReader(nil)
		must(t, err)
		defer r.Close()
		data, err = r.DecodeAll(data, nil)
		must(t, err)
	}
	return data
}

func functionName(stage model.Stage) string { return stackName + "-" + string(stage) }

func (d *deployment) log(t *testing.T, stage model.Stage) []logs.Event {
	t.Helper()
	events, err := logs.Client{AWS: d.AWS}.Read(t.Context(), "/aws/lambda/"+functionName(stage))
	must(t, err)
	return events
}

// logText returns all that the functions have logged.
func (d *deployment) logText(t *testing.T) string {
	t.Helper()
	var text strings.Builder
	for _, name := range d.resources(t, "AWS::Lambda::Function") {
		for _, e := range d.log(t, model.Stage(strings.TrimPrefix(name, functionName("")))) {
			text.WriteString(e.Message + "\n")
		}
	}
	return text.String()
}

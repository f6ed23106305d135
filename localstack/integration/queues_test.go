//go:build integration

package integration_test

import (
	"context"
	"encoding/json"
	"path"
	"strconv"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	weftaws "github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/model"
)

// queueControl lets a test stop a stack's functions from receiving messages, and handle the messages itself.
type queueControl struct{ *weftaws.Stack }

// pause turns the mappings and the rules off, and waits until no function holds a message. They
// come back on with resume, or at the end of the test. Pauses must not overlap.
func (q queueControl) pause(t *testing.T) (resume func()) {
	t.Helper()
	resume = q.turnOff(t)
	q.awaitIdle(t)
	return resume
}

func (q queueControl) turnOff(t *testing.T) (resume func()) {
	t.Helper()
	resume = sync.OnceFunc(func() { q.setTriggers(t, true) })
	t.Cleanup(resume)
	q.setTriggers(t, false)
	return resume
}

func (q queueControl) awaitIdle(t *testing.T) {
	t.Helper()
	queues := q.urls(t)
	await(t, "the functions to finish", func() bool {
		return q.count(t, types.QueueAttributeNameApproximateNumberOfMessagesNotVisible, queues) == 0
	})
}

func (q queueControl) setTriggers(t *testing.T, on bool) {
	t.Helper()
	ctx := context.Background() // the test's own has ended by the time of its cleanup
	rules, functions := eventbridge.NewFromConfig(q.AWS), lambda.NewFromConfig(q.AWS)
	for _, name := range resources(t, q.Stack, "AWS::Events::Rule") {
		var err error
		if on {
			_, err = rules.EnableRule(ctx, &eventbridge.EnableRuleInput{Name: &name})
		} else {
			_, err = rules.DisableRule(ctx, &eventbridge.DisableRuleInput{Name: &name})
		}
		must(t, err)
	}
	for _, id := range resources(t, q.Stack, "AWS::Lambda::EventSourceMapping") {
		_, err := functions.UpdateEventSourceMapping(ctx, &lambda.UpdateEventSourceMappingInput{UUID: &id, Enabled: &on})
		must(t, err)
		await(t, "a mapping to change", func() bool {
			out, err := functions.GetEventSourceMapping(ctx, &lambda.GetEventSourceMappingInput{UUID: &id})
			must(t, err)
			return aws.ToString(out.State) == map[bool]string{true: "Enabled", false: "Disabled"}[on]
		})
	}
}

// urls returns the URL of every queue, the dead-letter queues too.
func (q queueControl) urls(t *testing.T) []string {
	t.Helper()
	var urls []string
	for _, id := range resources(t, q.Stack, "AWS::SQS::Queue") {
		out, err := sqs.NewFromConfig(q.AWS).GetQueueUrl(t.Context(), &sqs.GetQueueUrlInput{QueueName: new(path.Base(id))})
		must(t, err)
		urls = append(urls, *out.QueueUrl)
	}
	return urls
}

func (q queueControl) count(t *testing.T, attribute types.QueueAttributeName, queues []string) int {
	t.Helper()
	sum := 0
	for _, url := range queues {
		out, err := sqs.NewFromConfig(q.AWS).GetQueueAttributes(t.Context(), &sqs.GetQueueAttributesInput{
			QueueUrl: &url, AttributeNames: []types.QueueAttributeName{attribute},
		})
		must(t, err)
		n, err := strconv.Atoi(out.Attributes[string(attribute)])
		must(t, err)
		sum += n
	}
	return sum
}

// purge empties every queue, and returns how many messages were waiting.
func (q queueControl) purge(t *testing.T) int {
	t.Helper()
	queues := q.urls(t)
	lost := q.count(t, types.QueueAttributeNameApproximateNumberOfMessages, queues)
	for _, url := range queues {
		_, err := sqs.NewFromConfig(q.AWS).PurgeQueue(t.Context(), &sqs.PurgeQueueInput{QueueUrl: &url})
		must(t, err)
	}
	return lost
}

// receive takes some of a stage's messages off its queues. The stack must be paused.
func (q queueControl) receive(t *testing.T, stage model.Stage) []model.Message {
	t.Helper()
	client, queues := sqs.NewFromConfig(q.AWS), q.TicketQueues
	if stage != model.Fetch {
		queues = []string{q.StageQueues[stage]}
	}
	var messages []model.Message
	for _, url := range queues {
		out, err := client.ReceiveMessage(t.Context(), &sqs.ReceiveMessageInput{QueueUrl: &url, MaxNumberOfMessages: 10})
		must(t, err)
		for _, got := range out.Messages {
			var m model.Message
			must(t, json.Unmarshal([]byte(*got.Body), &m))
			messages = append(messages, m)
			_, err := client.DeleteMessage(t.Context(), &sqs.DeleteMessageInput{
				QueueUrl: &url, ReceiptHandle: got.ReceiptHandle,
			})
			must(t, err)
		}
	}
	return messages
}

// refuse receives a queue's one message and gives it back, until the deployed redrive policy takes it away.
func (q queueControl) refuse(t *testing.T, queue string) {
	t.Helper()
	client := sqs.NewFromConfig(q.AWS)
	await(t, "the message to become a dead letter", func() bool {
		out, err := client.ReceiveMessage(t.Context(), &sqs.ReceiveMessageInput{QueueUrl: &queue})
		must(t, err)
		for _, m := range out.Messages {
			_, err := client.ChangeMessageVisibility(t.Context(), &sqs.ChangeMessageVisibilityInput{
				QueueUrl: &queue, ReceiptHandle: m.ReceiptHandle,
			})
			must(t, err)
		}
		return len(out.Messages) == 0 && q.count(t, types.QueueAttributeNameApproximateNumberOfMessages, []string{queue}) == 0
	})
}

package main

import (
	"cmp"
	"context"
	"crypto/md5"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
)

const (
	// idlePoll is the interval at which a queue is polled, for messages that the proxy does not see being sent:
	// S3's notifications, and those whose visibility timeout has passed.
	idlePoll = 2 * time.Second
	// After an empty poll, a mapping waits idleShare times as long as the poll took, to spare a busy moto.
	idleShare = 20
	// sqsBatch is the most messages in one call to SQS, and a mapping's default batch size.
	sqsBatch = 10
)

// zonelessTime is the time in moto's S3 notifications. S3's own ends in Z.
var zonelessTime = regexp.MustCompile(`("eventTime": "[-0-9T:.]+)"`)

type mappingProperties struct {
	EventSourceArn, FunctionName string
	BatchSize                    int
	FunctionResponseTypes        []string
	ScalingConfig                struct{ MaximumConcurrency int }
}

// mapping feeds a function from a queue. As on AWS, it calls SQS in the function's role, and
// leaves the order of a FIFO queue to SQS, which holds back a group that has messages in flight.
type mapping struct {
	mappingProperties
	trigger
	stack    *stack
	function *function
	sqs      *sqs.Client
	url      *string
	woken    chan struct{}
}

func (s *stack) startMapping(id string, properties mappingProperties) error {
	m := &mapping{
		mappingProperties: properties, stack: s, function: s.function(properties.FunctionName), woken: make(chan struct{}, 1),
	}
	if m.function == nil {
		return fmt.Errorf("no function %s", m.FunctionName)
	}
	m.sqs = sqs.NewFromConfig(s.as(m.function.key))
	if err := m.takeOverQueue(); err != nil {
		return err
	}
	m.enabled = func(ctx context.Context) (bool, error) {
		defer m.wake()
		out, err := lambda.NewFromConfig(s.owner).GetEventSourceMapping(ctx,
			&lambda.GetEventSourceMappingInput{UUID: new(s.template.refs[id])})
		return err == nil && aws.ToString(out.State) == "Enabled", err
	}
	s.triggers = append(s.triggers, &m.trigger)
	s.mappings.Store(lastField(m.EventSourceArn), m)
	s.running.Go(m.poll)
	return nil
}

// takeOverQueue creates the queue again. moto would otherwise take each message as it is sent and try
// to run the function in Docker, even if the mapping were disabled or deleted.
func (m *mapping) takeOverQueue() error {
	ctx, owner, name := m.stack.ctx, sqs.NewFromConfig(m.stack.owner), lastField(m.EventSourceArn)
	found, err := owner.GetQueueUrl(ctx, &sqs.GetQueueUrlInput{QueueName: &name})
	if err != nil {
		return err
	}
	m.url = found.QueueUrl
	old, err := m.sqs.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{
		QueueUrl: m.url, AttributeNames: []types.QueueAttributeName{"All"},
	})
	if err != nil {
		return err
	}
	attributes := map[string]string{}
	for _, key := range []string{
		"FifoQueue", "ContentBasedDeduplication", "DeduplicationScope", "FifoThroughputLimit", "DelaySeconds",
		"MaximumMessageSize", "MessageRetentionPeriod", "RedrivePolicy", "VisibilityTimeout",
	} {
		if value := old.Attributes[key]; value != "" {
			attributes[key] = value
		}
	}
	if _, err := owner.DeleteQueue(ctx, &sqs.DeleteQueueInput{QueueUrl: m.url}); err != nil {
		return err
	}
	_, err = owner.CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: &name, Attributes: attributes})
	return err
}

func (m *mapping) wake() {
	select {
	case m.woken <- struct{}{}:
	default:
	}
}

func (m *mapping) poll() {
	ctx := m.stack.ctx
	slots := make(chan struct{}, min(cmp.Or(m.ScalingConfig.MaximumConcurrency, m.stack.limit), m.stack.limit))
	for ctx.Err() == nil {
		slots <- struct{}{}
		var batch []events.SQSMessage
		began := time.Now()
		m.ifOn(func() { batch = m.receive(ctx) })
		if len(batch) > 0 {
			m.stack.running.Go(func() {
				m.deliver(ctx, batch)
				<-slots
				m.wake()
			})
			continue
		}
		<-slots
		select {
		case <-m.woken:
		case <-time.After(max(idlePoll, idleShare*time.Since(began))):
		case <-ctx.Done():
		}
	}
}

func (m *mapping) receive(ctx context.Context) []events.SQSMessage {
	var batch []events.SQSMessage
	for size := cmp.Or(m.BatchSize, sqsBatch); len(batch) < size; {
		want := min(size-len(batch), sqsBatch)
		out, err := m.sqs.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
			QueueUrl: m.url, MaxNumberOfMessages: int32(want),
			MessageSystemAttributeNames: []types.MessageSystemAttributeName{"All"},
		})
		if err != nil {
			m.complain(ctx, err)
			break
		}
		for _, got := range out.Messages {
			body := zonelessTime.ReplaceAllString(*got.Body, `${1}Z"`)
			batch = append(batch, events.SQSMessage{
				MessageId: *got.MessageId, ReceiptHandle: *got.ReceiptHandle, Body: body,
				Md5OfBody:  fmt.Sprintf("%x", md5.Sum([]byte(body))),
				Attributes: got.Attributes, EventSource: "aws:sqs", EventSourceARN: m.EventSourceArn, AWSRegion: m.stack.region,
			})
		}
		if len(out.Messages) < want {
			break
		}
	}
	return batch
}

// deliver deletes the messages that the function handled. The others return after the visibility timeout.
func (m *mapping) deliver(ctx context.Context, batch []events.SQSMessage) {
	event, _ := json.Marshal(events.SQSEvent{Records: batch}) // it cannot fail for this type
	result, err := m.function.invoke(ctx, event)
	if err != nil {
		return
	}
	if slices.Contains(m.FunctionResponseTypes, "ReportBatchItemFailures") {
		size := len(batch)
		batch = handled(batch, result)
		if len(batch) < size {
			m.complain(ctx, fmt.Errorf("%d of %d messages failed; see %s", size-len(batch), size, m.function.log.Name()))
		}
	}
	for part := range slices.Chunk(batch, sqsBatch) {
		in := &sqs.DeleteMessageBatchInput{QueueUrl: m.url}
		for i, message := range part {
			in.Entries = append(in.Entries, types.DeleteMessageBatchRequestEntry{
				Id: new(strconv.Itoa(i)), ReceiptHandle: &message.ReceiptHandle,
			})
		}
		if _, err := m.sqs.DeleteMessageBatch(ctx, in); err != nil {
			m.complain(ctx, err)
		}
	}
}

// handled returns the messages that a result does not report as failed. To Lambda, a result that
// is malformed or names an unknown message fails them all.
func handled(batch []events.SQSMessage, result []byte) []events.SQSMessage {
	var response events.SQSEventResponse
	if len(result) > 0 && json.Unmarshal(result, &response) != nil {
		return nil
	}
	rest := slices.Clone(batch)
	for _, failure := range response.BatchItemFailures {
		named := func(m events.SQSMessage) bool { return m.MessageId == failure.ItemIdentifier }
		if !slices.ContainsFunc(batch, named) {
			return nil
		}
		rest = slices.DeleteFunc(rest, named)
	}
	return rest
}

func (m *mapping) complain(ctx context.Context, err error) {
	if ctx.Err() == nil {
		m.stack.audit.fault(fmt.Errorf("queue %s: %w", lastField(m.EventSourceArn), err))
	}
}

package aws

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"

	"github.com/aws/aws-lambda-go/events"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// batch collects the messages of one invocation that SQS must deliver again. A malformed message fails too, so that it
// becomes visible in the dead-letter queue.
type batch struct {
	log *slog.Logger
	events.SQSEventResponse
}

func newBatch(log *slog.Logger) *batch {
	return &batch{log, events.SQSEventResponse{BatchItemFailures: []events.SQSBatchItemFailure{}}}
}

func (b *batch) fail(ctx context.Context, record events.SQSMessage, err error) {
	b.log.ErrorContext(ctx, "message failed", "error", err, "message_id", record.MessageId,
		"receives", record.Attributes["ApproximateReceiveCount"], "body", fmt.Sprintf("%.500s", record.Body))
	b.BatchItemFailures = append(b.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: record.MessageId})
}

// tickets returns the valid tickets, with their records. After an invalid one, the later messages of its group fail
// too, to keep the group in order.
func (b *batch) tickets(ctx context.Context, records []events.SQSMessage) (
	tickets []model.Message, used []events.SQSMessage,
) {
	held := map[string]bool{}
	for _, record := range records {
		group := record.Attributes["MessageGroupId"]
		ticket, err := decodeMessage(record.Body, model.Fetch)
		if held[group] {
			err = errors.New("an earlier message of group " + strconv.Quote(group) + " failed")
		}
		if err != nil {
			held[group] = true
			b.fail(ctx, record, err)
			continue
		}
		tickets, used = append(tickets, ticket), append(used, record)
	}
	return tickets, used
}

// decodeMessage reads a body from the given stage's queue.
func decodeMessage(body string, stage model.Stage) (model.Message, error) {
	var m model.Message
	if err := json.Unmarshal([]byte(body), &m); err != nil {
		return m, fmt.Errorf("the body is not a message: %w", err)
	}
	var missing string
	switch {
	case m.Stage != stage:
		return m, fmt.Errorf("a message for stage %.40q is in the queue of %s", m.Stage, stage)
	case stage == model.Fetch && m.Host == "":
		missing = "host"
	case stage == model.Seed && m.Source == "" && !strings.HasPrefix(m.File, store.SeedsPrefix):
		missing = "source and no file under " + store.SeedsPrefix
	case stage != model.Fetch && stage != model.Seed && (m.Segment == "" || m.Run.Source == ""):
		missing = "segment of a run"
	default:
		return m, nil
	}
	return m, errors.New("the message names no " + missing)
}

// decodeMessages is decodeMessage for a body that may also be an S3 notification, which becomes one seed message for
// each file.
func decodeMessages(body string, stage model.Stage) ([]model.Message, error) {
	var notice struct {
		events.S3Event
		Event string
	}
	if stage != model.Seed || json.Unmarshal([]byte(body), &notice) != nil ||
		(len(notice.Records) == 0 && notice.Event != "s3:TestEvent") {
		m, err := decodeMessage(body, stage)
		if err != nil {
			return nil, err
		}
		return []model.Message{m}, nil
	}
	var messages []model.Message
	for _, r := range notice.Records {
		// The S3 console makes a folder as an empty object whose key ends in a slash.
		key := r.S3.Object.URLDecodedKey
		if strings.HasPrefix(r.EventName, "ObjectCreated:") &&
			strings.HasPrefix(key, store.SeedsPrefix) && !strings.HasSuffix(key, "/") {
			messages = append(messages, model.Message{Stage: model.Seed, File: key})
		}
	}
	return messages, nil
}

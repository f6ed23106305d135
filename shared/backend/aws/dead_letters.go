package aws

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/weftcrawl/weft/shared/model"
)

// How long dead letters stay hidden if the command that received them is killed.
const (
	peekSeconds    = 5
	redriveSeconds = 30
)

// DeadQueueName names a stage's dead-letter queue.
func DeadQueueName(stack string, stage model.Stage) string {
	name := stack + "-" + string(stage) + "-dead"
	if stage == model.Fetch {
		name += ".fifo"
	}
	return name
}

// eachDeadQueue goes on after an error, so that one queue does not hide the others.
func (q *queue) eachDeadQueue(doing string, do func(stage model.Stage, url string) error) error {
	var errs []error
	for _, stage := range []model.Stage{model.Seed, model.Fetch, model.Parse, model.Dedup, model.LinkExtract} {
		name := DeadQueueName(q.stack, stage)
		if err := do(stage, q.siblingURL(name)); err != nil {
			errs = append(errs, fmt.Errorf("%s the dead letters in %s: %w", doing, name, err))
		}
	}
	return errors.Join(errs...)
}

func (q *queue) countDeadLetters(ctx context.Context) (total int, err error) {
	err = q.eachDeadQueue("counting", func(_ model.Stage, url string) error {
		n, err := q.length(ctx, url)
		total += n
		return err
	})
	return total, err
}

// Peek returns up to ten dead letters of each stage. For a malformed one, only Stage is set.
func (q *queue) Peek(ctx context.Context) (some []model.Message, total int, err error) {
	err = q.eachDeadQueue("reading", func(stage model.Stage, url string) error {
		n, err := q.length(ctx, url)
		if n == 0 || err != nil {
			return err
		}
		letters, err := q.receive(ctx, url, peekSeconds)
		total += max(n, len(letters))
		for _, letter := range letters {
			messages, unreadable := decodeMessages(aws.ToString(letter.Body), stage)
			if unreadable != nil {
				messages = []model.Message{{Stage: stage}}
			}
			some = append(some, messages...)
			// Receiving a message hides it. If making it visible again fails, it reappears after peekSeconds.
			_ = q.showAfter(ctx, url, aws.ToString(letter.ReceiptHandle), 0)
		}
		return err
	})
	return some, total, err
}

// Redrive deletes a dead letter only after sending it again. A ticket goes to its host's current queue. A malformed
// body is dropped, since it could only fail again.
func (q *queue) Redrive(ctx context.Context) (total int, err error) {
	err = q.eachDeadQueue("redriving", func(stage model.Stage, url string) error {
		// Stop at the initial length, or a message that keeps failing would make this loop for ever.
		left, err := q.length(ctx, url)
		for left > 0 && err == nil {
			var n int
			n, err = q.redriveBatch(ctx, stage, url)
			if n == 0 {
				break
			}
			total, left = total+n, left-n
		}
		return err
	})
	return total, err
}

func (q *queue) redriveBatch(ctx context.Context, stage model.Stage, url string) (int, error) {
	letters, err := q.receive(ctx, url, redriveSeconds)
	if len(letters) == 0 {
		return 0, err
	}
	var all []model.Message
	var done []types.DeleteMessageBatchRequestEntry
	for i, letter := range letters {
		messages, _ := decodeMessages(aws.ToString(letter.Body), stage)
		all = append(all, messages...)
		done = append(done,
			types.DeleteMessageBatchRequestEntry{Id: new(strconv.Itoa(i)), ReceiptHandle: letter.ReceiptHandle})
	}
	if err := q.Send(ctx, all); err != nil {
		return 0, err
	}
	out, err := q.sqs.DeleteMessageBatch(ctx, &sqs.DeleteMessageBatchInput{QueueUrl: &url, Entries: done})
	if err == nil && len(out.Failed) > 0 {
		err = fmt.Errorf("%d were sent again but not deleted: %s", len(out.Failed), aws.ToString(out.Failed[0].Code))
	}
	return len(letters), err
}

// length also counts the messages that another reader holds.
func (q *queue) length(ctx context.Context, url string) (int, error) {
	return q.count(ctx, url, types.QueueAttributeNameApproximateNumberOfMessages,
		types.QueueAttributeNameApproximateNumberOfMessagesNotVisible)
}

func (q *queue) receive(ctx context.Context, url string, hideSeconds int32) ([]types.Message, error) {
	// Without a wait, SQS polls only some of its servers and can miss messages in a short queue.
	out, err := q.sqs.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
		QueueUrl: &url, MaxNumberOfMessages: maxBatchMessages, VisibilityTimeout: hideSeconds, WaitTimeSeconds: 1,
	})
	if err != nil {
		return nil, err
	}
	return out.Messages, nil
}

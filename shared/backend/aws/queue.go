package aws

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/sethvargo/go-retry"
	"golang.org/x/sync/errgroup"

	"github.com/weftcrawl/weft/shared/model"
)

const (
	maxBatchMessages = 10
	maxFIFOIDBytes   = 128
)

type entry = types.SendMessageBatchRequestEntry

// queue is store.Queue and store.DeadLetters on SQS.
type queue struct {
	stack   string
	sqs     *sqs.Client
	stages  map[model.Stage]string
	tickets []string
}

func (q *queue) Send(ctx context.Context, messages []model.Message) error {
	entries := map[string][]entry{}
	for i, m := range messages {
		if m.Stage == model.Fetch && !m.At.IsZero() {
			continue // FIFO queues cannot hold one message back, so the sweep wakes this host.
		}
		url, e, err := q.address(m)
		if err != nil {
			return err
		}
		e.Id = new(strconv.Itoa(i))
		entries[url] = append(entries[url], e)
	}
	// One queue's failure must not cancel the messages for the others.
	var group errgroup.Group
	group.SetLimit(maxParallel)
	for url, all := range entries {
		for batch := range slices.Chunk(all, maxBatchMessages) {
			group.Go(func() error { return q.sendBatch(ctx, url, batch) })
		}
	}
	return group.Wait()
}

func (q *queue) Depth(ctx context.Context, stage model.Stage) (int, error) {
	urls := q.tickets
	if stage != model.Fetch {
		urls = []string{q.stages[stage]}
	}
	depth := 0
	for _, url := range urls {
		n, err := q.count(ctx, url, types.QueueAttributeNameApproximateNumberOfMessages)
		if err != nil {
			return 0, fmt.Errorf("reading the depth of %s: %w", url, err)
		}
		depth += n
	}
	return depth, nil
}

// count returns the sum of a queue's numeric attributes.
func (q *queue) count(ctx context.Context, url string, names ...types.QueueAttributeName) (int, error) {
	out, err := q.sqs.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{QueueUrl: &url, AttributeNames: names})
	if err != nil {
		return 0, err
	}
	total := 0
	for _, name := range names {
		n, _ := strconv.Atoi(out.Attributes[string(name)])
		total += n
	}
	return total, nil
}

// address returns the URL of a message's queue, and its entry.
func (q *queue) address(m model.Message) (string, entry, error) {
	body, err := json.Marshal(m)
	if err != nil {
		return "", entry{}, err
	}
	// JSON escapes all the characters that SQS refuses, except these two.
	escaped := strings.ReplaceAll(strings.ReplaceAll(string(body), "\ufffe", `\ufffe`), "\uffff", `\uffff`)
	e := entry{MessageBody: &escaped}
	if m.Stage == model.Fetch {
		e.MessageGroupId = new(fifoID(m.Host))
		e.MessageDeduplicationId = new(fifoID(m.Host + "/" + strconv.FormatInt(m.Version, 10)))
		return q.ticketQueue(m.Host), e, nil
	}
	url, ok := q.stages[m.Stage]
	if !ok {
		return "", entry{}, fmt.Errorf("stage %q has no queue", m.Stage)
	}
	return url, e, nil
}

func (q *queue) ticketQueue(host string) string {
	return q.tickets[crc32.ChecksumIEEE([]byte(host))%uint32(len(q.tickets))]
}

// fifoID returns s, or its hash if SQS would refuse s as a group or deduplication ID.
func fifoID(s string) string {
	if s != "" && len(s) <= maxFIFOIDBytes && !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return s
	}
	return fmt.Sprintf("#%x", sha256.Sum256([]byte(s)))
}

// sendBatch retries only the entries that failed. SQS returns 200 even if some did.
func (q *queue) sendBatch(ctx context.Context, url string, entries []entry) error {
	var refused error
	err := retrying(ctx, func(ctx context.Context) error {
		out, err := q.sqs.SendMessageBatch(ctx, &sqs.SendMessageBatchInput{QueueUrl: &url, Entries: entries})
		if err != nil {
			return err
		}
		retryable := map[string]bool{}
		for _, f := range out.Failed {
			failure := fmt.Errorf("%s: %s", aws.ToString(f.Code), aws.ToString(f.Message))
			if f.SenderFault && !strings.Contains(aws.ToString(f.Code), "Throttl") {
				refused = failure
			} else {
				retryable[aws.ToString(f.Id)], err = true, retry.RetryableError(failure)
			}
		}
		entries = slices.DeleteFunc(entries, func(e entry) bool { return !retryable[*e.Id] })
		return err
	})
	if err := cmp.Or(err, refused); err != nil {
		return fmt.Errorf("sending to %s: %w", url, err)
	}
	return nil
}

// ticketRetrySeconds is how soon a ticket comes back after its visit failed.
const ticketRetrySeconds = 30

// release shortens the visibility timeout of a received ticket. Until it ends, SQS holds back all other tickets of the
// host, including those from the sweep.
func (q *queue) release(ctx context.Context, record events.SQSMessage) error {
	// After the number of host groups changes, a ticket can come from a queue other than its host's current one.
	name := record.EventSourceARN[strings.LastIndex(record.EventSourceARN, ":")+1:]
	return q.showAfter(ctx, q.siblingURL(name), record.ReceiptHandle, ticketRetrySeconds)
}

// siblingURL returns the URL of another queue of the same account and region.
func (q *queue) siblingURL(name string) string {
	return q.tickets[0][:strings.LastIndex(q.tickets[0], "/")+1] + name
}

func (q *queue) showAfter(ctx context.Context, url, receipt string, seconds int32) error {
	_, err := q.sqs.ChangeMessageVisibility(ctx,
		&sqs.ChangeMessageVisibilityInput{QueueUrl: &url, ReceiptHandle: &receipt, VisibilityTimeout: seconds})
	return err
}

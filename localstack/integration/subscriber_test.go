//go:build integration

package integration_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/weftcrawl/weft/shared/model"
)

// subscribe sends a source's events to a queue. The function that it returns waits for the ends of so many runs, and
// returns a sorted line for each change and each end.
func (d *deployment) subscribe(t *testing.T, source string) func(runs int) []string {
	t.Helper()
	ctx, name := t.Context(), "subscriber-"+source
	queues, rules := sqs.NewFromConfig(d.AWS), eventbridge.NewFromConfig(d.AWS)
	queue, err := queues.CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: &name})
	must(t, err)
	about, err := queues.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{
		QueueUrl: queue.QueueUrl, AttributeNames: []sqstypes.QueueAttributeName{"QueueArn"},
	})
	must(t, err)
	pattern := fmt.Sprintf(`{"source": ["weft"], "detail": {"stack": [%q], "source": [%q]}}`, d.StackName, source)
	_, err = rules.PutRule(ctx, &eventbridge.PutRuleInput{Name: &name, EventPattern: &pattern})
	must(t, err)
	_, err = rules.PutTargets(ctx, &eventbridge.PutTargetsInput{
		Rule: &name, Targets: []types.Target{{Id: &name, Arn: new(about.Attributes["QueueArn"])}},
	})
	must(t, err)

	return func(runs int) (lines []string) {
		t.Helper()
		ended := map[int]bool{}
		await(t, "the events of "+source, func() bool {
			out, err := queues.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
				QueueUrl: queue.QueueUrl, MaxNumberOfMessages: 10, VisibilityTimeout: int32(waitLimit.Seconds()),
			})
			must(t, err)
			for _, m := range out.Messages {
				t.Log(*m.Body)
				var event struct{ Detail model.Event }
				must(t, json.Unmarshal([]byte(*m.Body), &event))
				lines = append(lines, d.describe(t, event.Detail)...)
				if event.Detail.Type() == model.RunEnded {
					ended[event.Detail.Number] = true
				}
			}
			return len(ended) == runs && len(out.Messages) == 0
		})
		slices.Sort(lines)
		return slices.Compact(lines)
	}
}

// describe also checks that an event's file has the pages that it lists.
func (d *deployment) describe(t *testing.T, e model.Event) []string {
	t.Helper()
	if e.Type() == model.RunEnded {
		return []string{fmt.Sprint(e.Number, " ended ", e.Flags)}
	}
	rows := string(unpacked(t, e.Key, d.objects(t, e.Key)[e.Key]))
	return model.Map(e.Pages, func(p model.PageChange) string {
		if e.Bucket != d.BucketName || !strings.Contains(rows, p.URL) {
			t.Errorf("%s is not in %s/%s", p.URL, e.Bucket, e.Key)
		}
		return fmt.Sprint(e.Number, " ", p.Change, " ", p.URL)
	})
}

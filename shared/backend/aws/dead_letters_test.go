package aws

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/model"
)

// withDeadLetters scripts dead-letter queues that hold an upload's notification, a ticket and a body
// that is no message. The result lists the calls that change something.
func withDeadLetters(t *testing.T, send response) (*Stack, *[]string) {
	held := map[string][]string{
		"q/weft-seed-dead":       {`{"Records":[{"eventName":"ObjectCreated:Put","s3":{"object":{"key":"seeds/news.txt"}}}]}`},
		"q/weft-fetch-dead.fifo": {ticketA, "{"},
	}
	var calls []string
	stack, _ := scripted(t, func(r request) response {
		var in struct {
			QueueURL          string
			VisibilityTimeout *int
		}
		r.decode(t, &in)
		switch r.operation {
		case "GetQueueAttributes":
			return ok(fmt.Sprintf(`{"Attributes":{"ApproximateNumberOfMessages":"%d"}}`, len(held[in.QueueURL])))
		case "ReceiveMessage":
			var letters []map[string]string
			for _, body := range held[in.QueueURL] {
				letters = append(letters, map[string]string{"Body": body, "ReceiptHandle": "r"})
			}
			return ok(map[string]any{"Messages": letters})
		case "ChangeMessageVisibility":
			calls = append(calls, fmt.Sprint("show after ", *in.VisibilityTimeout))
		case "SendMessageBatch":
			calls = append(calls, "send to "+in.QueueURL)
			return send
		default:
			calls = append(calls, r.operation+" "+in.QueueURL)
		}
		return ok("{}")
	})
	return stack, &calls
}

func TestPeekShowsDeadLettersAndLeavesThemVisible(t *testing.T) {
	stack, calls := withDeadLetters(t, ok("{}"))
	some, total, err := stack.DeadLetters.Peek(t.Context())
	must(t, err)
	want := []model.Message{{Stage: model.Seed, File: "seeds/news.txt"},
		{Stage: model.Fetch, Host: "a.localhost", Version: 1}, {Stage: model.Fetch}}
	if !slices.Equal(some, want) || total != 3 || !slices.Equal(*calls, slices.Repeat([]string{"show after 0"}, 3)) {
		t.Errorf("got %v of %d, with the calls %q", some, total, *calls)
	}
}

func TestRedriveDeletesOnlyWhatItHasSent(t *testing.T) {
	stack, calls := withDeadLetters(t, ok("{}"))
	n, err := stack.DeadLetters.Redrive(t.Context())
	must(t, err)
	want := []string{
		"send to q/seed", "DeleteMessageBatch q/weft-seed-dead",
		"send to " + stack.queue.ticketQueue("a.localhost"), "DeleteMessageBatch q/weft-fetch-dead.fifo",
	}
	if diff := cmp.Diff(want, *calls); diff != "" || n != 3 {
		t.Errorf("%d were redriven, with the calls\n%s", n, diff)
	}

	stack, calls = withDeadLetters(t, jsonError(400, "AccessDeniedException"))
	n, err = stack.DeadLetters.Redrive(t.Context())
	if wantError(t, err, "weft-seed-dead"); n != 0 || !slices.Equal(*calls, []string{want[0], want[2]}) {
		t.Errorf("with sending refused, %d were redriven, with the calls %q", n, *calls)
	}
}

package aws

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"

	"github.com/weftcrawl/weft/shared/model"
)

// deployed returns a function with the environment that the template gives it.
func deployed(t *testing.T, script func(request) response) (*Function, func() []request) {
	requests := serve(t, script)
	for name, value := range testResources().Environment() {
		t.Setenv(name, value)
	}
	t.Setenv("LAMBDA_TASK_ROOT", t.TempDir())
	f, err := NewFunction(t.Context())
	must(t, err)
	return f, requests
}

// event makes a message of each pair of group and body. Its ID and its receipt are its index.
func event(pairs ...string) events.SQSEvent {
	var e events.SQSEvent
	for pair := range slices.Chunk(pairs, 2) {
		id := fmt.Sprint(len(e.Records))
		e.Records = append(e.Records, events.SQSMessage{
			MessageId: id, ReceiptHandle: id, Body: pair[1],
			EventSourceARN: "arn:aws:sqs:eu-west-1:123456789012:7.fifo", Attributes: map[string]string{"MessageGroupId": pair[0]},
		})
	}
	return e
}

func wantFailures(t *testing.T, response events.SQSEventResponse, err error, want string) {
	t.Helper()
	if got := fmt.Sprint(response.BatchItemFailures); got != want || err != nil {
		t.Errorf("the failures are %s (%v), want %s", got, err, want)
	}
}

const (
	ticketA = `{"stage":"fetch","host":"a.localhost","version":1}`
	ticketB = `{"stage":"fetch","host":"b.localhost","version":1}`
)

func TestABadTicketHoldsBackOnlyTheRestOfItsGroup(t *testing.T) {
	f, _ := deployed(t, inTurn(ok("{}")))
	response, err := f.Fetch(t.Context(), event("a", ticketA, "a", "{", "b", ticketB, "a", ticketA))
	wantFailures(t, response, err, "[{1} {3}]")
}

// The tickets come from a host group that this function does not know, as after a change of hostGroups.
func TestTicketsOfAFailedBatchComeBackSoon(t *testing.T) {
	f, requests := deployed(t, func(r request) response {
		if r.operation == "ChangeMessageVisibility" {
			return ok("{}")
		}
		return jsonError(400, "AccessDeniedException")
	})
	response, err := f.Fetch(t.Context(), event("a", ticketA, "b", ticketB))
	wantFailures(t, response, err, "[{0} {1}]")
	released := map[string]int{}
	for _, r := range requests() {
		var in struct {
			ReceiptHandle, QueueURL string
			VisibilityTimeout       int
		}
		if r.decode(t, &in); r.operation == "ChangeMessageVisibility" {
			released[in.QueueURL+"/"+in.ReceiptHandle] = in.VisibilityTimeout
		}
	}
	if fmt.Sprint(released) != "map[q/7.fifo/0:30 q/7.fifo/1:30]" {
		t.Errorf("released %v", released)
	}
}

func TestAMessageOfAStandardQueueFailsAlone(t *testing.T) {
	const segment = `{"stage":"parse","run":{"source":"news","run":1},"segment":"g"}`
	f, requests := deployed(t, inTurn(jsonError(400, "AccessDeniedException"), ok("{}")))
	response, err := f.Segments(model.Parse)(t.Context(), event("", segment, "", ticketA, "", `{"stage":"parse"}`, "", segment))
	wantFailures(t, response, err, "[{0} {1} {2}]")
	if noted := requests()[1]; noted.operation != "PutItem" || !strings.Contains(noted.body, "AccessDeniedException") {
		t.Errorf("the cause was not recorded: %s %s", noted.operation, noted.body)
	}
}

func TestSeedTakesItsSettingsFromItsZip(t *testing.T) {
	f, _ := deployed(t, inTurn(ok("{}")))
	_, err := f.sources()
	wantError(t, err, SourcesFile)

	f, _ = deployed(t, inTurn(ok("{}")))
	text := `{"named":{"news":{"max_depth":2,"contact":"a@example.org"}},"defaults":{"max_depth":7,"contact":"a@example.org"},
		"seeds":{"news":["example.org"]},"elsewhere":{"jobs":"eu-west-2"}}`
	must(t, os.WriteFile(filepath.Join(os.Getenv("LAMBDA_TASK_ROOT"), SourcesFile), []byte(text), 0o644))
	sources, err := f.sources()
	must(t, err)
	for source, want := range map[string]int{"news": 2, "other": 7} {
		if s, err := sources.settings(source); s.MaxDepth != want || err != nil {
			t.Errorf("source %s has max_depth %d (%v), want %d", source, s.MaxDepth, err, want)
		}
	}
	if s, _ := sources.settings("news"); !slices.Equal(s.Seeds, []string{"example.org"}) {
		t.Errorf("the seeds are %q", s.Seeds)
	}
	_, err = sources.settings("jobs")
	wantError(t, err, "eu-west-2")
	sources.Defaults.Contact = ""
	_, err = sources.settings("other")
	wantError(t, err, "no contact")
}

func TestAFunctionNamesWhatItsEnvironmentLacks(t *testing.T) {
	deployed(t, inTurn(ok("{}")))
	t.Setenv("WEFT_SEEN_TABLE", "")
	_, err := NewFunction(t.Context())
	wantError(t, err, "SeenTable is missing")
}

//go:build integration

package integration_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	runtime "github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda"

	logtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/browser/chromium"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// TestSampleEvents follows one page through the samples in events/. The stack is paused, so only the
// samples change the tables, and each leaves them as the next one needs them.
func TestSampleEvents(t *testing.T) {
	const source, host = "sample", "sample.localhost"
	w := newWeb(t, func(sites *http.ServeMux) {
		sites.Handle(host+"/{$}", page("Sample start", "next"))
		sites.Handle(host+"/next", page("Sample next"))
	})
	resume := stack.queues.pause(t)
	step := func(function model.Stage, prepare, check func(t *testing.T)) {
		if !t.Run(string(function), func(t *testing.T) {
			prepare(t)
			invoke(t, function, sample(t, string(function)))
			check(t)
		}) {
			t.FailNow()
		}
	}
	seen := func(t *testing.T, path string) *model.Seen {
		records, err := stack.store.Seen(t.Context(), source, w.url(host+path))
		must(t, err)
		return records[0]
	}
	// sent is the message that the last function sent on.
	var sent model.Message

	step(model.Seed, func(t *testing.T) {
		stack.upload(t, source, w.url(host+"/"))
	}, func(t *testing.T) {
		sent = awaitMessage(t, model.LinkExtract)
		if !stack.record(t, source, 1).Open() || segmentOf(t, sent).Kind != model.Seeds {
			t.Errorf("no run was opened with a segment of seeds: %+v", sent)
		}
	})
	step(model.Fetch, func(t *testing.T) {
		invoke(t, model.LinkExtract, eventOf(t, sent))
		expectEqual(t, "the ticket that the sample stands for", awaitMessage(t, model.Fetch), sampleMessage(t, model.Fetch))
	}, func(t *testing.T) {
		expectEqual(t, "requests", w.stack.hits(host), map[string]int{"/robots.txt": 1, "/": 1})
		sent = awaitMessage(t, model.Parse)
	})
	step(model.Parse, func(t *testing.T) {
		renameSegment(t, segmentOf(t, sent), sampleMessage(t, model.Parse).Segment)
	}, func(t *testing.T) {
		sent = awaitMessage(t, model.Dedup)
		pages, err := stack.store.StagedPages(t.Context(), segmentOf(t, sent), store.Parsed)
		must(t, err)
		if len(pages) != 1 || !bytes.Contains(pages[0].Content, []byte(`"title":"Sample start"`)) {
			t.Errorf("parse staged %+v", pages)
		}
	})
	step(model.Dedup, func(t *testing.T) {
		expectEqual(t, "the message that the sample stands for", sent, sampleMessage(t, model.Dedup))
	}, func(t *testing.T) {
		sent = awaitMessage(t, model.LinkExtract)
		expectEqual(t, "the page's outcome", seen(t, "/").Last.Outcome, model.OK)
		exported := export(t, source, "--stack", stackName)
		expectEqual[any](t, "the page's title", exported[w.url(host+"/")]["title"], "Sample start")
		expectWARC(t, exported, stack.objects(t, store.WARCPrefix+source+"/"))
	})
	step(model.LinkExtract, func(t *testing.T) {
		expectEqual(t, "the message that the sample stands for", sent, sampleMessage(t, model.LinkExtract))
	}, func(t *testing.T) {
		if !seen(t, "/next").Waiting || segmentOf(t, sent).Exists() {
			t.Error("the link is not claimed, or the segment is still open")
		}
		sent = awaitMessage(t, model.Fetch)
	})
	step("schedule", func(t *testing.T) {
		// The test has taken the host's ticket, so to the stack it is lost.
		hosts, err := stack.store.Hosts(t.Context(), host)
		must(t, err)
		time.Sleep(time.Until(hosts[0].WakeAt))
	}, func(t *testing.T) {
		if ticket := awaitMessage(t, model.Fetch); ticket.Host != host || ticket.Version <= sent.Version {
			t.Errorf("the sweep sent %+v, want a newer ticket than %+v", ticket, sent)
		}
	})
	// The run must end while its site is still served.
	resume()
	expectEqual(t, "the run's outcomes", awaitRun(t, source).Counts.Outcomes, map[model.Outcome]int{model.OK: 2})

	// The rest needs no pause, and a scheduled run waits a while before it begins.
	t.Parallel()
	_, input := stack.ruleTarget(t, `"`+source+`"`)
	var event events.SQSEvent
	must(t, json.Unmarshal(sample(t, "recrawl"), &event))
	expectEqual(t, "the rule's input that the sample stands for", input, event.Records[0].Body)
	invoke(t, model.Seed, sample(t, "recrawl"))
	expectEqual(t, "the next run's kind", stack.awaitEnd(t, source, 2, model.Complete).Kind, model.Recrawl)
	expectEqual(t, "requests", w.stack.hits(host), map[string]int{"/robots.txt": 2, "/": 2, "/next": 1})
}

func TestSampleReview(t *testing.T) {
	t.Parallel()
	const source = "reviewed"
	w := newWeb(t, func(*http.ServeMux) {})
	stack.upload(t, source, w.url("reviewed.localhost/missing"))
	awaitRun(t, source)
	_, input := stack.ruleTarget(t, "review")
	expectEqual(t, "the rule's input that the sample stands for", input,
		strings.Join(strings.Fields(string(sample(t, "review"))), ""))
	invoke(t, "schedule", sample(t, "review"))
	await(t, "a metric that shows the source, which has no rows, as silent", func() bool {
		return slices.ContainsFunc(stack.log(t, "schedule"), func(e logtypes.FilteredLogEvent) bool {
			var line struct {
				Source string
				Silent int
			}
			return json.Unmarshal([]byte(*e.Message), &line) == nil && line.Source == source && line.Silent == 1
		})
	})
}

// TestSampleRender calls the handler itself, with the local Chromium, since no emulator here builds the function's image.
func TestSampleRender(t *testing.T) {
	t.Setenv("WEFT_STACK_NAME", stackName)
	credentials, err := aws.RenderCredentials(t.Context())
	must(t, err)
	driver := chromium.New(credentials)
	defer driver.Close()
	function := aws.RenderFunction{Browser: driver}
	payload, err := runtime.NewHandler(function.Render).Invoke(t.Context(), sample(t, "render"))
	must(t, err)
	var result aws.RenderResponse
	must(t, json.Unmarshal(payload, &result))
	if result.Failure != "" {
		t.Fatal(result.Failure)
	}
	if dom := unpacked(t, "dom.gz", result.Result.HTML); !bytes.Contains(dom, []byte("<p>Made by a script in 2 steps.</p>")) {
		t.Errorf("the script did not run:\n%s", dom)
	}
}

func sample(t *testing.T, name string) []byte {
	t.Helper()
	event, err := os.ReadFile(filepath.Join(stack.root, "events", name+".json"))
	must(t, err)
	return event
}

func sampleMessage(t *testing.T, function model.Stage) model.Message {
	t.Helper()
	var event events.SQSEvent
	var m model.Message
	must(t, json.Unmarshal(sample(t, string(function)), &event))
	must(t, json.Unmarshal([]byte(event.Records[0].Body), &m))
	return m
}

// eventOf wraps a message as a mapping does.
func eventOf(t *testing.T, m model.Message) []byte {
	t.Helper()
	body, err := json.Marshal(m)
	must(t, err)
	event, err := json.Marshal(events.SQSEvent{Records: []events.SQSMessage{{MessageId: "only", Body: string(body)}}})
	must(t, err)
	return event
}

// invoke runs a deployed function on an event, which must succeed as a whole.
func invoke(t *testing.T, function model.Stage, event []byte) {
	t.Helper()
	if result, ok := try(t, function, event); !ok {
		t.Fatalf("%s answered %s", function, result)
	}
}

func try(t *testing.T, function model.Stage, event []byte) (result []byte, ok bool) {
	t.Helper()
	out, err := lambda.NewFromConfig(stack.AWS).Invoke(t.Context(), &lambda.InvokeInput{
		FunctionName: new(functionName(function)), Payload: event,
	})
	must(t, err)
	return out.Payload, out.FunctionError == nil && !bytes.Contains(out.Payload, []byte("itemIdentifier"))
}

// awaitMessage takes the one message that waits for a stage.
func awaitMessage(t *testing.T, stage model.Stage) model.Message {
	t.Helper()
	var messages []model.Message
	await(t, "a message for "+string(stage), func() bool {
		messages = stack.queues.receive(t, stage)
		return len(messages) > 0
	})
	if len(messages) > 1 {
		t.Fatalf("%s has the messages %+v, want one", stage, messages)
	}
	return messages[0]
}

func segmentOf(t *testing.T, m model.Message) *model.Segment {
	t.Helper()
	segment, err := stack.store.Segment(t.Context(), m.Run, m.Segment)
	must(t, err)
	return segment
}

// renameSegment gives a segment, whose ID is random, the one that the samples name.
func renameSegment(t *testing.T, old *model.Segment, id string) {
	t.Helper()
	for key, data := range stack.objects(t, store.StagedPrefix+old.Run.Source+"/"+old.ID) {
		must(t, stack.Bucket.Put(t.Context(), strings.Replace(key, old.ID, id, 1), data))
	}
	renamed := *old
	renamed.ID, renamed.Version = id, 0
	var tx store.Tx
	tx.CloseSegment(old)
	tx.PutSegment(&renamed)
	must(t, stack.store.Commit(t.Context(), &tx))
}

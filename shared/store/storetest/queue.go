package storetest

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// deliveryLag is how long a message may take to arrive.
const deliveryLag = 30 * time.Second

// depthLag is how old a depth may be.
const depthLag = time.Minute

// Queue checks an adapter against the contract of store.Queue. receive takes some of the messages
// that wait for a stage off its queues, and returns none if there are none. It is called until
// all have arrived, so nothing else may consume them meanwhile.
func Queue(t *testing.T, queue store.Queue, receive func(model.Stage) []model.Message) {
	for _, c := range []struct {
		name     string
		messages func(name string) []model.Message
	}{
		{"each stage gets its own messages", oneForEachStage},
		{"any number of messages", manyMessages},
		{"the newest ticket of each host", hostVersions},
		{"the longest host names", longHosts},
	} {
		t.Run(c.name, func(t *testing.T) {
			name := unique()
			messages := c.messages(name)
			must(t, queue.Send(t.Context(), messages))
			expectMessages(t, name, messages, receive)
		})
	}
	t.Run("the depth counts the messages that wait", func(t *testing.T) { depth(t, queue, receive) })
	t.Run("no messages", func(t *testing.T) { must(t, queue.Send(t.Context(), nil)) })
}

func depth(t *testing.T, queue store.Queue, receive func(model.Stage) []model.Message) {
	await := func(stage model.Stage, want int) {
		t.Helper()
		for deadline := time.Now().Add(depthLag); ; time.Sleep(100 * time.Millisecond) {
			got, err := queue.Depth(t.Context(), stage)
			must(t, err)
			if got == want {
				return
			}
			if time.Now().After(deadline) {
				t.Fatalf("the depth of %s is %d, want %d", stage, got, want)
			}
			if want == 0 {
				receive(stage)
			}
		}
	}
	await(model.Fetch, 0)
	await(model.Parse, 0)
	name := unique()
	messages := []model.Message{ticket(name+"a", 1), ticket(name+"b", 1), ticket(name+"c", 1), segment(model.Parse, name, 1)}
	must(t, queue.Send(t.Context(), messages))
	await(model.Fetch, 3)
	await(model.Parse, 1)
	await(model.Fetch, 0)
	await(model.Parse, 0)
}

// expectMessages waits for the messages. Others that hold the name are errors, and the rest are ignored.
func expectMessages(t *testing.T, name string, messages []model.Message, receive func(model.Stage) []model.Message) {
	sent, awaited := map[model.Message]bool{}, map[model.Message]bool{}
	for _, m := range messages {
		sent[m], awaited[m] = true, true
	}
	// A queue may drop a host's older tickets, since the newest does their work.
	for _, m := range messages {
		maps.DeleteFunc(awaited, func(old model.Message, _ bool) bool {
			return old.Host == m.Host && old.Version < m.Version
		})
	}
	deadline := time.Now().Add(deliveryLag)
	for _, next := range messages {
		for awaited[next] {
			if time.Now().After(deadline) {
				t.Fatalf("%d of %d messages did not arrive, such as %+v", len(awaited), len(sent), next)
			}
			arrived := receive(next.Stage)
			for _, m := range arrived {
				if strings.Contains(m.Host+m.Run.Source+m.File, name) && (!sent[m] || m.Stage != next.Stage) {
					t.Fatalf("%s got %+v, which was not sent to it", next.Stage, m)
				}
				delete(awaited, m)
			}
			if len(arrived) == 0 {
				time.Sleep(10 * time.Millisecond)
			}
		}
	}
}

func ticket(host string, version int64) model.Message {
	return model.Message{Stage: model.Fetch, Host: host, Version: version}
}

func segment(stage model.Stage, source string, id int) model.Message {
	return model.Message{Stage: stage, Run: model.RunID{Source: source, Number: 3}, Segment: fmt.Sprint("s", id)}
}

func oneForEachStage(name string) []model.Message {
	return []model.Message{
		{Stage: model.Seed, File: store.SeedsPrefix + name + " 한글+%20.txt"},
		ticket(name+".localhost", 1),
		segment(model.Parse, name, 1),
		segment(model.Dedup, name, 1),
		segment(model.LinkExtract, name, 1),
	}
}

func manyMessages(name string) []model.Message {
	var messages []model.Message
	for i := range 45 {
		messages = append(messages, ticket(fmt.Sprintf("h%d.%s.localhost", i, name), 1))
		if i%2 == 0 {
			messages = append(messages, segment(model.Parse, name, i))
		}
	}
	return messages
}

// hostVersions fails if the deduplication ID leaves out the version, or appends it to the name without a separator.
func hostVersions(name string) []model.Message {
	return []model.Message{ticket(name, 1), ticket(name, 2), ticket(name, 11), ticket(name+"1", 1)}
}

// longHosts are too long for an SQS group ID, and differ only at their ends.
func longHosts(name string) []model.Message {
	const suffix = ".localhost"
	stem := (name + strings.Repeat("."+strings.Repeat("x", 60), 4))[:252-len(suffix)]
	return []model.Message{ticket(stem+"a"+suffix, 1), ticket(stem+"b"+suffix, 1)}
}

package aws

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

type sent struct {
	QueueURL string
	Entries  []struct{ ID, MessageBody, MessageGroupID, MessageDeduplicationID string }
}

func ticket(host string, version int64) model.Message {
	return model.Message{Stage: model.Fetch, Host: host, Version: version}
}

func TestTicketsKeepWithinTheLimitsOfFIFO(t *testing.T) {
	long := strings.Repeat("a.", 120)
	hosts := []string{long + "org", long + "net", long[:128], long[:127], "[::1]", "bücher.example", "a b", "nul\x00\uffff"}
	for i := range 30 {
		hosts = append(hosts, fmt.Sprintf("h%d.example", i))
	}
	messages := []model.Message{{Stage: model.Fetch, Host: "parked.example", At: time.Now()}}
	for _, host := range hosts {
		messages = append(messages, ticket(host, 1), ticket(host, 2))
	}
	s, requests := scripted(t, inTurn(ok("{}")))
	must(t, s.Queue.Send(t.Context(), messages))

	valid := regexp.MustCompile(`^[!-~]{1,128}$`)
	places, groups, ids, queues := map[string]string{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, r := range requests() {
		var in sent
		if r.decode(t, &in); len(in.Entries) > 10 {
			t.Errorf("a batch of %d", len(in.Entries))
		}
		for _, e := range in.Entries {
			m, err := decodeMessage(e.MessageBody, model.Fetch)
			must(t, err)
			if !valid.MatchString(e.MessageGroupID) || !valid.MatchString(e.MessageDeduplicationID) ||
				strings.ContainsAny(e.MessageBody, "\x00\uffff") {
				t.Errorf("SQS would refuse %+v", e)
			}
			place := in.QueueURL + " " + e.MessageGroupID
			if before, ok := places[m.Host]; ok && before != place {
				t.Errorf("tickets of %s went to %s and to %s", m.Host, before, place)
			}
			places[m.Host], groups[e.MessageGroupID], ids[e.MessageDeduplicationID], queues[in.QueueURL] = place, true, true, true
		}
	}
	if n := len(hosts); len(places) != n || len(groups) != n || len(ids) != 2*n || len(queues) != 2 {
		t.Errorf("%d hosts became %d, in %d groups and %d queues, with %d IDs",
			n, len(places), len(groups), len(queues), len(ids))
	}
	if !groups["h1.example"] || !ids["h1.example/2"] {
		t.Error("an ordinary host is not its own group")
	}
}

func TestOnlyEntriesThatMayYetPassAreSentAgain(t *testing.T) {
	s, requests := scripted(t, inTurn(
		ok(`{"Failed":[{"Id":"1","Code":"InternalError"},{"Id":"2","Code":"InvalidMessageContents","SenderFault":true},{"Id":"3","Code":"RequestThrottled","SenderFault":true}]}`),
		ok(`{"Failed":[{"Id":"3","Code":"InternalError"}]}`),
		ok("{}"),
	))
	m := model.Message{Stage: model.Parse, Segment: "g"}
	wantError(t, s.Queue.Send(t.Context(), []model.Message{m, m, m, m}), "InvalidMessageContents")
	got := ""
	for _, r := range requests() {
		var in sent
		r.decode(t, &in)
		got += " " + in.QueueURL + ":"
		for _, e := range in.Entries {
			got += e.ID + e.MessageGroupID
		}
	}
	if want := " q/parse:0123 q/parse:13 q/parse:3"; got != want {
		t.Errorf("sent%s, want%s", got, want)
	}
}

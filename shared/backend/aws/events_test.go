package aws

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

func TestEventsKeepToTheLimitsAndFailedEntriesAreSentAgain(t *testing.T) {
	delivered, want := map[string]int{}, map[string]int{}
	stack, _ := scripted(t, func(r request) response {
		var in struct {
			Entries []struct{ Source, DetailType, Detail string }
		}
		r.decode(t, &in)
		var results []map[string]string
		size := 0
		for i, entry := range in.Entries {
			var e model.Event
			must(t, json.Unmarshal([]byte(entry.Detail), &e))
			if entry.Source != "weft" || entry.DetailType != "Rows Stored" || e.Stack != "weft" || e.Bucket != "pages" {
				t.Errorf("got the entry %.200v", entry)
			}
			size += len(entry.Source + entry.DetailType + entry.Detail)
			if i%2 == 1 {
				results = append(results, map[string]string{"ErrorCode": "ThrottlingException"})
				continue
			}
			delivered[e.ID]++
			results = append(results, map[string]string{"EventId": e.ID})
		}
		if len(in.Entries) > 10 || size > 256_000 {
			t.Errorf("a request has %d entries of %d bytes", len(in.Entries), size)
		}
		return ok(map[string]any{"FailedEntryCount": len(results) / 2, "Entries": results})
	})
	var events []model.Event
	for i := range 11 {
		pages := []model.PageChange{{URL: strings.Repeat("&", store.MaxEventBytes)}}
		events, want[fmt.Sprint(i)] = append(events, model.Event{ID: fmt.Sprint(i), Pages: pages}), 1
	}
	must(t, stack.Events.Publish(t.Context(), events))
	if !maps.Equal(delivered, want) {
		t.Errorf("delivered %v", delivered)
	}
}

func TestEventsThatAreRefusedGiveAnError(t *testing.T) {
	stack, _ := scripted(t, inTurn(
		ok(`{"FailedEntryCount":1,"Entries":[{"ErrorCode":"InternalFailure"}]}`),
		jsonError(http.StatusBadRequest, "AccessDeniedException"),
	))
	wantError(t, stack.Events.Publish(t.Context(), []model.Event{{ID: "1"}}), "AccessDeniedException")
}

package aws

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/store"
)

type wireItem = map[string]map[string]string

func stored(sort string) wireItem {
	return wireItem{"pk": {"S": "p"}, "sk": {"S": sort}, "ver": {"N": "3"}, "doc": {"S": "of " + sort}}
}

func key(sort any) store.Key { return store.Key{Table: store.Seen, Part: "p", Sort: fmt.Sprint(sort)} }

func writes(n int) []store.Write {
	all := make([]store.Write, n)
	for i := range all {
		all[i] = store.Write{Item: store.Item{Key: key(i), Version: 2}, If: 1}
	}
	return all
}

func TestGetAsksAgainForUnprocessedKeys(t *testing.T) {
	answered := map[string]bool{}
	s, _ := scripted(t, func(r request) response {
		var in struct {
			RequestItems map[string]struct {
				Keys           []wireItem
				ConsistentRead bool
			}
		}
		r.decode(t, &in)
		keys := in.RequestItems["seen-1"].Keys
		if len(keys) > 100 || !in.RequestItems["seen-1"].ConsistentRead {
			t.Errorf("a request for %d keys: %.200s", len(keys), r.body)
		}
		// So few at a time that the batch needs more requests than maxTries.
		n, items := min(r.n, 7, len(keys)), []wireItem{}
		for _, k := range keys[:n] {
			sort := k["sk"]["S"]
			if answered[sort] {
				t.Errorf("key %s was asked for twice", sort)
			}
			if answered[sort] = true; sort != "13" {
				items = append([]wireItem{stored(sort)}, items...)
			}
		}
		return ok(map[string]any{
			"Responses":       map[string]any{"seen-1": items},
			"UnprocessedKeys": map[string]any{"seen-1": map[string]any{"Keys": keys[n:]}},
		})
	})
	var keys []store.Key
	for i := range 500 {
		keys = append(keys, key(i%230))
	}
	items, err := s.Tables.Get(t.Context(), keys)
	must(t, err)
	for i, k := range keys {
		version, data := int64(3), "of "+k.Sort
		if k.Sort == "13" {
			version, data = 0, ""
		}
		if got := items[i]; got.Key != k || got.Version != version || string(got.Data) != data {
			t.Fatalf("item %d is %+v, for key %v", i, got, k)
		}
	}
}

func TestAnUnprocessedKeyIsNeverTakenForMissing(t *testing.T) {
	s, _ := scripted(t, inTurn(ok(`{"UnprocessedKeys":{"seen-1":{"Keys":[{"pk":{"S":"p"},"sk":{"S":"0"}}]}}}`)))
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if items, err := s.Tables.Get(ctx, []store.Key{key(0)}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, %v", items, err)
	}
}

func TestScanFollowsShortPages(t *testing.T) {
	s, requests := scripted(t, inTurn(
		ok(map[string]any{"Items": []wireItem{stored("a")}, "LastEvaluatedKey": stored("a")}),
		ok(map[string]any{"LastEvaluatedKey": stored("a")}),
		ok(map[string]any{"Items": []wireItem{stored("b"), stored("c")}, "LastEvaluatedKey": stored("c")}),
	))
	items, err := s.Tables.Scan(t.Context(), store.Range{Table: store.Seen, Part: "p", Limit: 3})
	must(t, err)
	var last struct {
		Limit             int
		ExclusiveStartKey wireItem
	}
	requests()[len(requests())-1].decode(t, &last)
	if len(items) != 3 || len(requests()) != 3 || last.Limit != 2 || last.ExclusiveStartKey["sk"]["S"] != "a" {
		t.Errorf("%d items in %d requests, the last %+v", len(items), len(requests()), last)
	}
}

func cancelled(codes ...string) response {
	return response{status: 400, body: `{"__type":"TransactionCanceledException","CancellationReasons":[{"Code":"` + strings.Join(codes, `"},{"Code":"`) + `"}]}`}
}

func TestTransact(t *testing.T) {
	var (
		done      = ok("{}")
		lost      = jsonError(500, "InternalServerError")
		throttled = jsonError(400, "ThrottlingException")
		failed    = jsonError(400, "ConditionalCheckFailedException")
	)
	for name, c := range map[string]struct {
		writes    int
		responses []response
		want      string
		// tokens is the number of idempotency tokens that the requests carry.
		tokens int
	}{
		"a failed condition":   {2, []response{cancelled("None", "ConditionalCheckFailed")}, "conflict", 1},
		"another transaction":  {2, []response{cancelled("TransactionConflict", "None")}, "conflict", 1},
		"throttled and failed": {2, []response{cancelled("ThrottlingError", "ConditionalCheckFailed")}, "conflict", 1},
		"throttled": {2, []response{
			cancelled("None", "ThrottlingError"), cancelled("ProvisionedThroughputExceeded", "None"), done,
		}, "applied", 3},
		"invalid": {2, []response{cancelled("ValidationError", "TransactionConflict")}, "error", 1},
		"a lost response": {
			2, []response{lost, jsonError(400, "TransactionInProgressException"), done}, "applied", 1,
		},
		"one write":                      {1, []response{done}, "applied", 0},
		"one write that fails":           {1, []response{failed}, "conflict", 0},
		"one write, throttled":           {1, []response{throttled, throttled, throttled, failed}, "conflict", 0},
		"one write behind a transaction": {1, []response{jsonError(400, "TransactionConflictException"), done}, "applied", 0},
		"one write that meets its copy":  {1, []response{lost, throttled, failed}, "error", 0},
	} {
		t.Run(name, func(t *testing.T) {
			s, requests := scripted(t, inTurn(c.responses...))
			err, got := s.Tables.Transact(t.Context(), writes(c.writes)), "applied"
			if errors.Is(err, store.ErrConflict) {
				got = "conflict"
			} else if err != nil {
				got = "error"
			}
			tokens := map[string]bool{}
			for _, r := range requests() {
				var in struct{ ClientRequestToken string }
				if r.decode(t, &in); r.operation != "PutItem" {
					tokens[in.ClientRequestToken] = true
				}
			}
			if got != c.want || len(requests()) != len(c.responses) || len(tokens) != c.tokens || tokens[""] {
				t.Errorf("%s (%v) after %d requests with the tokens %v", got, err, len(requests()), tokens)
			}
		})
	}
}

func TestPutEachJudgesEachPutAlone(t *testing.T) {
	failed, tries := jsonError(400, "ConditionalCheckFailedException"), map[string]int{}
	scripts := map[string][]response{
		"0": {ok("{}")},
		"1": {failed},
		"2": {jsonError(400, "TransactionConflictException"), ok("{}")},
		"3": {jsonError(500, "InternalServerError"), failed},
		"4": {jsonError(400, "AccessDeniedException")},
	}
	s, _ := scripted(t, func(r request) response {
		var in struct{ Item wireItem }
		r.decode(t, &in)
		sort := in.Item["sk"]["S"]
		tries[sort]++
		return scripts[sort][tries[sort]-1]
	})
	applied, err := s.Tables.PutEach(t.Context(), writes(4))
	if fmt.Sprint(applied) != "[true false true false]" || err != nil {
		t.Errorf("got %v, %v", applied, err)
	}
	_, err = s.Tables.PutEach(t.Context(), writes(5)[4:])
	wantError(t, err, "AccessDenied")
}

func TestWritesThatDynamoDBWouldRefuseOrAlterAreNotSent(t *testing.T) {
	s, requests := scripted(t, inTurn(ok("{}")))
	wantError(t, s.Tables.Transact(t.Context(), writes(101)), "over the limit")
	_, err := s.Tables.PutEach(t.Context(), []store.Write{{Item: store.Item{Key: key("\xff")}}})
	wantError(t, err, "not UTF-8")
	if n := len(requests()); n > 0 {
		t.Errorf("%d requests", n)
	}
}

func TestTheIndexIsSparseAndExpiryIsNeverEarly(t *testing.T) {
	s, requests := scripted(t, inTurn(ok("{}")))
	timed := writes(1)
	timed[0].Due, timed[0].Expires = time.Unix(1800000000, 5), time.Unix(1900000000, 5)
	must(t, errors.Join(s.Tables.Transact(t.Context(), writes(1)), s.Tables.Transact(t.Context(), timed)))
	var plain, with struct{ Item wireItem }
	requests()[0].decode(t, &plain)
	requests()[1].decode(t, &with)
	if len(plain.Item) != 3 || with.Item["due_at"]["N"] != "1800000000.000000005" ||
		with.Item["expires_at"]["N"] != "1900000001" {
		t.Errorf("stored %v and %v", plain.Item, with.Item)
	}
}

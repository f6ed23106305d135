package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/weftcrawl/weft/localstack/iam"
)

// moto passes calls on, one at a time. Its conditional writes, transactions and queues are not
// atomic under threads, and Python would not run two calls at once anyway.
type moto struct {
	url       *url.URL
	transport http.Transport

	// gate holds back all ordinary calls but one, so that an urgent call has little to wait for.
	gate  sync.Mutex
	mu    sync.Mutex
	costs map[string]cost
}

type cost struct {
	calls          int
	total, slowest time.Duration
}

type motoResponse struct {
	status int
	header http.Header
	body   []byte
}

func newMoto(address *url.URL) *moto {
	return &moto{url: address, transport: http.Transport{DisableCompression: true}, costs: map[string]cost{}}
}

func (m *moto) do(call iam.Call, r *http.Request, body []byte, urgent bool) (motoResponse, error) {
	if !urgent {
		m.gate.Lock()
		defer m.gate.Unlock()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.count(call.Service+" "+cmp.Or(call.Operation, r.Method), time.Now())
	switch call.Operation {
	case "ReceiveMessage":
		body = withoutWait(body)
	case "SendMessageBatch":
		a, err := m.send(r, body)
		// moto quotes this flag of a failed entry, and the SDK then cannot read the response.
		a.body = bytes.ReplaceAll(a.body, []byte(`"SenderFault": "true"`), []byte(`"SenderFault": true`))
		a.header.Del("Content-Length")
		return a, err
	case "TransactWriteItems":
		if checks, writes, ok := splitTransaction(call.Region, body); ok {
			if a, err := m.send(r, checks); err != nil || a.status != http.StatusOK {
				return a, err
			}
			body = writes
		}
	}
	return m.send(r, body)
}

// send ignores the caller's context: moto would go on with a dropped call while the next began.
func (m *moto) send(r *http.Request, body []byte) (motoResponse, error) {
	request, err := http.NewRequest(r.Method, m.url.Scheme+"://"+m.url.Host+r.URL.RequestURI(), bytes.NewReader(body))
	if err != nil {
		return motoResponse{}, err
	}
	request.Host, request.Header = r.Host, r.Header.Clone()
	request.Header.Del("Expect")
	response, err := m.transport.RoundTrip(request)
	if err != nil {
		return motoResponse{}, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return motoResponse{response.StatusCode, response.Header, data}, err
}

// withoutWait makes a long poll short, since it would hold up every other call.
func withoutWait(body []byte) []byte {
	var in map[string]any
	if json.Unmarshal(body, &in) != nil || in == nil {
		return body
	}
	in["WaitTimeSeconds"] = 0
	body, _ = json.Marshal(in) // it came from JSON
	return body
}

// splitTransaction turns a transaction of puts and deletes into two: its conditions alone, and its
// writes alone. To be able to roll back, moto copies the whole table for each item, so a crawl's
// time would grow with the square of its size. It makes no copy of a table that is named by ARN,
// and nothing needs rolling back once the conditions hold and no other call comes between.
func splitTransaction(region string, body []byte) (checks, writes []byte, ok bool) {
	type transaction struct{ TransactItems []map[string]map[string]any }
	var in, first, second transaction
	if json.Unmarshal(body, &in) != nil {
		return nil, nil, false
	}
	for _, item := range in.TransactItems {
		for kind, check := range item {
			field, known := map[string]string{"Put": "Item", "Delete": "Key"}[kind]
			if !known || check == nil {
				return nil, nil, false
			}
			table, target := fmt.Sprintf("arn:aws:dynamodb:%s:%s:table/%s", region, account, check["TableName"]), check[field]
			// moto takes a whole item as a key.
			delete(check, field)
			check["TableName"], check["Key"] = table, target
			first.TransactItems = append(first.TransactItems, map[string]map[string]any{"ConditionCheck": check})
			second.TransactItems = append(second.TransactItems, map[string]map[string]any{
				kind: {"TableName": table, field: target},
			})
		}
	}
	checks, _ = json.Marshal(first) // both came from JSON
	writes, _ = json.Marshal(second)
	return checks, writes, true
}

func (m *moto) count(operation string, began time.Time) {
	c, took := m.costs[operation], time.Since(began)
	m.costs[operation] = cost{c.calls + 1, c.total + took, max(c.slowest, took)}
}

// report shows where moto's time went, which is what bounds the tests' speed.
func (m *moto) report(w io.Writer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	operations := slices.SortedFunc(maps.Keys(m.costs), func(a, b string) int {
		return cmp.Compare(m.costs[b].total, m.costs[a].total)
	})
	for _, operation := range operations[:min(8, len(operations))] {
		c := m.costs[operation]
		fmt.Fprintf(w, "moto: %-28s %6d calls in %5.1f s, the slowest %v\n", operation, c.calls, c.total.Seconds(),
			c.slowest.Round(time.Millisecond))
	}
}

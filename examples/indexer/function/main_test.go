package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/klauspost/compress/zstd"
)

// In the sample, one page is new and one has gained noindex. The file also has the content of pages that say noindex.
func TestTheSampleEvent(t *testing.T) {
	event, rows := sample(t, "event.json"), zstd.EncodeTo(nil, sample(t, "rows.jsonl"))
	var puts []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if key, isGet := strings.CutPrefix(r.URL.Path, "/search-crawlerbucket/"); isGet {
			if !strings.Contains(string(event), `"`+key+`"`) {
				t.Errorf("the function reads %s", key)
			}
			_, _ = w.Write(rows)
			return
		}
		var put struct {
			Item map[string]struct{ S, N string }
		}
		if err := json.NewDecoder(r.Body).Decode(&put); err != nil {
			t.Error(err)
		}
		puts = append(puts, fmt.Sprintf("%s %q at %s", put.Item["url"].S, put.Item["title"].S, put.Item["fetched_at"].N))
		// The table has a later fetch of the first page, which must not keep the second from being written.
		if len(puts) == 1 {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, `{"__type": "ConditionalCheckFailedException"}`)
		}
	}))
	defer server.Close()

	cfg := aws.Config{Region: "us-east-1", BaseEndpoint: &server.URL, Credentials: aws.AnonymousCredentials{}}
	x := indexer{s3.NewFromConfig(cfg), dynamodb.NewFromConfig(cfg), "pages"}
	if err := x.handle(t.Context(), events.SQSEvent{Records: []events.SQSMessage{{Body: string(event)}}}); err != nil {
		t.Fatal(err)
	}
	want := []string{
		`http://docs.localhost/draft "" at 1798622391616`,
		`http://docs.localhost/reed "The reed" at 1798622391616`,
	}
	if !slices.Equal(puts, want) {
		t.Errorf("the function wrote %q, want %q", puts, want)
	}
}

func sample(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

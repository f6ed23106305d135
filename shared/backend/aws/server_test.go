package aws

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"github.com/weftcrawl/weft/shared/model"
)

// request is one call to the scripted AWS.
type request struct {
	*http.Request
	// n counts the calls before this one.
	n         int
	operation string
	body      string
}

func (r request) decode(t *testing.T, into any) {
	if err := json.Unmarshal([]byte(r.body), into); err != nil {
		t.Error(err)
	}
}

type response struct {
	status  int
	body    string
	headers map[string]string
}

func ok(body any) response {
	text, isText := body.(string)
	if !isText {
		data, _ := json.Marshal(body)
		text = string(data)
	}
	return response{status: http.StatusOK, body: text}
}

func jsonError(status int, code string) response {
	return response{status: status, body: fmt.Sprintf(`{"__type":%q,"message":"scripted"}`, code)}
}

func s3Error(status int, code string) response {
	return response{status: status, body: "<Error><Code>" + code + "</Code></Error>"}
}

// inTurn gives the responses in order, and the last one from then on.
func inTurn(responses ...response) func(request) response {
	return func(r request) response { return responses[min(r.n, len(responses)-1)] }
}

// serve points the environment at a loopback server that answers by script, one call at a time.
// The result returns the calls so far.
func serve(t *testing.T, script func(request) response) func() []request {
	var (
		mu       sync.Mutex
		requests []request
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
		mu.Lock()
		defer mu.Unlock()
		requests = append(requests, request{r, len(requests), operation, string(body)})
		a := script(requests[len(requests)-1])
		for name, value := range a.headers {
			w.Header().Set(name, value)
		}
		w.WriteHeader(a.status)
		_, _ = io.WriteString(w, a.body)
	}))
	t.Cleanup(server.Close)
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{
		// With a name and not an address, the SDK would put the bucket into the host.
		"AWS_ENDPOINT_URL": strings.Replace(server.URL, "127.0.0.1", "localhost", 1),
		"AWS_REGION":       "eu-west-1", "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
	return func() []request {
		mu.Lock()
		defer mu.Unlock()
		return requests
	}
}

func testResources() Resources {
	return Resources{
		StackName: "weft", BucketName: "pages", FrontierTable: "frontier-1", SeenTable: "seen-1",
		StageQueues: map[model.Stage]string{
			model.Seed: "q/seed", model.Parse: "q/parse", model.Dedup: "q/dedup", model.LinkExtract: "q/linkextract",
		},
		TicketQueues: []string{"q/0.fifo", "q/1.fifo"},
	}
}

// scripted returns a stack on serve's server. The SDK retries as it does in use, without its pauses.
func scripted(t *testing.T, script func(request) response) (*Stack, func() []request) {
	requests := serve(t, script)
	cfg, err := loadAWS(t.Context())
	must(t, err)
	retryer := cfg.Retryer
	cfg.Retryer = func() aws.Retryer { return retry.AddWithMaxBackoffDelay(retryer(), time.Millisecond) }
	return Connect(cfg, testResources()), requests
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

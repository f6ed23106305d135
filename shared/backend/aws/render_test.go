package aws

import (
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"

	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/browser/chromium"
	"github.com/weftcrawl/weft/shared/config"
)

func pageToRender(url, body string) browser.Page {
	return browser.Page{URL: url, Body: []byte(body), Settings: config.Default(), Seeded: true, Private: true}
}

func TestRenderThroughInvoke(t *testing.T) {
	if testing.Short() {
		t.Skip("Chromium is slow to start")
	}
	if _, err := browser.Find(); err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") == "open-sesame-123" {
			_, _ = io.WriteString(w, `document.body.append("the tram leaves at " + (6 + 5))`)
		}
	}))
	defer site.Close()

	// The function asks for its parameter during an invocation, so that takes a server of its own.
	serve(t, inTurn(ok(`{"Parameter":{"Value":"open-sesame-123"}}`)))
	t.Setenv("WEFT_STACK_NAME", "weft")
	t.Setenv("LAMBDA_TASK_ROOT", t.TempDir())
	credentials, err := RenderCredentials(t.Context())
	must(t, err)
	driver := chromium.New(credentials)
	defer driver.Close()
	handler := lambda.NewHandler(RenderFunction{driver}.Render)
	stack, requests := scripted(t, func(r request) response {
		payload, err := handler.Invoke(t.Context(), []byte(r.body))
		if err != nil || r.URL.Path != "/2015-03-31/functions/weft-render/invocations" || max(len(r.body), len(payload)) > 6<<20 {
			t.Errorf("%s with %d bytes gave %d bytes and %v", r.URL.Path, len(r.body), len(payload), err)
		}
		return ok(string(payload))
	})
	// Every rendering takes longer than this, as a slow one does than answerTimeout.
	stack.AWS.HTTPClient = awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.ResponseHeaderTimeout = 100 * time.Millisecond })
	renderer := stack.Renderer("weft-render")

	padding := "<!--" + strings.Repeat("timetable ", 650_000) + "-->"
	p := pageToRender(site.URL+"/", "<body><script src=/app.js></script>"+padding)
	p.Settings.Credentials.Headers = map[string]string{"X-Key": "${ssm:/weft/weft/key}"}
	result, err := renderer.Render(t.Context(), p)
	must(t, err)
	result.HTML, err = gunzipped(result.HTML)
	must(t, err)
	if html := string(result.HTML); !strings.Contains(html, "the tram leaves at 11"+padding) || result.Requests != 1 {
		t.Errorf("%d requests, and %d bytes that start with %.200s", result.Requests, len(html), html)
	}
	if strings.Contains(requests()[0].body, "sesame") {
		t.Error("the secret travelled in the event")
	}

	_, err = renderer.Render(t.Context(), pageToRender(site.URL+"/", `<body><script>
		for (let i = 0; i < 90; i++) document.body.append(new Comment(btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(60000))))))</script>`))
	wantError(t, err, "DOM too large to render on AWS")

	ctx, cancel := context.WithTimeout(t.Context(), reportTime+time.Second)
	defer cancel()
	_, err = renderer.Render(ctx, pageToRender(site.URL+"/", "<script>for (;;);</script>"))
	if err == nil || !strings.Contains(err.Error(), "ran out of time") && ctx.Err() == nil {
		t.Errorf("an endless page gave %v", err)
	}
}

func TestRendererFailures(t *testing.T) {
	refusal := func(status int, code string) response {
		return response{status: status, body: "{}", headers: map[string]string{"X-Amzn-ErrorType": code}}
	}
	noise := make([]byte, 5_000_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, c := range []struct {
		name, body  string
		responses   []response
		want        string
		invocations int
	}{
		{"throttled", "", []response{refusal(429, "TooManyRequestsException")}, browser.ErrBusy.Error(), 1},
		{"an error is not tried again", "", []response{refusal(500, "ServiceException")}, "ServiceException", 1},
		{"not deployed", "", []response{refusal(404, "ResourceNotFoundException")}, "no function named weft-render", 1},
		{"killed", "", []response{{200, `{"errorMessage":"Task timed out"}`, map[string]string{"X-Amz-Function-Error": "Unhandled"}}}, "Task timed out", 1},
		{"the page failed", "", []response{ok(RenderResponse{Failure: "timed out after 30s"})}, "timed out after 30s", 1},
		{"another function", "", []response{ok("[]")}, "reading the render function's answer", 1},
		{"too large", string(noise), []response{ok("null")}, "page too large to render on AWS", 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			stack, requests := scripted(t, inTurn(c.responses...))
			_, err := stack.Renderer("weft-render").Render(t.Context(), pageToRender("http://a.localhost/", c.body))
			wantError(t, err, c.want)
			if got := len(requests()); got != c.invocations {
				t.Errorf("%d invocations, want %d", got, c.invocations)
			}
		})
	}
}

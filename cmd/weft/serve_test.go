package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// startServe runs weft serve. stop interrupts it, and returns its stderr.
func startServe(t *testing.T, flags ...string) (address string, stop func() string) {
	t.Helper()
	if !slices.Contains(flags, "--listen") {
		flags = append(flags, "--port", "0")
	}
	ctx, interrupt := context.WithCancel(t.Context())
	lines, stdout := io.Pipe()
	var stderr strings.Builder
	exited := make(chan int, 1)
	go func() {
		exited <- run(ctx, append([]string{"serve"}, flags...), stdout, &stderr)
		stdout.Close()
	}()
	stop = func() string {
		interrupt()
		if code := <-exited; code != exitInterrupted {
			t.Errorf("weft serve exits %d: %s", code, &stderr)
		}
		return stderr.String()
	}
	address, err := bufio.NewReader(lines).ReadString('\n')
	if err != nil || !strings.HasPrefix(address, "http://127.0.0.1:") {
		t.Fatalf("weft serve printed %q: %s", address, stop())
	}
	return strings.TrimSpace(address), stop
}

// awaitServed asks for a page until it has the text.
func awaitServed(t *testing.T, address, text string) {
	t.Helper()
	var body []byte
	for range 600 {
		result, err := http.Get(address)
		if err != nil {
			t.Fatal(err)
		}
		body, err = io.ReadAll(result.Body)
		result.Body.Close()
		if err == nil && strings.Contains(string(body), text) {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Errorf("%s lacks %q:\n%s", address, text, body)
}

func TestServeLetsACrawlStart(t *testing.T) {
	site := operatedSite(t)
	address, stop := startServe(t)
	defer stop()
	awaitServed(t, address, "Nothing has been crawled yet")
	operate(t, "crawl --delay 0 "+site+"/", 0)
	awaitServed(t, address, "No trouble in 1 source")
	operate(t, "recrawl --all", 0)
	awaitServed(t, address+"source/default", "run 2, rows: 1")

	port := address[strings.LastIndex(address, ":")+1 : len(address)-1]
	operate(t, "serve --port "+port, exitFailed, "pick another port")
	operate(t, "serve --port 70000", exitUsage, "--port")
	operate(t, "serve --schedule --stack weft", exitUsage, "its own schedules")
}

func TestServeRunsSchedules(t *testing.T) {
	settings := `
defaults: {delay: 0, schedule: rate(1 minute), seeds: ['` + operatedSite(t) + `/']}
sources:
  news: {}
  keyed: {headers: {X-Key: '${env:WEFT_TEST_UNSET}'}}
`
	if err := os.WriteFile(defaultConfig, []byte(settings), 0o666); err != nil {
		t.Fatal(err)
	}
	address, stop := startServe(t, "--schedule")
	awaitServed(t, address+"status.json", `"name":"news","health":"healthy"`)
	awaitServed(t, address+"source/keyed", "WEFT_TEST_UNSET is not set")
	operate(t, "status --source news", 0, "Run 1, a recrawl: success")
	if stderr := stop(); !strings.Contains(stderr, "source keyed is left out") || !strings.Contains(stderr, "Running 1 schedule.") {
		t.Errorf("stderr is %s", stderr)
	}
	operate(t, "recrawl --all --source news", 0)
}

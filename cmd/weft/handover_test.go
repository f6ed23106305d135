package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/query"
)

const testKey = "the-key-of-the-tests"

// startProcess runs weft with a working directory and an environment of its own. It returns the first line of the
// standard output, and a function that kills the process.
func startProcess(tb testing.TB, args ...string) (firstLine func() string, kill func()) {
	tb.Helper()
	self, err := os.Executable()
	if err != nil {
		tb.Fatal(err)
	}
	child := exec.Command(self, "-test.run=^TestProcess$")
	child.Env = append(os.Environ(), "WEFT_TEST_ARGS="+strings.Join(args, "\n"), "WEFT_API_KEY="+testKey)
	child.Dir, child.Stderr = tb.TempDir(), tb.Output()
	stdout, err := child.StdoutPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		tb.Fatal(err)
	}
	kill = sync.OnceFunc(func() {
		_, _ = child.Process.Kill(), child.Wait() // the wait reports the kill
	})
	tb.Cleanup(kill)
	return func() string {
		line, err := bufio.NewReader(stdout).ReadString('\n')
		if err != nil {
			tb.Fatalf("weft %v printed nothing: %v", args, err)
		}
		return strings.TrimSpace(line)
	}, kill
}

// startServer runs weft serve in a process of its own, and returns once it has the folder.
func (p *project) startServer(flags string) (kill func()) {
	p.t.Helper()
	firstLine, kill := startProcess(p.t, p.args("serve --port 0 "+flags)...)
	firstLine()
	return kill
}

func TestCommandsHandTheirRunsToTheServer(t *testing.T) {
	p := newProject(t)
	p.hub("@a", 2)
	p.startServer("--schedule")
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	cookies, err := filepath.Rel(here, p.write("cookies.txt", "a.localhost\tFALSE\t/\tFALSE\t0\tsession\tmine\n"))
	if err != nil {
		t.Fatal(err)
	}
	stream, summary := p.weft(0, "crawl @a/ --delay 0 --stream --headers X-Key:callers-own-key --cookies "+cookies)
	wantEqual(t, "streamed rows", len(decodeLines[query.Row](t, stream)), 3)
	wantText(t, summary, "Starting run 1", "3 ok")
	for _, r := range p.requests() {
		wantEqual(t, "credentials", r.Header.Get("X-Key")+" "+r.Header.Get("Cookie"), "callers-own-key session=mine")
	}
	if strings.Contains(p.stored(), "callers-own-key") {
		t.Error("the folder holds the header")
	}

	p.serve("@a/p1", http.StatusForbidden, "")
	p.weft(exitIncomplete, "recrawl --all --headers X-Key:another-key")
	for _, r := range p.requests() {
		wantEqual(t, "credentials", r.Header.Get("X-Key"), "another-key")
	}
	p.weft(0, "reparse")
	p.wantAsked()
	_, complaint := p.weft(exitFailed, "serve --port 0 --schedule")
	wantText(t, complaint, "another weft")
}

func TestAHandedRunOutlivesEitherSide(t *testing.T) {
	p := newProject(t)
	p.hub("@a", 8)
	// at calls a function at the next request for a page, which is then answered.
	at := func(url string, do func()) {
		once := sync.OnceFunc(do)
		p.handle(url, func(w http.ResponseWriter, _ *http.Request) {
			once()
			_, _ = w.Write([]byte("The page " + url))
		})
	}
	const line = "crawl @a/ --delay 100ms"
	killServer := p.startServer("--schedule")

	ctx, interrupt := context.WithCancel(t.Context())
	at("@a/p1", interrupt)
	_, summary := p.weftUntil(ctx, exitInterrupted, line)
	wantText(t, summary, "nterrupted")
	wantEqual(t, "the page in flight", p.export("")["@a/p1"].Status, http.StatusOK)

	at("@a/p4", killServer)
	_, complaint := p.weft(exitFailed, line)
	wantText(t, complaint, "weft serve", "Nothing is lost")

	p.startServer("--api")
	reached, last := make(chan struct{}), make(chan struct{})
	at("@a/p5", func() { close(reached) })
	at("@a/p7", func() { close(last) })
	_, killCaller := startProcess(t, p.args(line)...)
	<-reached
	killCaller()
	<-last
	p.weft(0, line)
	wantEqual(t, "rows", len(p.export("")), 9)
}

func TestAPauseEndsARunThatNobodyFollows(t *testing.T) {
	p := newProject(t)
	p.hub("@a", 8)
	p.startServer("--api")
	ctx, interrupt := context.WithCancel(t.Context())
	p.handle("@a/p0", func(http.ResponseWriter, *http.Request) { interrupt() })
	p.weftUntil(ctx, exitInterrupted, "crawl @a/ --delay 300ms")
	p.weft(0, "pause")
	for range 600 {
		if run(t.Context(), p.args("delete --source default --yes"), io.Discard, io.Discard) == 0 {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Error("the source cannot be deleted")
}

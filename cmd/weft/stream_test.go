package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weftcrawl/weft/shared/query"
)

// wantStream compares the change and the URL of each line, in any order.
func (p *project) wantStream(lines string, want ...string) {
	p.t.Helper()
	var got []string
	for line := range strings.Lines(p.shorten(lines)) {
		var row query.Row
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			p.t.Fatalf("%q: %v", line, err)
		}
		got = append(got, row.Change+" "+row.URL)
	}
	wantEqual(p.t, "the stream", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func TestStreamGivesChangesAndNothingOfAnOutage(t *testing.T) {
	p := newProject(t)
	p.hub("@a", 3)
	lines, _ := p.weft(0, "crawl @a/ --delay 0 --stream")
	p.wantStream(lines, "new @a/", "new @a/p0", "new @a/p1", "new @a/p2")

	p.page("@a/p0", "The pier is shut on Monday.")
	p.serve("@a/p1", 404, "")
	lines, _ = p.weft(0, "recrawl --all --stream")
	p.wantStream(lines, "changed @a/p0", "gone @a/p1")
	since, _ := p.weft(0, "export --since 1")
	wantEqual(t, "the lines", slices.Sorted(strings.Lines(lines)), slices.Sorted(strings.Lines(since)))

	for _, url := range []string{"@a/", "@a/p0", "@a/p2"} {
		p.serve(url, 404, "")
	}
	lines, _ = p.weft(exitIncomplete, "recrawl --all --stream")
	p.wantStream(lines)

	for flags, want := range map[string]string{
		"--stream --json": "stdout", "--records": "--stream", "--stream --records": "content.each",
	} {
		_, complaint := p.weft(exitUsage, "recrawl "+flags)
		wantText(t, complaint, want)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestTheCrawlGoesOnWhileTheStreamsReaderStalls(t *testing.T) {
	p := newProject(t)
	p.hub("@a", 3)
	stalled, crawled := make(chan struct{}), make(chan struct{})
	p.handle("@a/p1", func(w http.ResponseWriter, _ *http.Request) {
		<-stalled
		w.WriteHeader(http.StatusNotFound)
	})
	p.page("@a/p2", "The way on.", "last")
	p.handle("@a/last", func(w http.ResponseWriter, _ *http.Request) {
		close(crawled)
		w.WriteHeader(http.StatusNotFound)
	})
	var lines bytes.Buffer
	stall := sync.OnceFunc(func() { close(stalled) })
	reader := writerFunc(func(line []byte) (int, error) {
		stall()
		<-crawled
		return lines.Write(line)
	})
	wantEqual(t, "the status", run(t.Context(), p.args("crawl @a/ --delay 0 --stream"), reader, io.Discard), 0)
	p.wantStream(lines.String(), "new @a/", "new @a/p0", "new @a/p2")
}

func TestAClosedPipeStopsTheCrawlAndLosesNothing(t *testing.T) {
	p := newProject(t)
	p.hub("@a", 3)
	p.handle("@a/p2", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	const line = "crawl @a/ --delay 0 --stream"
	reader, pipe, err := os.Pipe()
	if err != nil || reader.Close() != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	var complaint bytes.Buffer
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestProcess$")
	child.Env = append(os.Environ(), "WEFT_TEST_ARGS="+strings.Join(p.args(line), "\n"))
	child.Stdout, child.Stderr = pipe, &complaint
	if err := child.Run(); child.ProcessState.ExitCode() != exitFailed {
		t.Fatalf("%v\n%s", err, &complaint)
	}
	wantText(t, complaint.String(), "Nothing is lost", "weft export --since 0")

	p.page("@a/p2", "In time.")
	lines, _ := p.weft(0, line)
	p.wantStream(lines, "new @a/", "new @a/p0", "new @a/p1", "new @a/p2")
}

func TestAStreamToAFileResumesAfterItsLastLine(t *testing.T) {
	p := newProject(t)
	p.hub("@a", 4)
	ctx, interrupt := context.WithCancel(t.Context())
	p.handle("@a/p2", func(_ http.ResponseWriter, r *http.Request) {
		interrupt()
		<-r.Context().Done()
	})
	file, err := os.Create(filepath.Join(p.dir, "rows.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	args := p.args("crawl @a/ --delay 0 --stream")
	wantEqual(t, "the first status", run(ctx, args, file, io.Discard), exitInterrupted)
	p.page("@a/p2", "In time.")
	wantEqual(t, "the second status", run(t.Context(), args, file, io.Discard), 0)
	lines, err := os.ReadFile(file.Name())
	if err != nil {
		t.Fatal(err)
	}
	p.wantStream(string(lines), "new @a/", "new @a/p0", "new @a/p1", "new @a/p2", "new @a/p3")
}

func TestStreamOfRecords(t *testing.T) {
	p := newProject(t)
	p.write("weft.yaml", "defaults: {content: {each: li, key: name, fields: {name: b, pay: i}}}")
	list := func(pay string) {
		p.serve("@a/", 200, "<ul><li><b>cook</b> <i>"+pay+"</i><li><b>mate</b> <i>9</i></ul>", "Content-Type", "text/html")
	}
	list("7")
	lines, _ := p.weft(0, "crawl @a/ --delay 0 --stream --records")
	wantEqual(t, "new records", strings.Count(lines, `"change":"new"`), 2)
	list("8")
	lines, _ = p.weft(0, "recrawl --all --stream --records")
	wantEqual(t, "lines", strings.Count(lines, "\n"), 1)
	wantText(t, lines, `"key":"cook","change":"changed"`, `"pay":"8"`)
	_, note := p.weft(0, "recrawl --stream")
	wantText(t, note, "--records")
}

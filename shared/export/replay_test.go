//go:build integration

package export

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// replayPage loads the archive into wabac, the service worker behind ReplayWeb.page, which has no
// command line. It opens the first listed page, asks for the given paths, and posts what it saw.
const replayPage = `<!doctype html><body><script type="module">
const seen = {}, workers = navigator.serviceWorker;
try {
  await workers.register("/sw.js");
  if (!workers.controller) await new Promise(done => workers.oncontrollerchange = done);
  await new Promise((done, fail) => {
    workers.onmessage = ({data}) => data.error ? fail(data.error) : data.msg_type == "collAdded" && done();
    workers.controller.postMessage({msg_type: "addColl", name: "c", file: {sourceUrl: location.origin + "/out.wacz"}});
  });
  const {pages: [page]} = await (await fetch("/w/api/c/c?all=1")).json();
  const frame = Object.assign(document.createElement("iframe"), {src: "/w/c/mp_/" + page.url});
  await new Promise(done => { frame.onload = done; document.body.append(frame) });
  const heading = frame.contentDocument.querySelector("h1");
  seen.page = [frame.contentDocument.title, heading.textContent, getComputedStyle(heading).color].join("|");
  for (const path of %s) {
    const response = await fetch("/w/c/" + path);
    seen[path] = response.status + " " + await response.text();
  }
} catch (error) { seen.error = String(error) }
fetch("/seen", {method: "POST", body: JSON.stringify(seen)});
</script>`

func TestWabacReplaysWACZ(t *testing.T) {
	want := map[string]string{
		"id_/https://z.example/copy":               "200 " + homePage,
		"id_/https://a.example/missing":            "404 No such page",
		"id_/https://a.example/news":               "200 Tuesday",
		"20260304120000id_/https://a.example/news": "200 Monday",
		"20260304120000mp_/https://a.example/old":  "200 Monday",
		"id_/urn:rendered:https://a.example/":      "200 Rendered",
	}
	for _, url := range append(awkwardURLs(), "https://a.example/0", "https://n.example/13", "https://z.example/987") {
		want["id_/"+url] = "200 " + url
	}
	paths, err := json.Marshal(slices.Sorted(maps.Keys(want)))
	must(t, err)
	want["page"] = "Scripted|The ferry|rgb(1, 2, 3)"

	archive := filepath.Join(t.TempDir(), "out.wacz")
	must(t, Write("wacz", archive, nil, archived(t)))
	worker := filepath.Join(tool(t, "WEFT_WABAC", "node_modules/@webrecorder/wabac"), "dist", "sw.js")
	seen := make(chan []byte, 1)
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, replayPage, paths) })
	mux.HandleFunc("/sw.js", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, worker) })
	mux.HandleFunc("/out.wacz", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, archive) })
	mux.HandleFunc("/seen", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short body fails as JSON
		seen <- body
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	defer browse(t, server.URL)()

	select {
	case body := <-seen:
		var got map[string]string
		must(t, json.Unmarshal(body, &got))
		equal(t, "the replay", got, want)
	case <-time.After(2 * time.Minute):
		t.Fatal("the browser reported nothing")
	}
}

// browse opens a page in a Chromium that can reach no other address.
func browse(t *testing.T, url string) (stop func()) {
	profile, err := os.MkdirTemp("", "weft-replay")
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	browser := exec.CommandContext(ctx, cmp.Or(os.Getenv("WEFT_CHROMIUM"), "chromium"), "--headless", "--no-sandbox", "--disable-gpu",
		"--no-proxy-server", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--user-data-dir="+profile, url)
	browser.Cancel = func() error { return browser.Process.Signal(os.Interrupt) }
	browser.WaitDelay = 10 * time.Second
	must(t, browser.Start())
	return func() {
		cancel()
		_ = browser.Wait() // it reports the interrupt
		// The browser's children may still be writing, which would fail a t.TempDir.
		_ = os.RemoveAll(profile)
	}
}

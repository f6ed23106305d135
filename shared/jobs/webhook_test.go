package jobs_test

import (
	"context"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/stage/stagetest"
)

// hooked posts each event as its type, with the last part of a page's URL. It skips the page /chain/0.
var hooked = jobs.Options{Key: "key", Retry: time.Millisecond, Payload: func(_ context.Context, e jobs.Event) ([]byte, error) {
	if e.Type != jobs.Page {
		return []byte(e.Type), nil
	} else if strings.HasSuffix(e.Result.URL, "/0") {
		return nil, nil
	}
	return []byte("page" + path.Base(e.Result.URL)), nil
}}

// receiver starts a webhook that answers with the given status. taken lists the events that it answered with 200.
func receiver(t *testing.T, status func(event string) int) (s *site, taken func() string) {
	var mu sync.Mutex
	var events []string
	s = newSite(t, func(w http.ResponseWriter, r *http.Request) bool {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		code := status(string(body))
		if code == http.StatusOK {
			events = append(events, string(body))
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(code)
		return true
	})
	return s, func() string {
		mu.Lock()
		defer mu.Unlock()
		return strings.Join(events, " ")
	}
}

func (w *world) awaitLastEvent(id string) {
	w.t.Helper()
	eventually(w.t, "the last event is dealt with", func() bool {
		return stagetest.Must(w.backend.Store.Job(w.t.Context(), id)).Webhook == nil
	})
}

func TestEventsComeInOrderOverARestart(t *testing.T) {
	t.Parallel()
	var refused, restarted atomic.Bool
	hook, taken := receiver(t, func(event string) int {
		if event == "page2" && !restarted.Load() {
			refused.Store(true)
			return http.StatusInternalServerError
		}
		return http.StatusOK
	})
	dir, patient := t.TempDir(), hooked
	patient.Retry = time.Hour
	w, spec := serve(t, dir, patient), crawl(newSite(t, nil).URL+"/chain/3")
	spec.Webhook = &jobs.Webhook{URL: hook.URL + "/hook", Headers: map[string]string{"X-Key": "${env:PATH}"}}
	id := w.start(spec)
	eventually(t, "the second page is refused", refused.Load)
	w.stop()
	restarted.Store(true)
	serve(t, dir, hooked).awaitLastEvent(id)
	if got := taken(); got != "started page3 page2 page1 completed" {
		t.Errorf("the events are %s", got)
	}
	if got := slices.Compact(hook.requests()); !slices.Equal(got, []string{"/hook ${env:PATH}"}) {
		t.Errorf("the requests are %q", got)
	}
}

func TestAWebhookThatRedirectsIsGivenUp(t *testing.T) {
	t.Parallel()
	hook, _ := receiver(t, func(string) int { return http.StatusTemporaryRedirect })
	w, spec := serve(t, t.TempDir(), hooked), crawl(newSite(t, nil).URL+"/chain/2")
	spec.Webhook = &jobs.Webhook{URL: hook.URL + "/hook"}
	w.awaitLastEvent(w.start(spec))
	// The first event gets six tries, and the other three get one.
	if got := hook.requests(); !slices.Equal(got, slices.Repeat([]string{"/hook"}, 9)) {
		t.Errorf("the requests are %q", got)
	}
}

func TestAWebhookIsGuarded(t *testing.T) {
	t.Parallel()
	hook, _ := receiver(t, func(string) int { return http.StatusOK })
	w, spec := serve(t, t.TempDir(), hooked), crawl(hook.URL+"/")
	spec.Webhook, spec.Settings.AllowPrivate = &jobs.Webhook{URL: hook.URL + "/hook"}, false
	w.awaitLastEvent(w.start(spec))
	if got := hook.requests(); len(got) > 0 {
		t.Errorf("the requests are %q", got)
	}
}

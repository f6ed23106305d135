package jobs

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
)

const (
	postTimeout = 10 * time.Second
	postTries   = 6
)

// EventType says what has happened to a job.
type EventType string

// A job's events are Started, a Page for each result, and then JobCompleted or JobFailed. The last also ends a job
// that was Cancelled.
const (
	Started      EventType = "started"
	Page         EventType = "page"
	JobCompleted EventType = "completed"
	JobFailed    EventType = "failed"
)

// Event is something to tell a job's webhook.
type Event struct {
	Type EventType
	Job  Job
	// Result is set for a Page.
	Result query.Result
}

// courier posts one job's events to its webhook, in order. It records each after posting it, so a restart repeats the
// last few at most.
type courier struct {
	manager *Manager
	entry   *entry
	client  *httpclient.Client
	request httpclient.Request
	// down is set while the last event was given up. The next then gets one try only.
	down bool
}

// deliver posts the events that a job has left, as they happen.
func deliver(ctx context.Context, m *Manager, e *entry, headers map[string]string) error {
	record, err := m.backend.Env.Store.Job(ctx, e.id)
	if err != nil || record.Webhook == nil {
		return err
	}
	job, err := m.Get(ctx, e.id)
	if err != nil {
		return err
	}
	settings := job.Run.Settings
	settings.Credentials, settings.Timeout = config.Credentials{}, postTimeout
	client, err := httpclient.New(httpclient.Options{Settings: settings})
	if err != nil {
		return err
	}
	defer client.Close()
	c := &courier{manager: m, entry: e, client: client, request: newPost(record.Webhook.URL, headers)}
	var at query.Cursor
	if record.Webhook.Cursor == "" {
		err = c.send(ctx, Event{Type: Started, Job: job}, &at)
	} else {
		err = at.UnmarshalText([]byte(record.Webhook.Cursor))
	}
	if err != nil {
		return err
	}
	return c.sendRest(ctx, at)
}

func newPost(url string, headers map[string]string) httpclient.Request {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"*/*"}}
	for name, value := range headers {
		header.Set(name, value)
	}
	unread := func(int, http.Header, []byte) (int64, bool) { return 0, false }
	return httpclient.Request{URL: url, Header: header, Limit: unread}
}

func (c *courier) sendRest(ctx context.Context, at query.Cursor) error {
	for {
		job, err := c.manager.Get(ctx, c.entry.id)
		if err != nil {
			return err
		}
		var unsent error
		at, _, err = c.manager.Reader(job).Tail(ctx, at, func(result query.Result) bool {
			unsent = c.send(ctx, Event{Type: Page, Job: job, Result: result}, &result.Next)
			return unsent == nil
		})
		switch {
		case err != nil || unsent != nil:
			return errors.Join(err, unsent)
		case job.State == Completed:
			return c.send(ctx, Event{Type: JobCompleted, Job: job}, nil)
		case job.State != Running:
			return c.send(ctx, Event{Type: JobFailed, Job: job}, nil)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-c.entry.ended:
		case <-time.After(c.manager.backend.PollEvery):
		}
	}
}

// send posts an event or gives it up, and records the cursor to go on from. That is nil after the last event.
func (c *courier) send(ctx context.Context, event Event, next *query.Cursor) error {
	body, err := c.manager.options.Payload(ctx, event)
	if err == nil && body != nil {
		err = c.post(ctx, body)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil && !c.down {
		c.manager.backend.Env.Log.Warn("a webhook's event was given up", "job", c.entry.id, "event", event.Type, "error", err)
	}
	if err != nil || body != nil {
		c.down = err != nil
	}
	return c.manager.update(ctx, c.entry, func(record *model.Job) {
		if next == nil {
			record.Webhook = nil
		} else {
			record.Webhook.Cursor = next.String()
		}
	})
}

// post follows no redirect, so every address that it dials has passed the guard.
func (c *courier) post(ctx context.Context, body []byte) error {
	c.request.Post = body
	for try := 1; ; try++ {
		response, err := c.client.Get(ctx, c.request)
		if err == nil && response.Status/100 != 2 {
			err = fmt.Errorf("the webhook answered HTTP %d", response.Status)
		}
		if err == nil || try == postTries || c.down || errors.Is(err, httpclient.ErrPrivate) {
			return err
		}
		if err := model.Sleep(ctx, c.manager.options.Retry<<(try-1)); err != nil {
			return err
		}
	}
}

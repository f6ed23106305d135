package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/urls"
)

const maxWebhook = 8 << 10

var webhookOptions = map[string]func(*request, value) error{
	"url": typed(func(r *request, url string) (err error) {
		r.webhook.URL, err = seeds.Parse(url)
		// The guard would refuse it too, but only the server's log would say so.
		if err == nil && !r.settings.AllowPrivate && httpclient.IsPrivateHost(urls.Host(r.webhook.URL)) {
			err = errors.New("a private address needs allow_private in the server's defaults")
		}
		return err
	}),
	"headers": typed(func(r *request, headers map[string]string) error {
		r.webhook.Headers = headers
		return config.AddHeaders(new(config.Settings), headers)
	}),
	"events": typed(func(r *request, events []jobs.EventType) error {
		known := []jobs.EventType{jobs.Started, jobs.Page, jobs.JobCompleted, jobs.JobFailed}
		if slices.ContainsFunc(events, func(e jobs.EventType) bool { return !slices.Contains(known, e) }) {
			return errors.New("use started, page, completed and failed")
		}
		r.Events = events
		return nil
	}),
	"metadata": into(func(r *request) *value { return &r.Metadata }),
}

func (r *request) setWebhook(v value) error {
	if len(v) > maxWebhook {
		return fmt.Errorf("it may have %d bytes at most", maxWebhook)
	}
	fields, err := longForm(v, "url")
	if err != nil {
		return err
	}
	r.webhook = &jobs.Webhook{}
	err = eachField(fields, func(name string, v value) error {
		if webhookOptions[name] == nil {
			return errUnknown
		}
		return webhookOptions[name](r, v)
	})
	if err == nil && r.webhook.URL == "" {
		err = errors.New("url: it is missing")
	}
	return err
}

// Payload returns what a job's webhook gets about an event, or nil if that is nothing.
func (s *Server) Payload(ctx context.Context, e jobs.Event) ([]byte, error) {
	g, err := s.library.open(ctx, e.Job)
	if err != nil || len(g.Events) > 0 && !slices.Contains(g.Events, e.Type) {
		return nil, err
	}
	body := success{"type": lastingKinds[e.Job.Kind].event + string(e.Type), "id": e.Job.ID, "data": []document{}}
	if g.Metadata != nil {
		body["metadata"] = g.Metadata
	}
	switch {
	case e.Type == jobs.Page:
		documents, err := g.documents(ctx, g.documentsOf(e.Result))
		if err != nil || len(documents) == 0 {
			return nil, err
		}
		body["data"] = documents
	case e.Type == jobs.JobFailed && e.Job.State == jobs.Cancelled:
		body["success"], body["error"] = false, "the job was cancelled"
	case e.Type == jobs.JobFailed:
		body["success"], body["error"] = false, s.library.whyFailed(e.Job)
	}
	return json.Marshal(body)
}

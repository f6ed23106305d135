package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/seeds"
)

// lastingKinds has the jobs that a client comes back for: where it finds them, and what their webhook's events are called.
var lastingKinds = map[jobs.Kind]struct{ path, event string }{
	jobs.Crawl: {"/v2/crawl/", "crawl."},
	jobs.Batch: {"/v2/batch/scrape/", "batch_scrape."},
}

var statuses = map[jobs.State]string{
	jobs.Running: "scraping", jobs.Completed: "completed", jobs.Failed: "failed", jobs.Cancelled: "cancelled",
}

// maxPageBytes is how many bytes of documents a response holds, unless its first is larger. It is as much as the
// protocol allows, since some clients read only the first page.
const maxPageBytes = 10 << 20

func (s service) startCrawl(w http.ResponseWriter, in *http.Request) (any, error) {
	r, err := s.read(w, in, inCrawl)
	if err != nil {
		return nil, err
	}
	if err := r.settleCrawl(); err != nil {
		return nil, badRequest(err)
	}
	r.URL, _ = seeds.HideKeys(r.urls[0], []byte(rand.Text()))
	job, err := s.start(in.Context(), r, jobs.Crawl, in.Header.Get("X-Idempotency-Key"))
	return success{"id": job.ID, "url": jobURL(in, job)}, err
}

func (s service) startBatch(w http.ResponseWriter, in *http.Request) (any, error) {
	r, err := s.read(w, in, inBatch)
	if err != nil {
		return nil, err
	}
	r.settings, r.Asked = r.settings.ForSeedsOnly(), model.Map(r.urls, shortHash)
	slices.Sort(r.Asked)
	job, err := s.start(in.Context(), r, jobs.Batch, in.Header.Get("X-Idempotency-Key"))
	return success{"id": job.ID, "url": jobURL(in, job), "invalidURLs": append([]string{}, r.invalid...)}, err
}

func (s service) start(ctx context.Context, r *request, kind jobs.Kind, idempotencyKey string) (jobs.Job, error) {
	stored, err := json.Marshal(r.view)
	if err != nil {
		return jobs.Job{}, err
	}
	return s.jobs.Start(ctx, jobs.Spec{
		Kind: kind, URLs: r.urls, Settings: r.settings, Request: stored, Webhook: r.webhook, IdempotencyKey: idempotencyKey,
	})
}

// jobURL uses the name by which the client knows the server. The address that it listens on may be 0.0.0.0, or lie
// behind a proxy.
func jobURL(in *http.Request, job jobs.Job) string {
	scheme := "http://"
	if in.Header.Get("X-Forwarded-Proto") == "https" {
		scheme = "https://"
	}
	return scheme + in.Host + lastingKinds[job.Kind].path + job.ID
}

func (s service) look(ctx context.Context, id string) (reading, error) {
	job, err := s.jobs.Get(ctx, id)
	if err != nil {
		return reading{}, err
	}
	return s.library.open(ctx, job)
}

func (s service) status(w http.ResponseWriter, in *http.Request) (any, error) {
	g, err := s.look(in.Context(), in.PathValue("id"))
	if err != nil {
		return nil, err
	}
	if in.Header.Get("Sec-WebSocket-Key") != "" {
		s.watch(w, in)
		return nil, nil
	}
	skip, err := strconv.Atoi(cmp.Or(in.FormValue("skip"), "0"))
	if err != nil || skip < 0 {
		return nil, badRequest(errors.New("skip: use the number of documents to leave out"))
	}
	list, _ := g.lists()
	response := s.progress(g.job, len(list))
	list = list[min(skip, len(list)):]
	page, size := []value{}, 0
	err = g.each(in.Context(), list, func(d document) bool {
		text, _ := json.Marshal(d) // it has only strings and numbers
		size += len(text)
		if size > maxPageBytes && len(page) > 0 {
			return false
		}
		page = append(page, text)
		return true
	})
	// Clients follow next without a pause, so it is set only if more documents exist now.
	if len(page) < len(list) {
		response["next"] = jobURL(in, g.job) + "?skip=" + strconv.Itoa(skip+len(page))
	}
	response["data"] = page
	return response, err
}

// progress returns a job's status without its documents.
func (s service) progress(job jobs.Job, documents int) success {
	response := success{
		"status": statuses[job.State], "completed": documents, "total": documents, "creditsUsed": 0,
		"expiresAt": job.Expires.UTC().Format(time.RFC3339), "next": nil, "data": []value{},
	}
	switch {
	case job.State == jobs.Running:
		response["total"] = max(documents, job.Total)
	case job.State == jobs.Failed:
		response["error"] = s.library.whyFailed(job)
	case job.State == jobs.Completed && job.Run.Ending != model.Complete && job.Run.Ending != model.Full:
		response["warning"] = "the job ended early (" + string(job.Run.Ending) + "); its errors list the URLs that were left"
	}
	return response
}

func (s service) cancel(_ http.ResponseWriter, in *http.Request) (any, error) {
	job, err := s.jobs.Cancel(in.Context(), in.PathValue("id"))
	return success{"status": statuses[job.State]}, err
}

func (s service) activeCrawls(_ http.ResponseWriter, in *http.Request) (any, error) {
	active, err := s.jobs.Active(in.Context())
	crawls := []any{}
	for _, job := range active {
		var v view
		if job.Kind == jobs.Crawl && json.Unmarshal(job.Request, &v) == nil {
			asked := map[string]any{"limit": job.Run.Settings.MaxPages, "scrapeOptions": map[string]any{"formats": v.Formats}}
			crawls = append(crawls, map[string]any{"id": job.ID, "teamId": "weft", "url": v.URL, "options": asked})
		}
	}
	return success{"crawls": crawls}, err
}

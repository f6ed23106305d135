package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/model"
)

const defaultTimeout = time.Minute

func (s service) scrape(w http.ResponseWriter, in *http.Request) (any, error) {
	r, err := s.read(w, in, inScrape)
	if err != nil {
		return nil, err
	}
	r.settings = r.settings.ForSeedsOnly()
	g, err := s.await(in.Context(), r, jobs.Scrape)
	if err != nil {
		return nil, err
	}
	list, _ := g.lists()
	if len(list) == 0 {
		return nil, g.whyNothing(in.Context(), r)
	}
	documents, err := g.documents(in.Context(), list[:1])
	if err != nil {
		return nil, err
	}
	return success{"data": documents[0]}, nil
}

// await runs a job whose client waits for it. It cancels the job at the request's timeout, or if the client goes.
func (s service) await(ctx context.Context, r *request, kind jobs.Kind) (reading, error) {
	r.timeout = cmp.Or(r.timeout, defaultTimeout)
	limited, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	started, err := s.start(ctx, r, kind, "")
	if err != nil {
		return reading{}, err
	}
	job, err := s.jobs.Wait(limited, started.ID)
	if err != nil {
		job, err = s.jobs.Cancel(context.WithoutCancel(ctx), started.ID)
	}
	if err != nil {
		return reading{}, err
	}
	if job.State == jobs.Failed {
		return reading{}, errors.New(job.Error)
	}
	return s.library.open(ctx, job)
}

// whyNothing explains why a request's one URL has no document. It never gives 502, after which clients post again.
func (g reading) whyNothing(ctx context.Context, r *request) error {
	problems, err := g.allProblems(ctx)
	switch {
	case err != nil:
		return err
	case g.job.State == jobs.Cancelled || len(problems) == 0:
		return failure{http.StatusRequestTimeout, "SCRAPE_TIMEOUT", fmt.Sprintf(
			"the page did not come within %s; the site may be slow, or other jobs may be ahead at its host", r.timeout)}
	}
	p := problems[0]
	f := failure{http.StatusUnprocessableEntity, p.code(), p.Reason}
	if p.Outcome == model.Disallowed || p.rule == model.RulePrivate || p.rule == model.RuleDenied {
		f.status = http.StatusForbidden
	}
	return f
}

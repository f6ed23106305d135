package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
)

// maxProblems bounds each list of a response.
const maxProblems = 10_000

type jobError struct {
	ID        string    `json:"id"`
	Timestamp time.Time `json:"timestamp,omitzero"`
	URL       string    `json:"url"`
	Code      string    `json:"code"`
	Error     string    `json:"error"`
}

func (s service) jobErrors(_ http.ResponseWriter, in *http.Request) (any, error) {
	g, err := s.look(in.Context(), in.PathValue("id"))
	if err != nil {
		return nil, err
	}
	problems, err := g.allProblems(in.Context())
	failed, blocked := []jobError{}, []string{}
	for i, p := range problems {
		if p.Outcome == model.Disallowed {
			blocked = append(blocked, p.source)
		} else {
			failed = append(failed, jobError{strconv.Itoa(i + 1), p.FetchedAt, p.source, p.code(), p.Reason})
		}
	}
	return success{
		"errors": failed[:min(len(failed), maxProblems)], "robotsBlocked": blocked[:min(len(blocked), maxProblems)],
	}, err
}

// allProblems returns the URLs that have no content. Once a job has completed, they include those that it has given up
// without a result, unless it has only reached its limit.
func (g reading) allProblems(ctx context.Context) ([]entry, error) {
	_, problems := g.lists()
	if g.job.State != jobs.Completed || g.crawl && g.job.Run.Ending == model.Full {
		return problems, nil
	}
	problems = slices.Concat(problems, g.stranded())
	if g.job.Counts.Claimed <= g.job.Counts.Settled() {
		return problems, nil
	}
	err := g.reader.Export(ctx, query.Selection{All: true}, func(row query.Row) error {
		if row.Outcome == model.Pending {
			problems = append(problems, entry{cmp.Or(g.spelling[row.URL], row.URL), &result{Row: row}})
		}
		return nil
	})
	return problems, err
}

// code names the rule that has decided a result, or else its outcome.
func (r *result) code() string { return strings.ToUpper(cmp.Or(r.rule, string(r.Outcome))) }

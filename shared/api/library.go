package api

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
)

const (
	keptContents   = 128 << 20
	bytesPerResult = 1 << 10
)

// library keeps the tables of contents of the jobs that were read last, so that a poll reads only what is new.
type library struct {
	reader func(*model.Run) query.Reader
	log    *slog.Logger
	kept   *budget.Cache[string, *contents]
}

func newLibrary(reader func(*model.Run) query.Reader, log *slog.Logger) *library {
	return &library{reader, log, budget.NewCache[string, *contents](keptContents)}
}

// whyFailed keeps the cause for the log, since it may hold the server's paths.
func (l *library) whyFailed(job jobs.Job) string {
	l.log.Error("a job has failed", "job", job.ID, "error", job.Error)
	return "the job failed; the server's log has the cause"
}

// reading is one request's look at a job.
type reading struct {
	*contents
	job    jobs.Job
	reader query.Reader
}

// open brings a job's table up to date. The job's state was read before, so if it has ended, the table is whole.
func (l *library) open(ctx context.Context, job jobs.Job) (g reading, err error) {
	c, kept := l.kept.Get(job.ID)
	if !kept {
		if c, err = newContents(job); err != nil {
			return g, err
		}
	}
	g = reading{c, job, l.reader(job.Run)}
	results, err := c.update(ctx, g.reader)
	if job.Kind != jobs.Scrape {
		l.kept.Put(job.ID, c, (1+results)*bytesPerResult+3*len(job.Request))
	}
	return g, err
}

// each passes on the documents of entries in turn, until take returns false.
func (g reading) each(ctx context.Context, list []entry, take func(document) bool) error {
	responses := g.reader.Store.Responses(g.job.Run.ID.Source)
	for len(list) > 0 {
		// One pass serves the entries for as long as their results follow each other closely.
		const near = 100
		var failed error
		number, left := list[0].number, len(list)
		_, _, err := g.reader.Tail(ctx, list[0].at, func(r query.Result) bool {
			for ; len(list) > 0 && list[0].number == number; list = list[1:] {
				var d document
				if d, failed = g.document(ctx, responses, list[0].source, r); failed != nil || !take(d) {
					list = nil
					return false
				}
			}
			number++
			return len(list) > 0 && number <= list[0].number && list[0].number < number+near
		})
		if err := cmp.Or(err, failed); err != nil {
			return err
		}
		if len(list) == left {
			return fmt.Errorf("the result of %s is no longer stored", list[0].URL)
		}
	}
	return nil
}

// documents returns those of a few entries.
func (g reading) documents(ctx context.Context, list []entry) ([]document, error) {
	all := []document{}
	err := g.each(ctx, list, func(d document) bool {
		all = append(all, d)
		return true
	})
	return all, err
}

//go:build integration

package integration_test

import (
	"context"
	"log/slog"
	"net/http"
	"testing"

	"github.com/weftcrawl/weft/shared/backend"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/query"
)

func TestAJobOnTheStack(t *testing.T) {
	t.Parallel()
	const host = "job.localhost"
	w := newWeb(t, func(sites *http.ServeMux) { sites.Handle(host+"/{$}", page("scraped")) })
	ctx, stop := context.WithTimeout(t.Context(), waitLimit)
	defer stop()
	at := backend.Location{Stack: stackName, Region: stack.AWS.Region}
	b, err := backend.Open(ctx, at, backend.ToServe, func(string) {}, slog.Default())
	must(t, err)
	server, err := backend.NewServer(ctx, b, backend.Duties{Jobs: &jobs.Options{Key: "key"}})
	must(t, err)
	go func() { _ = server.Run(ctx) }() // it ends with the test

	file, err := config.Load(stack.workDir + "/weft.yaml")
	must(t, err)
	settings, err := file.Settings("job", config.Default(), nil)
	must(t, err)
	settings.Credentials.Headers = map[string]string{"X-Key": "the caller's"}
	job, err := server.Jobs.Start(ctx, jobs.Spec{Kind: jobs.Batch, URLs: []string{w.url(host + "/")}, Settings: settings.ForSeedsOnly()})
	must(t, err)
	job, err = server.Jobs.Wait(ctx, job.ID)
	must(t, err)
	expectEqual(t, "state", job.State, jobs.Completed)
	var titles []string
	_, err = server.Jobs.Results(ctx, job.ID, query.Cursor{}, func(r query.Result) bool {
		if r.Content != nil {
			titles = append(titles, r.Title)
		}
		return true
	})
	must(t, err)
	expectEqual(t, "titles", titles, []string{"scraped"})
	for _, r := range w.stack.asked(host) {
		expectEqual(t, "X-Key for "+r.path, r.header.Get("X-Key"), "the caller's")
	}
}

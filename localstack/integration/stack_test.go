//go:build integration

package integration_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store/storetest"
)

func TestContract(t *testing.T) {
	stack.queues.pause(t)
	t.Run("Tables", func(t *testing.T) { storetest.Tables(t, stack.Tables) })
	t.Run("Bucket", func(t *testing.T) { storetest.Bucket(t, stack.Bucket) })
	t.Run("Queue", func(t *testing.T) {
		storetest.Queue(t, stack.Queue, func(stage model.Stage) []model.Message { return stack.queues.receive(t, stage) })
	})
}

func TestTemplatePassesCfnLint(t *testing.T) {
	t.Parallel()
	name := filepath.Join(t.TempDir(), "template.json")
	must(t, os.WriteFile(name, []byte(deployedTemplate(t, stack.Stack)), 0o644))
	stack.run(t, ".tools/python/bin/cfn-lint", name)
}

func TestCrawlAndWhyOnTheStack(t *testing.T) {
	t.Parallel()
	const host, source = "follow.localhost", "follow"
	w := newWeb(t, func(sites *http.ServeMux) {
		sites.Handle(host+"/robots.txt", file("text/plain", "User-agent: *\nDisallow: /docs/private\n"))
		sites.Handle(host+"/docs/{$}", page("start", "middle"))
		sites.Handle(host+"/docs/middle", page("middle", "end", "private", "/outside"))
		sites.Handle(host+"/docs/end", page("end"))
	})
	where := []string{"--stack", stackName, "--source", source}
	stack.run(t, weft, append([]string{"crawl", w.url(host + "/docs/")}, where...)...)
	if run := stack.record(t, source, 1); run.Open() || run.Ending != model.Complete {
		t.Errorf("weft crawl returned before its run was complete: %+v", run)
	}
	export(t, source, "--stack", stackName).expectOutcomes(t, w, map[string]model.Outcome{
		host + "/docs/": model.OK, host + "/docs/middle": model.OK, host + "/docs/end": model.OK,
		host + "/docs/private": model.Disallowed,
	})
	w.stack.expectPolite(t, host, delay)

	for path, verdict := range map[string]string{"/docs/end": "ok", "/docs/private": "robots.txt", "/outside": "scope"} {
		stdout, _ := stack.run(t, weft, append([]string{"why", w.url(host + path)}, where...)...)
		for _, want := range []string{verdict, w.url(host + "/docs/middle")} {
			if !strings.Contains(stdout, want) {
				t.Errorf("weft why %s does not say %q:\n%s", path, want, stdout)
			}
		}
	}
}

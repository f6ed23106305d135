//go:build integration

package integration_test

import (
	"flag"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/model"
)

// Each source costs the emulator about a second.
var healthySources = flag.Int("fleet", 20, "how many healthy sources the far region crawls, from 20 up")

// slowSources go through all their retries.
const slowSources = 2

// fleet names the sources of the far region, the slow ones first.
func fleet() []string {
	names := []string{"fleet-dead", "fleet-limited", "fleet-empty", "fleet-blocked", "fleet-settings"}
	for i := range *healthySources {
		names = append(names, fmt.Sprintf("fleet-%03d", i))
	}
	return names
}

// fleetSettings continues the sources of testdata/weft.yaml.
func fleetSettings() string {
	schedules := []string{"rate(1 day)", "rate(6 hours)", "cron(0 4 ? * MON *)"}
	var text string
	for i, name := range fleet() {
		text += fmt.Sprintf("  %s:\n    region: %s\n    schedule: %s\n", name, farRegion, schedules[i%len(schedules)])
		if name == "fleet-settings" {
			text += "    content: {select: .renamed}\n"
		}
	}
	return text
}

func TestFleetInAnotherRegion(t *testing.T) {
	t.Parallel()
	w := newWeb(t, func(sites *http.ServeMux) {
		for _, name := range fleet() {
			home, bad := map[string]http.Handler{
				"fleet-dead":    http.HandlerFunc(hangUp),
				"fleet-blocked": status(http.StatusForbidden),
				"fleet-limited": status(http.StatusTooManyRequests, "Retry-After", "1"),
				"fleet-empty": firstThen(page(name),
					file("text/html", "<!doctype html><title>"+name+"</title><div id=list></div>")),
			}[name]
			if !bad {
				home = page(name)
			}
			sites.Handle(name+".localhost/{$}", home)
		}
		sites.HandleFunc("fleet-dead.localhost/", hangUp)
		sites.Handle("near.localhost/{$}", page("near"))
	})
	names := fleet()
	// Each sweep reads every open run, and with all of them open an emulator has time for little else.
	openAtOnce := len(names) / 4
	for i, name := range names {
		if earlier := i - openAtOnce; earlier >= slowSources {
			far.awaitEnd(t, names[earlier], 1, model.Complete)
		}
		far.upload(t, name, w.url(name+".localhost/"))
		if i == 2*openAtOnce {
			expectEqual(t, "the verdict before the source turns empty", far.record(t, "fleet-empty", 1).Audit.Result,
				model.Success)
			far.fire(t, "fleet-empty", 2)
		}
	}
	far.awaitEnd(t, "fleet-empty", 2, model.Complete)
	for _, name := range slices.Concat(names[:slowSources], names[len(names)-openAtOnce:]) {
		far.awaitEnd(t, name, 1, model.Complete)
	}

	t.Run("status", func(t *testing.T) {
		far.weft(t, someFailed, "status", "--check")
		expectFiveInTrouble(t, far.status(t))
	})
	t.Run("dashboard", func(t *testing.T) { expectFiveInTrouble(t, far.dashboard(t)) })
	t.Run("each region crawls its own sources", func(t *testing.T) {
		stack.upload(t, "near", w.url("near.localhost/"))
		awaitRun(t, "near")
		export(t, "near", "--stack", stackName).expectOutcomes(t, w, map[string]model.Outcome{"near.localhost/": model.OK})
		for _, name := range names[len(names)-*healthySources:] {
			expectEqual(t, "requests of "+name, w.stack.hits(name+".localhost"), map[string]int{"/robots.txt": 1, "/": 1})
		}
		expectEqual(t, "the far stack's sources", far.sources(t), slices.Sorted(slices.Values(fleet())))
		if near := fmt.Sprint(stack.sources(t), resources(t, stack.Stack, "AWS::Events::Rule")); strings.Contains(near, "fleet") {
			t.Errorf("the near stack has runs or rules of the fleet: %s", near)
		}
	})
}

func expectFiveInTrouble(t *testing.T, report statusReport) {
	t.Helper()
	causes := map[string]string{
		"fleet-dead": "no page could be fetched.*robots.txt", "fleet-blocked": "blocked.*403",
		"fleet-limited":  "rate-limited.*429",
		"fleet-settings": "content.select matched nothing", "fleet-empty": "yielded no rows",
	}
	var names []string
	for _, s := range report.Sources {
		// The settings file also names the near stack's sources, which have never run here.
		if s.Health == "new" && !s.Trouble {
			continue
		}
		names = append(names, s.Name)
		cause, bad := causes[s.Name]
		if s.Trouble != bad || !regexp.MustCompile(cause).MatchString(s.Cause) || (!bad && (s.Health != "healthy" || s.Rows != 1)) {
			t.Errorf("got %+v, want the cause %q", s, cause)
		}
	}
	expectEqual(t, "sources", names, slices.Sorted(slices.Values(fleet())))
	expectEqual(t, "faults", len(report.Faults), 0)
}

// sources returns the names of the sources that have had a run.
func (d *deployment) sources(t *testing.T) []string {
	t.Helper()
	sources, err := d.store.Sources(t.Context())
	must(t, err)
	var names []string
	for _, s := range sources {
		names = append(names, s.Name)
	}
	slices.Sort(names)
	return names
}

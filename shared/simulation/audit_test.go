package simulation

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/stage/sweep"
)

const webhook = "http://hook.localhost/"

// notices returns the source and the events of each post that the webhook accepted.
func (w *world) notices() (all []string) {
	for _, r := range w.web.log {
		if r.url == webhook && r.status == http.StatusOK {
			var n struct {
				Source string
				Events []string
			}
			w.expect(json.Unmarshal([]byte(r.sent), &n))
			all = append(all, fmt.Sprint(n.Source, n.Events))
		}
	}
	slices.Sort(all)
	return all
}

func auditSummary(run *model.Run) string {
	text := string(run.Audit.Result)
	for _, flag := range run.Audit.Flags {
		text += " " + flag.Name
	}
	return text
}

// Sources run side by side on two nights. Each failing one is reported with its cause, in its audit record and once
// to the webhook. No healthy one is reported.
func TestAuditNamesTheFailingSources(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{repeat: 0.3}, newWeb(), func(w *world) {
		w.settings.MaxPages, w.settings.Credentials.Notify = twoShards, webhook
		w.web.pages[webhook] = page{failures: 3}
		want := map[string][2]string{
			"healthy":    {"success", "success"},
			"articles":   {"success", "success"},
			"dead":       {"failure down", "failure down"},
			"blocked":    {"failure blocked", "failure blocked"},
			"limited":    {"failure limited", "failure limited"},
			"misset":     {"partial settings", "partial settings"},
			"redesigned": {"success", "partial settings"},
			"emptied":    {"success", "failure empty"},
		}
		names := slices.Sorted(maps.Keys(want))
		front := func(name string) string { return "http://" + name + ".localhost/" }
		for _, name := range names {
			w.web.addSite(name, 3, 0)
		}
		w.web.pages[front("dead")+"robots.txt"] = page{failures: 1000}
		w.web.pages[front("blocked")] = page{status: http.StatusForbidden}
		w.web.pages[front("limited")] = page{status: http.StatusTooManyRequests}
		w.web.edit(front("articles")+"p/1", "<article>Only this page has an article.</article>")
		w.web.edit(front("redesigned"), "<article>Today it has one.</article>")
		w.web.edit(front("redesigned")+"p/1", "<article>So has this.</article>")

		for night := range 2 {
			for _, name := range names {
				in := w.seeds(name, front(name))
				in.Kind = model.Recrawl
				if name == "articles" || name == "misset" || name == "redesigned" {
					in.Settings.Content.Select = "article"
				}
				w.aws().start(in)
			}
			w.aws().finish()
			for _, name := range names {
				if run := w.runsOf(name)[night]; auditSummary(run) != want[name][night] {
					t.Errorf("on night %d, %s has %+v, and should be %s",
						night+1, name, run.Audit, want[name][night])
				}
			}
			w.web.edit(front("articles"), "The front page changes, and has never had an article.")
			w.web.edit(front("redesigned"), "Now it has none.")
			w.web.pages[front("emptied")] = page{}
			time.Sleep(10 * time.Minute)
		}
		notices := []string{
			"blocked[failed]", "blocked[failed]", "dead[failed]", "dead[failed]", "emptied[empty]",
			"limited[failed]", "limited[failed]", "misset[empty]", "misset[empty]", "redesigned[empty]",
		}
		if diff := cmp.Diff(notices, w.notices()); diff != "" {
			t.Errorf("the notifications differ (-want +got):\n%s", diff)
		}
	})
}

// A recheck looks at a few 410s, which says nothing about the rest of the source.
func TestRecheckHidesNoTrouble(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{}, oneSite(2)(), func(w *world) {
		w.settings.Credentials.Notify, w.web.pages[webhook] = webhook, page{}
		w.web.link(site+"/", site+"/members", page{status: http.StatusForbidden})
		w.web.addTemporary410()
		w.crawl()
		w.recheck()
		run := w.lastRun()
		if run.Kind != model.Recheck || auditSummary(run) != "partial blocked" || len(w.notices()) != 1 {
			w.fatalf("the %s has %+v, after the notifications %v", run.Kind, run.Audit, w.notices())
		}
	})
}

func TestOverdueIsReportedOnce(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{}, oneSite(2)(), func(w *world) {
		w.settings.Schedule, w.settings.Credentials.Notify = "rate(1 day)", webhook
		w.web.pages[webhook] = page{failures: 1}
		review := func(after time.Duration, silent bool, notices int) {
			t.Helper()
			time.Sleep(after)
			var health []sweep.Health
			w.aws().command(func(ctx context.Context, s *pipeline.Pipeline) (err error) {
				health, err = s.Sweep.Review(ctx, func(string) (config.Settings, error) { return w.settings, nil })
				return err
			})
			if len(health) != 1 || health[0].Silent != silent || len(w.notices()) != notices {
				w.fatalf("the review found %+v, after the notifications %v", health, w.notices())
			}
		}
		w.crawl()
		review(20*time.Hour, false, 0)
		review(day, true, 0)
		review(time.Minute, true, 1)
		review(day, true, 1)
		w.recrawl()
		review(time.Hour, false, 1)
		review(2*day, true, 2)
	})
}

func TestReviewsAtOncePostOneNotice(t *testing.T) {
	t.Parallel()
	simulate(t, 1, faults{}, oneSite(2)(), func(w *world) {
		w.settings.Schedule, w.settings.Credentials.Notify = "rate(1 day)", webhook
		w.web.pages[webhook] = page{}
		w.crawl()
		time.Sleep(2 * day)
		var reviews sync.WaitGroup
		for i := range 2 {
			reviews.Go(func() {
				time.Sleep(time.Duration(i) * time.Millisecond)
				w.aws().command(func(ctx context.Context, s *pipeline.Pipeline) error {
					_, err := s.Sweep.Review(ctx, func(string) (config.Settings, error) { return w.settings, nil })
					return err
				})
			})
		}
		reviews.Wait()
		if len(w.notices()) != 1 {
			w.fatalf("the notifications are %v", w.notices())
		}
	})
}

package outage

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
)

var start = time.Unix(1e9, 0)

func TestVerdictThresholds(t *testing.T) {
	// report has n losses. A "#" as the loss's Group or Was stands for another value in each.
	report := func(looked, returned, n int, loss model.Loss) Report {
		r := Report{Looked: looked, Returned: returned, Losses: slices.Repeat([]model.Loss{loss}, n)}
		for i := range r.Losses {
			for _, field := range []*string{&r.Losses[i].Group, &r.Losses[i].Was} {
				if *field == "#" {
					*field = fmt.Sprint(i)
				}
			}
		}
		return r
	}
	missing := model.Loss{Kind: model.LossMissing}
	held := model.Loss{Kind: model.LossMissing, Again: true}
	young := model.Loss{Kind: model.LossMissing, Young: true}
	redirect := func(to string) model.Loss { return model.Loss{Kind: model.LossRedirect, Group: to} }
	text := func(was, now string) model.Loss { return model.Loss{Kind: model.LossText, Was: was, Group: now} }
	jobBoard := fresh.HostStats{Found: 100, MissedYoung: 60}
	for _, c := range []struct {
		name   string
		report Report
		stats  fresh.HostStats
		outage bool
	}{
		{name: "2 of 2", report: report(2, 0, 2, missing)},
		{name: "3 of 3", report: report(3, 0, 3, missing), outage: true},
		{name: "9 of 10", report: report(10, 0, 9, missing)},
		{name: "10 of 20", report: report(20, 0, 10, missing), outage: true},
		{name: "10 of 21", report: report(21, 0, 10, missing)},
		{name: "as many still held as are back", report: report(50, 2, 2, held), outage: true},
		{name: "fewer still held than are back", report: report(50, 3, 2, held)},
		{name: "redirects to one page", report: report(12, 0, 12, redirect("/sorry")), outage: true},
		{name: "redirects to many pages", report: report(12, 0, 12, redirect("#"))},
		{name: "many texts become one", report: report(12, 0, 12, text("#", "sorry")), outage: true},
		{name: "many texts are edited", report: report(12, 0, 12, text("#", "#"))},
		{name: "copies of one text are edited", report: report(12, 0, 12, text("old", "new"))},
		{name: "new pages of a new host", report: report(12, 0, 11, young), outage: true},
		{name: "most pages of a job board", report: report(12, 0, 11, young), stats: jobBoard},
		{name: "all pages of a job board", report: report(12, 0, 12, young), stats: jobBoard, outage: true},
	} {
		if v := NewVerdict("a.localhost", c.report, c.stats); (v.Cause != "") != c.outage {
			t.Errorf("%s: the verdict is %+v", c.name, v)
		}
	}
}

func TestApply(t *testing.T) {
	down := Verdict{Cause: "the site is down", Groups: map[model.LossKind]string{model.LossRedirect: "/sorry"}}
	sorry := func(since time.Time) model.Loss {
		return model.Loss{Kind: model.LossRedirect, Group: "/sorry", Since: since}
	}
	nearlyOver := start.Add(time.Second - MaxHold)
	for _, c := range []struct {
		name      string
		verdict   Verdict
		loss      model.Loss
		want      model.Outcome
		heldSince time.Time
	}{
		{"no outage", Verdict{}, sorry(time.Time{}), model.Redirect, time.Time{}},
		{"a new hold", down, sorry(time.Time{}), model.Failed, start},
		{"a hold that goes on", down, sorry(nearlyOver), model.Failed, nearlyOver},
		{"a hold of MaxHold", down, sorry(start.Add(-MaxHold)), model.Redirect, time.Time{}},
		{"a move in an outage", down, model.Loss{Kind: model.LossRedirect, Group: "/b"}, model.Redirect, time.Time{}},
		{"one sign-in page", Verdict{}, model.Loss{Kind: model.LossSignIn}, model.Blocked, time.Time{}},
	} {
		page := model.Page{
			Result: model.Result{Outcome: model.Redirect, RedirectTo: "/target", FetchedAt: start},
			Outage: model.OutageSigns{Loss: c.loss},
		}
		c.verdict.Apply(&page)
		follows := page.Result.RedirectTo != ""
		if page.Result.Outcome != c.want || follows != (c.want == model.Redirect) ||
			!page.Outage.Hold.Since.Equal(c.heldSince) {
			t.Errorf("%s: the page has %+v and %+v", c.name, page.Result, page.Outage.Hold)
		}
	}
}

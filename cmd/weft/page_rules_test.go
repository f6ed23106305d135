package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/query"
)

const jobRules = `
sources:
  default:
    seeds: ['@a/jobs']
    delay: 0
    content: {each: li, key: url, fields: {url: a@href, title: a, town: i}}
    keep: false
    pages:
      - match: '/job/'
        keep: true
        content: {each: article, key: url, fields: {url: $url, title: h1, pay: b}}
`

func (p *project) jobList(items ...string) {
	list := "<title>Jobs</title>"
	for _, item := range items {
		href, town, _ := strings.Cut(item, " ")
		list += `<li><a href="` + href + `">A job</a> <i>` + town + `</i>`
	}
	p.serve("@a/jobs", 200, list, "Content-Type", "text/html")
}

func (p *project) job(url, title, pay string) { p.page(url, "<h1>"+title+"</h1><b>"+pay+"</b>") }

// wantRecords compares each record's title, town, pay and change, by its key.
func (p *project) wantRecords(flags string, want map[string]string) {
	p.t.Helper()
	out, _ := p.weft(0, "export --records "+flags)
	got := map[string]string{}
	for _, r := range decodeLines[query.Record](p.t, out) {
		line := fmt.Sprintln(r.Fields["title"], r.Fields["town"], r.Fields["pay"], r.Change)
		got[p.shorten(r.Key)] += strings.TrimSpace(strings.ReplaceAll(line, "<nil>", "-"))
	}
	wantEqual(p.t, "records "+flags, got, want)
}

func TestListsAndDetailsAreJoined(t *testing.T) {
	p := newProject(t)
	p.write("weft.yaml", jobRules)
	p.jobList("job/1 Saltby", "job/2 Eastwick", "job/3 Ness")
	p.job("@a/job/1", "Cook", "12")
	p.job("@a/job/2", "Pilot", "30")
	p.job("@a/job/3", "Mate", "20")
	_, summary := p.weft(0, "crawl")
	wantText(t, summary, "not kept", "--records")
	p.wantRecords("", map[string]string{
		"@a/job/1": "Cook Saltby 12", "@a/job/2": "Pilot Eastwick 30", "@a/job/3": "Mate Ness 20",
	})
	p.wantRows("", map[string]string{"@a/job/1": "ok", "@a/job/2": "ok", "@a/job/3": "ok"})
	why, _ := p.weft(0, "why @a/jobs")
	wantText(t, why, "keep: false")
	csv, _ := p.weft(0, "export --records --format csv")
	wantText(t, csv, "fields.url,fields.title,fields.town,fields.pay")
	wantEqual(t, "times that the CSV has a value", strings.Count(csv, "Saltby"), 1)

	p.jobList("job/1 Upton", "job/2 Eastwick")
	p.job("@a/job/2", "Pilot", "31")
	p.weft(0, "recrawl --all")
	p.wantRecords("--since 1", map[string]string{
		"@a/job/1": "Cook Upton 12 changed", "@a/job/2": "Pilot Eastwick 31 changed", "@a/job/3": "Mate - 20 changed",
	})
	p.wantRows("--since 1", map[string]string{"@a/job/2": "changed"})
	changes, _ := p.weft(0, "changes --json")
	wantEqual(t, "changes", strings.Count(changes, "\n"), 1)

	p.serve("@a/job/2", 404, "")
	p.serve("@a/job/3", 404, "")
	p.weft(0, "recrawl --all --accept-losses")
	p.wantRecords("--since 2", map[string]string{"@a/job/2": "A job Eastwick - changed", "@a/job/3": "Mate - 20 gone"})
}

func TestKeysMeetHoweverTheListLinks(t *testing.T) {
	p := newProject(t)
	p.write("weft.yaml", jobRules)
	p.jobList("job/1 Saltby", "job/2?utm_source=list#apply Eastwick", "job/3 Ness", "job/4 Upton", "job/5 Ayr", "job/6 Wick")
	p.serve("@a/job/1", 301, "", "Location", "/job/1/")
	p.job("@a/job/1/", "Cook", "12")
	p.job("@a/job/2", "Pilot", "30")
	p.job("@a/job/3", "Mate", "20")
	p.job("@a/job/4", "Mate", "20")
	p.serve("@a/job/5", 301, "", "Location", "/jobs")
	p.serve("@a/job/6", 301, "", "Location", "/jobs")
	// The list is exported before the pages that its keys lead to are there.
	p.weft(0, "crawl --max-pages 1")
	p.weft(0, "export --records")
	p.weft(0, "crawl --max-pages 100")
	p.wantRecords("", map[string]string{
		"@a/job/1/": "Cook Saltby 12", "@a/job/2": "Pilot Eastwick 30", "@a/job/3": "Mate Ness 20",
		"@a/job/4": "Mate Upton 20", "@a/job/5": "A job Ayr -", "@a/job/6": "A job Wick -",
	})
}

func TestNewPageRulesAreNoEdit(t *testing.T) {
	for _, command := range []string{"reparse", "recrawl --all"} {
		t.Run(command, func(t *testing.T) {
			p := newProject(t)
			rules := func(pages string) { p.write("weft.yaml", "defaults: {delay: 0, pages: ["+pages+"]}") }
			p.page("@a/", "The front page.", "1", "2", "3", "4")
			for _, n := range "1234" {
				p.job("@a/"+string(n), "Job "+string(n), "12")
			}
			rules("")
			p.weft(0, "crawl @a/")
			rules("{match: '[234]$', keep: false}, {match: '/1$', content: {fields: {pay: b, at: $url}}}")
			p.weft(0, command)
			p.wantRows("--since 1", map[string]string{"@a/1": "changed", "@a/2": "gone", "@a/3": "gone", "@a/4": "gone"})
			wantEqual(t, "fields", p.shorten(fmt.Sprint(p.export("")["@a/1"].Fields)), "map[at:@a/1 pay:12]")
			p.weft(0, "status --check")
			rules("")
			p.weft(0, command)
			p.wantRows("--since 2", map[string]string{"@a/1": "changed", "@a/2": "new", "@a/3": "new", "@a/4": "new"})
			for _, since := range []string{"1", "2"} {
				changes, _ := p.weft(0, "changes --json --since "+since)
				wantEqual(t, command+": changes since "+since, changes, "")
			}
		})
	}
}

func TestExtractUsesTheRuleForItsURL(t *testing.T) {
	p := newProject(t)
	file := p.write("job.html", "<article><h1>Cook</h1><b>12</b></article>") + " --config " + p.write("weft.yaml", jobRules)
	out, _ := p.weft(0, "extract "+file+" --url https://example.org/job/1")
	wantText(t, out, `"key":"https://example.org/job/1"`, `"pay":"12"`)
	out, _ = p.weft(0, "extract "+file+" --url https://example.org/job/1 --select b")
	wantText(t, out, `"text":"12"`, `"pay":"12"`)
}

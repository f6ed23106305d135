package config

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const rules = `defaults:
  content:
    select: article # a comment
    remove: [.ad, 'div #é', nav]
    fields: {title: h1}
  paginate: {step: 1}
sources:
  news:
    content:
      select: '#story'
      stop_at: footer#end
      next_page: a[rel=next]
      fields: {when: time@datetime, tags: [.tag], author: .byline}
    schedule: cron(0 6 ? * 3#2 *)
    region: eu-west-1
    notify_on: []
  jobs:
    content: {select: , remove: [], each: '$.items[*]', key: id, fields: {id: $.id}}
    paginate: {param: offset, start: 0, step: 50}
    expect: {min_rows: 50}
`

func TestNestedKeysMergeOneByOne(t *testing.T) {
	article, jobs := Default(), Default()
	article.Content = Content{Select: "#story", Remove: []string{".ad", "div #é", "nav"}, StopAt: []string{"footer#end"}, NextPage: "a[rel=next]",
		Fields: []Field{{"when", "time", "datetime", false}, {"tags", ".tag", "", true}, {"author", ".byline", "", false}}}
	article.Schedule, article.Region, article.NotifyOn = "cron(0 6 ? * 3#2 *)", "eu-west-1", nil
	jobs.Content = Content{Each: "$.items[*]", Key: "id", Fields: []Field{{Name: "id", Selector: "$.id"}}}
	jobs.Paginate, jobs.Expect, jobs.Types = Paginate{"offset", 0, 50}, Expect{50}, append(jobs.Types, "json")
	expect(t, article, rules, "news")
	expect(t, jobs, rules, "jobs")
	jobs.Types = []string{"json"}
	expect(t, jobs, rules, "jobs", "--types=json")

	const stored = `{"types":["json"],"content":{"fields":[{"name":"id","selector":"$.id"}],"each":"$.items[*]","key":"id"},` +
		`"paginate":{"param":"offset","start":0,"step":50},"expect":{"min_rows":50}}`
	var back Settings
	if err := json.Unmarshal([]byte(stored), &back); err != nil || !cmp.Equal(back, jobs) {
		t.Errorf("%v: %s", err, cmp.Diff(jobs, back))
	}
	if err := json.Unmarshal([]byte(`{"paginate":{"param":"p"}}`), &back); err != nil || back.Paginate != (Paginate{"p", 1, 1}) {
		t.Errorf("got %+v, %v", back.Paginate, err)
	}
	copied := article.clone()
	copied.Content.Remove[0], copied.Content.StopAt[0], copied.Content.Fields[0].Name = "", "", ""
	expect(t, article, rules, "news")
}

func TestFlagsForRendersAgesAndAlerts(t *testing.T) {
	want := Default()
	want.Assets, want.Render, want.Retention, want.Priority, want.Precheck = true, RenderAuto, 2*year, -3, PrecheckHead
	want.MinAge, want.MaxAge, want.BlockedIf, want.NotifyOn = time.Minute, time.Minute, "(?i)denied", []string{NotifyChanged, NotifyFailed}
	want.MaxCost, want.MaxRequestsPerDay, want.Credentials = 0.5, 1000, Credentials{FallbackProxy: "p.example:1", Notify: "${ssm:/hook}"}
	expect(t, want, "", "default", "--assets", "--render=auto", "--retention=2y", "--priority", "-3", "--precheck=HEAD", "--min-age=1m", "--max-age=1m",
		"--blocked-if=(?i)denied", "--notify-on=changed,failed,changed", "--max-cost=0.50", "--max-requests-per-day=1,000",
		"--fallback-proxy=p.example:1", "--notify=${ssm:/hook}")
}

func TestFields(t *testing.T) {
	for text, want := range map[string]Field{
		`.`:                       {},
		`'@href'`:                 {Attribute: "href"},
		`.@data-id`:               {Attribute: "data-id"},
		`use @ xlink:href`:        {Selector: "use", Attribute: "xlink:href"},
		`[img@src]`:               {Selector: "img", Attribute: "src", All: true},
		`['h1, h2']`:              {Selector: "h1, h2", All: true},
		`'[data-x]'`:              {Selector: "[data-x]"},
		`['data-table']`:          {Selector: "data-table", All: true},
		`a[href*="@"]`:            {Selector: `a[href*="@"]`},
		`a[title="]@"]@href`:      {Selector: `a[title="]@"]`, Attribute: "href"},
		`p:matches(\w@\w)`:        {Selector: `p:matches(\w@\w)`},
		`.\@md`:                   {Selector: `.\@md`},
		`$.a[?@.b == 1]['@type']`: {Selector: `$.a[?@.b == 1]['@type']`},
		`['$.tags[*]']`:           {Selector: "$.tags[*]", All: true},
	} {
		s := Default()
		want.Name = "f"
		s.Content.Fields = []Field{want}
		expect(t, s, "defaults:\n  content:\n    fields:\n      f: "+text, "default")
	}
}

func TestRuleErrorsNameTheCause(t *testing.T) {
	const d, c = "defaults:\n  ", "defaults:\n  content:\n    "
	for _, test := range [][2]string{
		{c + "selcet: p", `:3: unknown key "selcet"; the nearest known key is content.select`},
		{d + "contnet: {}", "the nearest known key is content"},
		{d + "expect: {rows: 1}", "the nearest known key is expect.min_rows"},
		{d + "select: p", ":2: select is at the wrong level; in defaults or a source, write content: {select: ...}"},
		{d + "content.select: p", "write content: {select: ...}"},
		{c + "paginate: {}", ":3: paginate is at the wrong level; put it beside content"},
		{"content: {}", ":1: content is at the wrong level; put it under defaults"},
		{d + "content: article", ":2: content must hold"},
		{c + "select: #story\n    remove: p", ":3: content.select: YAML reads #"},
		{c + "select: .é  #story", ":3: content.select: YAML reads #"},
		{c + "remove:\n      - p\n      - #ad\n      - b", ":5: content.remove: YAML reads #"},
		{c + "fields:\n      a: #price", ":4: content.fields: YAML reads #"},
		{c + "remove: [#ad]", ":3: YAML reads #"},
		{c + "remove: [p, #ad]", ":3: YAML reads #"},
		{c + "fields: {a: #b}", ":3: YAML reads #"},
		{c + "select: [data-x]", ":3: content.select: use one value here, not a list; put it in single quotes"},
		{c + "remove: [data-x]", ":3: content.remove: YAML reads [ ] as a list"},
		{c + "fields: {a: [rel=author]}", ":3: content.fields: YAML reads [ ] as a list"},
		{c + "remove: [a[href]]", ":3: YAML reads [ ] as a list"},
		{c + "select: [data-x] p", ":3: YAML reads [ ] as a list"},
		{d + "exclude: ['a[bc]', 'd #e']\n  content: {each: $.items[*]}", ":3: YAML reads [ ] as a list"},
		{c + "fields: {a: @href}", ":3: put a value that starts with @"},
		{c + "select: //div", `:3: content.select "//div": use a CSS selector`},
		{c + "select: $.a", "only each and fields take JSONPath"},
		{c + "select: " + strings.Repeat("a", maxSelector+1), "4 KiB"},
		{c + "stop_at: [" + strings.Repeat("a,", maxRules+1) + "]", "256 selectors at most"},
		{c + "each: $.items[", "use JSONPath"},
		{c + "fields: {a: $.b@c}", "use JSONPath"},
		{c + "fields: {a: p::text}", "use a CSS selector"},
		{c + "fields: {a: p@}", "one attribute's name"},
		{c + "fields: {a: 'a@href, b@src'}", "one attribute's name"},
		{c + "fields: {a: h1, h2}", `give "h2" a selector`},
		{c + "fields: {a: [h1, h2]}", "put one selector in the [ ]"},
		{c + "fields: {a: p}\n    key: b", `:4: content.key "b": use the name of one of content.fields`},
		{c + "each: $.*\n    fields: {a: id}", `:4: content.fields: "a" must be JSONPath`},
		{c + "each: li\n    fields: {a: $.id}", `"a" must be CSS`},
		{c + "each: $.*\n  types: html,text,pdf", ":3: content.each is JSONPath, but types leaves out json"},
		{d + "paginate: {param: p}", ":2: paginate.param needs content.each"},
		{d + "paginate: {start: 0}", ":2: paginate.start needs paginate.param"},
		{d + "paginate: {param: 'p=1'}", "only the query parameter's name"},
		{d + "paginate: {step: 0}", "from 1 to"},
		{d + "min_age: 91d", ":2: min_age: min_age (91d) must be at most max_age (90d)"},
		{d + "retention: 90d", ":2: retention: retention (90d) must be longer than max_age (90d)"},
		{d + "max_age: 5y", ":2: max_age: retention (5y) must be longer"},
		{d + "render: true", "use never, auto or always"},
		{d + "notify_on: [failure]", "use failed, empty, overdue or changed"},
		{d + "blocked_if: (", "missing closing )"},
		{d + "blocked_if: denied|", "it would match every page"},
		{d + "fallback_proxy: ftp://me:hunter22@a", ":2: fallback_proxy: use an http"},
		{d + "schedule: cron(0 0 30 2 ? *)", "never fire"},
		{d + "schedule: 0 8 * * 1-5", "write cron(0 8 ? * MON-FRI *)"},
		{d + "schedule: */5 * * * *", ":2: put a value that starts with @ or *"},
	} {
		if _, err := settings(test[0], "default"); err == nil || !strings.Contains(err.Error(), test[1]) || strings.Contains(err.Error(), "hunter22") {
			t.Errorf("%.80q: got %v, want %s", test[0], err, test[1])
		}
	}
}

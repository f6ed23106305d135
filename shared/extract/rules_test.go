package extract

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/config"
)

func withRules(t testing.TB, c config.Content) Options {
	t.Helper()
	rules, err := Compile(c)
	if err != nil {
		t.Fatal(err)
	}
	return Options{Rules: rules, HTML: true}
}

// fields reads pairs of a name and a selector, written as in the settings.
func fields(pairs ...string) (list []config.Field) {
	for i := 0; i < len(pairs); i += 2 {
		f := config.Field{Name: pairs[i], Selector: pairs[i+1]}
		f.All = strings.HasPrefix(f.Selector, "[")
		if f.All {
			f.Selector = f.Selector[1 : len(f.Selector)-1]
		}
		if !strings.HasPrefix(f.Selector, "$") {
			f.Selector, f.Attribute, _ = strings.Cut(f.Selector, "@")
		}
		list = append(list, f)
	}
	return list
}

func asJSON(t *testing.T, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "https://example.org", "")
}

func TestSelectRemoveAndStopAt(t *testing.T) {
	list := func(s ...string) []string { return s }
	for _, c := range []struct {
		rules          config.Content
		page, markdown string
		warned         bool
	}{
		{config.Content{Select: "p, h1, .a"}, `<h1>Title</h1>no<div class=a>one<p>two</div><span class=a>x</span><span class=a>y</span>`, "# Title\n\none\n\ntwo\n\nx\n\ny", false},
		{config.Content{Select: ".a"}, `<ol><li class=a>one<li>no<li class=a>two</ol>`, "1. one\n2. two", false},
		{config.Content{Select: ".a"}, `<table><tr class=a><td>a<td>b<tr><td>no<tr class=a><td>c<td>d</table>`, "| a | b |\n| --- | --- |\n| c | d |", false},
		{config.Content{Select: "body", Remove: list(".ad", ".ad + p", "hr")}, `a<div class=ad>no</div><p>no</p>b<hr>c`, "a\n\nb\n\nc", false},
		{config.Content{Select: "div", Remove: list("aside"), StopAt: list(".late", ".end")}, `<div>a<aside><p class=end>no</aside>no</div><div class=late>no</div>`, "a", false},
		{config.Content{Select: "p", Remove: list("aside")}, `<aside><p>no</aside><template><p>no</template><p>a`, "a", false},
		{config.Content{Remove: list(".ad"), StopAt: list("#end")}, `<nav>no</nav><p>a <b class=ad>no</b> b<p><i>c<span id=end></span>no</i><p>no`, "a b\n\n*c*", false},
		{config.Content{Select: ".absent", Remove: list("b")}, `<nav>no</nav><p>a<b>no</b>`, "a", true},
		{config.Content{Select: "#app"}, `<div id=app> <script>no</script></div><p>a`, "a", true},
		{config.Content{Select: "p", Remove: list("html")}, `<p>no`, "", true},
	} {
		doc := parse(t, htmlInput(c.page), withRules(t, c.rules))
		if doc.Markdown != c.markdown || strings.Contains(doc.Text+doc.HTML, "no") || (doc.Warnings[SelectMatchedNothing] == 1) != c.warned {
			t.Errorf("%s\ngot %q, %q and %v, want %q", c.page, doc.Markdown, doc.HTML, doc.Warnings, c.markdown)
		}
	}
}

func TestCutsLeaveLinksFieldsAndWholeHTML(t *testing.T) {
	doc := parse(t, htmlInput(`<div class=story><p>One <b>two<div class=end>Copyright</div><a rel=nofollow class=next href="?p=2#top">On</a><a href=/more>`),
		withRules(t, config.Content{Select: ".story", StopAt: []string{".end"}, Remove: []string{"a"}, NextPage: ".next", Fields: fields("rights", ".end")}))
	if doc.HTML != "<div><div><p>One <b>two</b></p></div></div>" || paths(urlsOf(doc)) != "/more" || doc.Fields["rights"] != "Copyright" || doc.Next != pageURL+"?p=2" {
		t.Errorf("%+v", doc)
	}
}

func TestNextPage(t *testing.T) {
	for page, want := range map[string]string{
		`<a class=next href=page#2></a><a class=next href="javascript:go()"></a><a class=next href=/2></a>`: "/2",
		`<li class=next><a href=/2>Next</a>`:                     "/2",
		`<a href=/2><span class=next>Next</span></a>`:            "/2",
		`<base href=/b/><link class=next href=2>`:                "/b/2",
		`<base href=/b/><a class=next href=#></a>`:               "",
		`<a class=next href="?utm_source=x"></a><a href=/2></a>`: "",
		`<span class=next>Next</span><a class=previous href=/1>`: "",
	} {
		if got := paths([]string{parse(t, htmlInput(page), withRules(t, config.Content{NextPage: ".next"})).Next}); got != want {
			t.Errorf("%s: got %q, want %q", page, got, want)
		}
	}
}

func TestFields(t *testing.T) {
	const page = `<base href=/b/><meta name=section content=" Town  news"><script type=application/ld+json>[{"offers":{"price":9007199254740993}}]</script>
		<p class=by> Ines` + "\x1b\n" + ` Marlow</p><time>now</time><time dateTime=2021-09-14></time><div id=box><p>a</p>b<br>c<script>no</script></div>
		<a href=x#y>one</a><a></a><a href=mailto:a@example.org>two</a><img src=i.png>`
	doc := parse(t, htmlInput(page), withRules(t, config.Content{Fields: fields("by", ".by", "at", "time@dateTime", "box", "#box", "absent", ".absent", "none", "[.absent]",
		"texts", "[a]", "urls", "[a@href]", "image", "img@src", "section", "meta[name=section]", "price", "$.offers.price", "data", `script[type$="json"]`)}))
	const want = `{"at":"2021-09-14","box":"a b c","by":"Ines Marlow","data":"[{\"offers\":{\"price\":9007199254740993}}]","image":"/b/i.png",` +
		`"price":9007199254740993,"section":"Town news","texts":["one","two"],"urls":["/b/x#y","mailto:a@example.org"]}`
	if got := asJSON(t, doc.Fields); got != want {
		t.Error(got)
	}
}

func TestRecords(t *testing.T) {
	const lines = "{\"id\":1}\r\n{\"id\":\n\n{\"id\":2}"
	const twoIDs = `[{"Key":"1","Fields":{"id":1}},{"Key":"2","Fields":{"id":2}}]`
	type warnings = map[string]int
	for _, c := range []struct {
		contentType, body string
		rules             config.Content
		want              string
		warnings          warnings
	}{
		{"text/html", `<table><tr><th>Job<tr data-id=7><td><a href=/7>Cook</a><i>x</i><i>y</i><tr><td><a>No key</a></table>`,
			config.Content{Each: "tr", Key: "id", Fields: fields("id", "@data-id", "url", "td > a@href", "tags", "[i]")},
			`[{"Key":"7","Fields":{"id":"7","tags":["x","y"],"url":"/7"}}]`, warnings{BadRecord: 2}},
		{"text/html", `<a href=/1>One</a>`, config.Content{Each: "a", Fields: fields("url", "a@href", "name", ".")}, `[{"Key":"","Fields":{"name":"One","url":"/1"}}]`, nil},
		{"text/html", `<li>` + strings.Repeat("x", 1<<20) + `<li>a`, config.Content{Each: "li"}, `[{"Key":"","Fields":{"text":"a"}}]`, warnings{BadRecord: 1}},
		{"text/html", `<p>Sold out`, config.Content{Each: "li"}, `null`, warnings{EachMatchedNothing: 1}},
		{"text/html", `<script type=application/ld+json>{"list":[{"id":1},{"id":2}]}</script>`, config.Content{Each: "$.list[*]", Key: "id"}, twoIDs, nil},
		{"application/json", `{"items":[{"id":12345678901234567890,"t":"a\u001b","n":{"x":[1.50]}},null,7,{"id":[1]},{"id":"b","t":null}]}`,
			config.Content{Each: "$.items[*]", Key: "id", Fields: fields("id", "$.id", "t", "$.t", "n", "$.n", "x", "[$..x[*]]")},
			`[{"Key":"12345678901234567890","Fields":{"id":12345678901234567890,"n":{"x":[1.50]},"t":"a","x":[1.50]}},{"Key":"b","Fields":{"id":"b"}}]`, warnings{BadRecord: 3}},
		{"application/json", `{"c":{"id":0},"b":{"id":2},"a":{"id":1}}`, config.Content{Each: "$[?@.id > 0]", Key: "id"}, twoIDs, nil},
		{"application/json", `["a"]`, config.Content{Each: "$.*", Fields: fields("v", ".")}, `[{"Key":"","Fields":{"v":"a"}}]`, nil},
		{"application/json", `{"items":[]}`, config.Content{Each: "$.items[*]"}, `null`, warnings{EachMatchedNothing: 1}},
		{"application/json", `[1]`, config.Content{Each: "li"}, `null`, warnings{EachMatchedNothing: 1}},
		{"text/html", `[{"id":1},{"id":2}]`, config.Content{Each: "$[*]", Key: "id"}, twoIDs, nil},
		{"application/x-ndjson", lines, config.Content{Each: "$", Key: "id"}, twoIDs, warnings{BadRecord: 1}},
		{"application/json", lines, config.Content{Each: "$[*]", Key: "id"}, twoIDs, warnings{BadRecord: 1}},
	} {
		doc := parse(t, Input{URL: pageURL, ContentType: c.contentType, Body: []byte(c.body)}, withRules(t, c.rules))
		if got := asJSON(t, doc.Records); got != c.want || !maps.Equal(doc.Warnings, c.warnings) || doc.Fields != nil {
			t.Errorf("%.80s\ngot %.300s and %v\nwant %s and %v", c.body, got, doc.Warnings, c.want, c.warnings)
		}
	}
}

func TestFieldsOfAJSONPage(t *testing.T) {
	doc := parse(t, Input{URL: pageURL, ContentType: "application/json", Body: []byte(`{"total":9007199254740993,"open":false,"big":"` + strings.Repeat("x", 1<<20) + `"}`)},
		withRules(t, config.Content{Fields: fields("total", "$.total", "open", "$.open", "big", "$.big", "css", "p")}))
	if got := asJSON(t, doc.Fields); got != `{"open":false,"total":9007199254740993}` || doc.Warnings[FieldTooLarge] != 1 {
		t.Errorf("%.200s %v", got, doc.Warnings)
	}
}

func TestLimitsOfRules(t *testing.T) {
	for _, c := range [][4]string{
		{"records", "text/html", "div", strings.Repeat("<div>", 40) + strings.Repeat("x", 1e6)},
		{"records", "application/json", "$.*", "[" + strings.Repeat("0,", 100_000) + "0]"},
		{"json_size", "application/json", "$", "[" + strings.Repeat("0,", 1_000_000) + "0]"},
		{"nesting", "application/json", "$", strings.Repeat("[", 513) + strings.Repeat("]", 513)},
	} {
		if _, err := Parse(Input{URL: pageURL, ContentType: c[1], Body: []byte(c[3])}, withRules(t, config.Content{Each: c[2]})); limitOf(err) != c[0] {
			t.Errorf("%.30s: got %v, want the limit on %s", c[3], err, c[0])
		}
	}
}

func TestCompile(t *testing.T) {
	if rules, err := Compile(config.Content{}); rules != nil || err != nil {
		t.Errorf("no rules gave %v, %v", rules, err)
	}
	for want, c := range map[string]config.Content{
		`content.select: "p >"`:  {Select: "p >"},
		`content.stop_at: "[x"`:  {StopAt: []string{"p", "[x"}},
		`content.each: "$.["`:    {Each: "$.["},
		"must be CSS":            {Each: "li", Fields: fields("a", "$.a")},
		"must start with $":      {Each: "$.*", Fields: fields("a", "a")},
		"JSON has no attributes": {Each: "$.*", Fields: fields("a", "@id")},
		"needs content.each":     {Key: "a", Fields: fields("a", "a")},
		"a field with one value": {Each: "li", Key: "a", Fields: fields("a", "[a]")},
	} {
		if _, err := Compile(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

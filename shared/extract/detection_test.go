package extract

import (
	"net/http"
	"strings"
	"testing"
)

const paragraph = "<p>The old ferry is back on the river after two winters in dry dock, and the whole village came out to see it. " +
	"Its engine was rebuilt from spare parts, and its deck was laid again in larch from the hill behind the church.</p>"

func TestChallenges(t *testing.T) {
	const widget = `<div class="g-recaptcha" data-sitekey=k></div>`
	for page, want := range map[string]string{
		`<title>Einen Moment</title><script>window._cf_chl_opt={}</script>`:                                            "cloudflare",
		`<title>Attention Required! | Cloudflare</title><h1>Sorry, you have been blocked</h1>` + paragraph + paragraph: "cloudflare",
		`<title>Access Denied</title>You don't have permission to access this server.<p>Reference&#32;&#35;18.2d`:      "akamai",
		`<p>Please enable JS</p><script src="https://ct.captcha-delivery.com/c.js"></script>`:                          "datadome",
		`<div id=px-captcha></div>`: "perimeterx",
		`<iframe src="/_Incapsula_Resource?x">Request unsuccessful. Incapsula incident ID: 1</iframe>`:              "incapsula",
		`<script src="/_Incapsula_Resource?SWJIYLWA=1"></script>`:                                                   "incapsula",
		`<script>window.gokuProps = {}</script><div id=challenge-container></div>`:                                  "aws-waf",
		`<script id=anubis_challenge type=application/json>{}</script>` + paragraph:                                 "anubis",
		`<title>Hold on</title><p>Please confirm you are human.<form>` + widget + `</form>` + paragraph + paragraph: "captcha",
		`<p>Kérjük, igazolja magát.<form><img src=/captcha.png><input name=captcha_code><input type=submit></form>`: "captcha",
		`<title>Request Rejected</title>The requested URL was rejected. Your support ID is 1.`:                      "denial",
		`<h1>403 Forbidden</h1><hr>nginx`: "denial",
		`<title>Are you a robot?</title><p>"Verify you are human", says ` + widget + strings.Repeat(paragraph, 8):              "",
		`<title>CAPTCHA - Glossary</title><article><p>A test that says "verify you are human".</article>`:                      "",
		`<title>Access denied errors explained</title><p>Check the password.`:                                                  "",
		`<title>Note</title><p>The page sets <code>_cf_chl_opt</code>.`:                                                        "",
		`<title>Contact</title><form><input name=email><textarea></textarea>Please verify you are human.` + widget + `</form>`: "",
		`<title>Hours</title><p>Open daily.<script src=/cdn-cgi/challenge-platform/scripts/jsd/main.js></script>` +
			`<script src="/_Incapsula_Resource?SWJIYLWA=1"></script><script src=https://js.datadome.co/tags.js></script>` +
			`<script>window._pxAppId="x"</script><script src="https://www.google.com/recaptcha/api.js?render=k"></script>`: "",
		``: "",
	} {
		if got := parse(t, htmlInput(page), Options{}).Challenge; got != want {
			t.Errorf("%.120s: got %q, want %q", page, got, want)
		}
	}
	in := Input{URL: pageURL, ContentType: "application/json", Body: []byte("{}"), Header: http.Header{"X-Amzn-Waf-Action": {"captcha"}}}
	if got := parse(t, in, Options{}).Challenge; got != "aws-waf" {
		t.Errorf("the header gave %q", got)
	}
}

func TestNeedsScript(t *testing.T) {
	const app = `<script type=module src=/app.js></script>`
	for page, want := range map[string]bool{
		`<title>Timetable</title><style>p{}</style>` + app:                                  true,
		`<h1>Timetable</h1><div id="root"> <!-- here --> </div>` + app:                      true,
		`<header>` + paragraph + `</header><APP-ROOT></APP-ROOT><footer>` + paragraph + app: true,
		`<div id=app><img src=spin.gif>Loading…</div>` + app:                                true,
		`<h1>Shop</h1><noscript>Please enable JavaScript.</noscript>` + app:                 true,
		`<h1>Quotes</h1><script>document.write(quotes)</script>`:                            true,
		`<div id=root></div>`: false,
		`<div id=root></div><script type=application/ld+json>{}</script>`:                false,
		`<p>Closed today.<div class=clear></div>` + app:                                  false,
		`<div id=text>Closed today.</div>` + app:                                         false,
		`<img src=poster.png>` + app:                                                     false,
		`<p>Closed.<div id=x></div><script>gtag("js")</script><script src=/matomo.js />`: false,
		`<nav>Home</nav><div id=root></div>` + app + paragraph + paragraph:               false,
		`<div id=px-captcha></div>` + app:                                                false,
	} {
		if got := NeedsScript(htmlInput(page)); got != want {
			t.Errorf("%.120s: got %v", page, got)
		}
	}
	if NeedsScript(Input{ContentType: "text/plain", Body: []byte(app)}) {
		t.Error("a text file needs a script")
	}
}

func TestOptOuts(t *testing.T) {
	for _, c := range []struct {
		page   string
		header http.Header
		want   string
	}{
		{`<meta name=robots content="NoIndex, noai"><meta name=weft content=noarchive><meta name=other content=noimageai>`, nil, "noai noarchive noindex"},
		{`<meta name=robots content=none><meta name=tdm-reservation content=1>`, http.Header{"X-Robots-Tag": {"noindex"}}, "noindex tdm-reservation"},
		{`<meta name=robots content="max-image-preview:none"><meta name=tdm-reservation content=0>`, http.Header{"X-Robots-Tag": {"other: noai"}}, ""},
		{"%PDF", http.Header{"X-Robots-Tag": {"weft: noimageai"}, "Tdm-Reservation": {"1"}}, "noimageai tdm-reservation"},
		{"", http.Header{"Content-Signal": {"search=yes, ai-input=no"}, "Content-Usage": {"train-ai=n"}}, "ai-input=no ai-train=no"},
	} {
		in := htmlInput(strings.Replace(c.page, "%PDF", smallPDF, 1))
		in.Header = c.header
		if got := strings.Join(parse(t, in, Options{Agent: "weft"}).OptOuts, " "); got != c.want {
			t.Errorf("%s %v: got %q, want %q", c.page, c.header, got, c.want)
		}
	}
}

func TestHeadlines(t *testing.T) {
	const body, dated = "<div>" + paragraph + paragraph + "</div>", `<meta name=date content=2021-09-14>`
	for _, c := range []struct{ page, markdown, text string }{
		{dated + `<title>It's back | Courier</title><header><h1>Courier</h1></header><header><h1>It’s back</h1></header>` + body, "# It’s back\n\nThe old", "The old"},
		{dated + `<title>Boats</title><article><h1>Back<a class=headerlink href=#t>¶</a></h1>` + paragraph + paragraph, "# Back\n\nThe old", "The old"},
		{dated + `<title>Boats - Courier</title><nav><h1>Courier</h1></nav>` + body, "# Boats\n\nThe old", "The old"},
		{`<title>Ferries - Manual</title><div class=header><h1>Ferries</h1><a href=/>Home page</a></div><main>` + body, "# Ferries\n\nThe old", "Ferries\n\nThe old"},
		{`<title>Ferries - Manual</title><h1>Manual</h1><main>` + body, "The old", "The old"},
		{`<title>Ferries</title><main><h1>Ferries</h1>` + body, "# Ferries\n\nThe old", "Ferries\n\nThe old"},
	} {
		if doc := parse(t, htmlInput(c.page), Options{}); !strings.HasPrefix(doc.Markdown, c.markdown) || !strings.HasPrefix(doc.Text, c.text) {
			t.Errorf("%.150s\ngot %.40q and %.40q", c.page, doc.Markdown, doc.Text)
		}
	}
}

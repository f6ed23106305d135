package robots

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const agent = "weft/1.0 (ops@a.example)"

func expect(t *testing.T, body, path, want string) {
	t.Helper()
	allowed, rule := Parse([]byte(body), agent).Check("http://a.example" + path)
	if rule != want || allowed == strings.HasPrefix(want, "Disallow") {
		t.Errorf("%s under %.120q: got %v, %q; want %q", path, body, allowed, rule, want)
	}
}

func TestRules(t *testing.T) {
	for _, c := range [][3]string{
		{"Disallow: /a\nAllow: /a/b", "/a/b/c", "Allow: /a/b"},
		{"Allow: /a\nDisallow: /*/b", "/a/b", "Disallow: /*/b"},
		{"Disallow: /ab\nAllow: /*b", "/ab", "Allow: /*b"},
		{"Disallow: /*.php$", "/a.php.php", "Disallow: /*.php$"},
		{"Disallow: /*.php$", "/a.php?x", ""},
		{"Disallow: /a*a$", "/a", ""},
		{"Disallow: /*?", "/a?", "Disallow: /*?"},
		{"Disallow: /A", "/a", ""},
		{"Disallow:", "/", ""},
		{"Disallow: /", "/robots.txt", ""},
		{"Disallow: /é", "/%c3%a9", "Disallow: /%C3%A9"},
		{"Disallow: /\xe9\x1b", "/%E9%1B", "Disallow: /%E9%1B"},
		{"Disallow: /%7Eann's", "/~ann%27s", "Disallow: /%7Eann's"},
		{"Disallow: /a%2Fb", "/a/b", ""},
		{"Disallow: /a%2A%24", "/a*$", "Disallow: /a%2A%24"},
		{"Disallow: /a%2A", "/ab", ""},
		{"nonsense\n  disalow\t/a:b # why", "/a:b", "Disallow: /a:b"},
		{"Disallow: /" + strings.Repeat("*a", 500) + "b", "/" + strings.Repeat("a", 2000), ""},
	} {
		expect(t, "User-agent: *\n"+c[0], c[1], c[2])
	}
}

// Each row of the RFC's figure gives spellings of one path, so any of them as a rule matches any as a URL.
func TestFigure4OfRFC9309(t *testing.T) {
	for _, spellings := range [][]string{
		{"/foo/bar?baz=quz"},
		{"/foo/bar?baz=https://foo.bar", "/foo/bar?baz=https%3A%2F%2Ffoo.bar", "/foo/bar?baz=https%3a//foo.bar"},
		{"/foo/bar/ツ", "/foo/bar/%E3%83%84"},
		{"/foo/bar/%62%61%7A", "/foo/bar/baz"},
	} {
		for _, pattern := range spellings {
			for _, path := range spellings {
				expect(t, "User-agent: *\nDisallow: "+pattern, path, "Disallow: "+escapeUnprintable(pattern))
			}
		}
	}
}

func TestReservedCharactersInAQuery(t *testing.T) {
	for _, c := range [][3]string{
		{"Disallow: /*?*to=/a", "/in?x&to=%2Fa", "Disallow: /*?*to=/a"},
		{"Disallow: /*to=/a$", "/in?to=%2Fa", "Disallow: /*to=/a$"},
		{"Disallow: /*f%5B", "/?f[0]=1", "Disallow: /*f%5B"},
		{"Disallow: /*/a", "/in?to=/a", "Disallow: /*/a"},
		{"Disallow: /*/a", "/in?to=%2Fa", ""},
		{"Disallow: /?a=1&b", "/?a=1%26b", ""},
		{"Disallow: /a?b", "/a%3Fb", ""},
		{"Disallow: /?to=%2Fa\nAllow: /?to=/a", "/?to=%2Fa", "Allow: /?to=/a"},
		{"Allow: /?to=%2F%2F\nDisallow: /?to=//a", "/?to=//a", "Disallow: /?to=//a"},
	} {
		expect(t, "User-agent: *\n"+c[0], c[1], c[2])
	}
}

func TestGroups(t *testing.T) {
	for body, want := range map[string]string{
		"Disallow: /": "",
		"User-agent: *\nDisallow: /\nUser-agent: WEFT/2\nDisallow:":                            "",
		"User-agent: we\nUser-agent: weft2\nUser-agent: weft-news\nDisallow: /":                "",
		"User-agent: weft\nAllow: /\nUser-agent: b\nAllow: /x\nUser-agent: weft\nDisallow: /x": "Disallow: /x",
		"User-agent: weft\n\nSitemap: /s\nCrawl-delay: 1\nUser-agent: b\nDisallow: /":          "Disallow: /",
	} {
		expect(t, body, "/x", want)
	}
}

func TestEncodings(t *testing.T) {
	const body = "User-agent: *\rDisallow: /é\r\n"
	expect(t, "\ufeff"+body, "/%C3%A9", "Disallow: /%C3%A9")
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		wide, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(body)
		expect(t, wide, "/%C3%A9", "Disallow: /%C3%A9")
	}
}

func TestALineCutByTheLimitIsDropped(t *testing.T) {
	const first, last = "User-agent: *\n", "\nDisallow: /a"
	full := first + strings.Repeat("#", MaxSize-len(first)-len(last)) + last
	expect(t, full, "/ab", "Disallow: /a")
	expect(t, full+"\nAllow: /ab\n", "/ab", "Disallow: /a")
	expect(t, full+"b\n", "/ab", "")
}

func TestDelay(t *testing.T) {
	const all = "User-agent: *\nCrawl-delay: "
	for body, want := range map[string]time.Duration{
		all + "0.5":                               500 * time.Millisecond,
		all + "1,5 seconds":                       1500 * time.Millisecond,
		all + "7\nAllow: /\n" + all + "2":         7 * time.Second,
		all + "soon\nCrawl-delay: 3":              3 * time.Second,
		all + "1e999":                             MaxDelay,
		all + "-1\nCrawl-delay: NaN":              0,
		all + "9\nUser-agent: weft\nAllow: /":     0,
		all + "2\nUser-agent: b\nCrawl-delay: 60": 2 * time.Second,
	} {
		if got := Parse([]byte(body), agent).Delay(); got != want {
			t.Errorf("%q: got %v; want %v", body, got, want)
		}
	}
}

func TestSitemaps(t *testing.T) {
	body := "sitemap: http://a.example:81/a b.xml # main\nSitemap:\nUser-agent: b\nSitemap:/c\nSitemap: /c"
	if got := Parse([]byte(body), agent).Sitemaps(); !slices.Equal(got, []string{"http://a.example:81/a%20b.xml", "/c"}) {
		t.Errorf("got %q", got)
	}
}

// FuzzParse compares the indexed matcher with trying each rule as a regular expression.
func FuzzParse(f *testing.F) {
	f.Add([]byte("Disallow: /a*b$\nAllow: /a%62\nCrawl-delay: 2\nSitemap: /s"), "ab")
	f.Add([]byte("Allow: /**x*\nDisallow: *?$\nDisallow: /$"), "x?")
	f.Fuzz(func(t *testing.T, body []byte, path string) {
		if d := Parse(body, agent).Delay(); d < 0 || d > MaxDelay {
			t.Fatalf("delay %v", d)
		}
		path = normalise("/" + path)
		var rules []rule
		var want *rule
		for key, value := range lines(decode(body[:min(len(body), 2000)])) {
			r := newRule(key, value)
			rules = append(rules, r)
			pattern, anchored := strings.CutSuffix(value, "$")
			pieces := strings.Split(pattern, "*")
			for i := range pieces {
				pieces[i] = regexp.QuoteMeta(normalise(pieces[i]))
			}
			if pattern = "^" + strings.Join(pieces, ".*"); anchored {
				pattern += "$"
			}
			if regexp.MustCompile(pattern).MatchString(path) && (want == nil || compare(&r, want) < 0) {
				want = &r
			}
		}
		if got := newIndex(rules).best(path, nil); (got == nil) != (want == nil) || got != nil && compare(got, want) != 0 {
			t.Fatalf("got %+v; want %+v", got, want)
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	for name, format := range map[string]string{"plain": "Disallow: /area/%d/\n", "wildcard": "Disallow: /*/area%d/\n"} {
		body := []byte("User-agent: *\n")
		for i := range 10_000 {
			body = fmt.Appendf(body, format, i)
		}
		rules := Parse(body, agent)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				rules.Check("http://a.example/area/news/2024/an-ordinary-page.html")
			}
		})
	}
}

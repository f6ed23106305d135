package urls

import (
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
)

const testPage = "http://a.example/docs/guide/page?v=1"

func newResolver(t testing.TB, enc encoding.Encoding) *Resolver {
	t.Helper()
	r, err := NewResolver(testPage, enc)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestCanonical(t *testing.T) {
	for raw, want := range map[string]string{
		"HTTP://Ann:secret@A.Example:80/./x/../y#top":   "http://a.example/y",
		"\x01 https://bücher.example:443/a b?q=é\n\x01": "https://xn--bcher-kva.example/a%20b?q=%C3%A9",
		"http://0x7f.1:8080":                            "http://127.0.0.1:8080/",
		"http://[0:0::1]/a^b":                           "http://[::1]/a%5Eb",
		"http://a.example/%2f%252F?x=%41":               "http://a.example/%2f%252F?x=%41",
		"http://a.example/?utm_source=x&gclid=1":        "http://a.example/",
		"http://a.example/?b=2&PHPSESSID=1&&a&fbclid":   "http://a.example/?b=2&&a",
		"http://a.example/?":                            "http://a.example/?",
		"http://a.example/?not_utm_x=1&gclids=2":        "http://a.example/?not_utm_x=1&gclids=2",
		"http://a.example/p;JSESSIONID=1;v=2/q?r=1":     "http://a.example/p;v=2/q?r=1",
		"http://a.example/p?r=1;jsessionid=9/9&s=2":     "http://a.example/p?r=1&s=2",
		"http://a.example/a/b/..;jsessionid=1/c":        "http://a.example/a/c",
		"ftp://a.example/":                              "",
		"a.example/":                                    "",
		"http://":                                       "",
		"http://a.example:port/":                        "",
		"http://" + strings.Repeat("a", 300) + ".org/":  "",
		"http://" + strings.Repeat("@", 2000) + "a/":    "",
		"http://a.example/" + strings.Repeat("é", 8e3):  "",
	} {
		if got, err := Canonical(raw); got != want || (err != nil) != (want == "") {
			t.Errorf("Canonical(%.80q) = %q, %v; want %q", raw, got, err, want)
		}
	}
}

func TestErrorsHideThePassword(t *testing.T) {
	if _, err := Canonical("http://ann:hunter2/x@a.example/"); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestLinkAndAbsolute(t *testing.T) {
	r := newResolver(t, nil)
	for _, c := range []struct{ href, link, absolute string }{
		{"", testPage, testPage},
		{"#top", testPage, testPage + "#top"},
		{"?utm_id=1", "http://a.example/docs/guide/page", "http://a.example/docs/guide/page?utm_id=1"},
		{"../../../x#a b", "http://a.example/x", "http://a.example/x#a%20b"},
		{"a #b", "http://a.example/docs/guide/a%20", "http://a.example/docs/guide/a%20#b"},
		{"//ann:pw@b.example", "http://b.example/", "http://b.example/"},
		{"\n \\x\t/y ", "http://a.example/x/y", "http://a.example/x/y"},
		{"mailto:ann@a.example", "", ""},
		{"java\nscript:go()", "", ""},
		{"http://[oops/", "", ""},
	} {
		if got, ok := r.Link(c.href); got != c.link || ok != (got != "") {
			t.Errorf("Link(%q) = %q, %v; want %q", c.href, got, ok, c.link)
		}
		if got, ok := r.Absolute(c.href); got != c.absolute || ok != (got != "") {
			t.Errorf("Absolute(%q) = %q, %v; want %q", c.href, got, ok, c.absolute)
		}
	}
}

func TestRebase(t *testing.T) {
	const ignored = "http://a.example/docs/guide/x"
	for base, want := range map[string]string{
		"/shop/":                     "http://a.example/shop/x",
		"https://b.example":          "https://b.example/x",
		"ftp://b.example/":           "",
		"http://[oops":               ignored,
		"javascript:void(0)":         ignored,
		strings.Repeat("long/", 1e3): ignored,
	} {
		r := newResolver(t, nil).Rebase(base)
		if got, _ := r.Link("x"); got != want {
			t.Errorf("under base %.40q, x is %q; want %q", base, got, want)
		}
		if got, _ := r.Link("http://C.example"); got != "http://c.example/" {
			t.Errorf("under base %.40q, an absolute link is %q", base, got)
		}
	}
}

func TestQueryIsInThePagesCharset(t *testing.T) {
	latin, _ := charset.Lookup("latin1")
	for _, c := range []struct {
		enc        encoding.Encoding
		href, want string
	}{
		{charmap.Windows1251, "/я?q=я#я", "/%D1%8F?q=%FF#%D1%8F"},
		{japanese.ShiftJIS, "/?q=表", "/?q=%95\\"},
		{japanese.ISO2022JP, "/?q=Ａ", "/?q=%1B$B%23A%1B(B"},
		{charmap.Windows1252, "/?q=é港", "/?q=%E9%26%2328207%3B"},
		{latin, "/?q=é港", "/?q=%E9%26%2328207%3B"},
		{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "/?q=é", "/?q=%C3%A9"},
		{charmap.Windows1252, "/#?é", "/#?%C3%A9"},
	} {
		if got, _ := newResolver(t, c.enc).Absolute(c.href); strings.TrimPrefix(got, Origin(got)) != c.want {
			t.Errorf("%q in %v is %q; want %q", c.href, c.enc, got, c.want)
		}
	}
}

func TestLocationKeepsRawBytes(t *testing.T) {
	for raw, want := range map[string]string{
		"/caf\xe9?q=\xe9#x":      "http://a.example/caf%E9?q=%E9",
		"//bücher.example/é%20a": "http://xn--bcher-kva.example/%C3%A9%20a",
	} {
		if got, err := Location(testPage, raw); got != want {
			t.Errorf("Location(%q) = %q, %v; want %q", raw, got, err, want)
		}
	}
}

func TestWithout(t *testing.T) {
	for query, want := range map[string]string{"?key=1": "", "?a=key&api%20id=2&key": "?a=key", "?keys=1": "?keys=1"} {
		if got := Without("http://a.example/"+query, []string{"key", "api id"}); got != "http://a.example/"+want {
			t.Errorf("%s became %s", query, got)
		}
	}
}

// checkResolve holds the two properties: the fast path equals the full algorithm, and a canonical URL is its own.
func checkResolve(t *testing.T, base, href string) {
	r, err := NewResolver(base, charmap.Windows1252)
	if err != nil {
		r = new(Resolver)
	}
	href = stripSpace(href)
	if fast, fastFragment, ok := r.resolvePlain(href); ok {
		if slow, fragment, err := r.resolveAny(href); err != nil || fast != slow || fastFragment != fragment {
			t.Fatalf("%q against %q: fast %q %q, full %q %q %v", href, base, fast, fastFragment, slow, fragment, err)
		}
	}
	if once, ok := r.Link(href); ok {
		if twice, err := Canonical(once); twice != once {
			t.Fatalf("%q against %q: once %q, twice %q %v", href, base, once, twice, err)
		}
		Builtin(once, nil, testNow)
		if keys := SeedKeys(once); len(keys) < 2 {
			t.Fatalf("%q has the keys %q", once, keys)
		}
	}
}

func TestResolveProperties(t *testing.T) {
	starts := []string{"", "", "/", "//", "http://", "https://a.example", "http://a.example/", "HTTP:", "../"}
	pieces := strings.Split(`/ / / . .. ../ %2e %2E % ? & = # ; : @ \ ^ | [ ] ' a b.c B 0 1 0x 80 443 :8080 1.2.3.4 [::1]`+
		` é ß 。 xn-- - _ utm_a gclid ;jsessionid= www.`, " ")
	pieces = append(pieces, " ", "\t", "\xff")
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(start string) string {
		for range random.IntN(8) {
			start += pieces[random.IntN(len(pieces))]
		}
		return start
	}
	for range 40_000 {
		checkResolve(t, draw("http://a.example/"), draw(starts[random.IntN(len(starts))]))
	}
}

func FuzzResolve(f *testing.F) {
	for _, href := range []string{"../a/b?c=d#e", "/x;jsessionid=1?utm_a=1", "//b.example:81", "https://1.2.3.4/.", "?é", "http://é.example/%2e"} {
		f.Add(testPage, href)
	}
	f.Fuzz(checkResolve)
}

func BenchmarkLink(b *testing.B) {
	r := newResolver(b, nil)
	hrefs := []string{"#section-2", "../library/os.html#os.getcwd", "/index.html", "next.html?lang=en", "https://b.example/about"}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		r.Link(hrefs[i%len(hrefs)])
	}
}

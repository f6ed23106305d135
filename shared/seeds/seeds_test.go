package seeds

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	utf "golang.org/x/text/encoding/unicode"

	"github.com/weftcrawl/weft/shared/urls"
)

// read abbreviates: "@" stands for "http://a.example" in the file and in the result, where "!N" is a bad line.
func read(name, file string) (string, error) {
	return readFrom(name, strings.NewReader(strings.ReplaceAll(file, "@", "http://a.example")))
}

func readFrom(name string, r io.Reader) (string, error) {
	var got []string
	err := Read(r, name, func(u string) error {
		got = append(got, strings.ReplaceAll(u, "http://a.example", "@"))
		return nil
	}, func(p Problem) { got = append(got, fmt.Sprint("!", p.Line)) })
	return strings.Join(got, " "), err
}

func pack(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func TestLayouts(t *testing.T) {
	for name, c := range map[string][2]string{
		"empty":               {"", ""},
		"notepad":             {"\ufeff@/a\r\n\r\n# @/no\r\n  @/b # note\rask Maria\n\"@/c\",\n<@/d>\n@/e#top\x1a", "@/a @/b !5 @/c @/d @/e"},
		"separators in URLs":  {"@/a,1;x\n@/b,2;y\n", "@/a,1;x @/b,2;y"},
		"URL in a query":      {"@/a?b=1,@/c", "@/a?b=1,@/c"},
		"uneven.csv":          {"@/a,1\n@/b\n\"@/c,2\"", "@/a,1 @/b @/c,2"},
		"even.csv":            {"@/a,1\n@/b,2\n", "@/a @/b"},
		"spaces":              {"@/a @/b\n@/annual report.pdf\n@/ the mill\n", "@/a @/b @/annual%20report.pdf !3"},
		"one row":             {"@/a,@/b, @/c", "@/a @/b @/c"},
		"one column":          {"Shops\nURL\n@/a,b\nb.example\nurl", "@/a,b https://b.example/"},
		"title":               {"Links;;\n;;\nName;Url;Logo\nMill;@/a,b;@/no\n;;\nDairy;;@/no\nName;Url;Logo", "@/a,b !6"},
		"URL in the title":    {"Source,@/no\nname,url\nMill,@/a", "!1 @/a"},
		"url beats link":      {"link\turl\n@/no\t@/a", "@/a"},
		"numbered":            {"#,logo,url\n1,@/no,@/a\n# 2,@/no,@/no", "@/a"},
		"sep line":            {"sep=!\nname!url\nMill!@/a", "@/a"},
		"pipes":               {"name | url\nMill | @/a", "@/a"},
		"space separated":     {"name url\n\"The mill\" @/a\nDairy @/b", "@/a @/b"},
		"unknown header":      {"Shop,Where\nMill,htp://x\nDairy,@/b\nForge,none", "!2 @/b !4"},
		"ranking":             {"1,b.example\n2,c.example", "https://b.example/ https://c.example/"},
		"cell of many lines":  {"note,url\n\"see \"\"x\"\",\n\n@/no\",@/a\nx,bad", "@/a !5"},
		"stray quote":         {"note,url\n\"open,@/a\nx,@/b\n\"y\",@/c", "@/a @/b @/c"},
		"ragged":              {"name,url\nMill, The,@/a\nMap,@/m/1,2\n@/b", "@/a @/m/1,2 @/b"},
		"long note":           {"url,note\n@/a," + strings.Repeat("x", 200_000) + "\n@/b,", "@/a @/b"},
		"line past the limit": {"@/a\n" + strings.Repeat("x", 3*maxLine) + "\n@/b", "@/a !2 @/b"},
		"long preamble":       {strings.Repeat("# note\n", 1000) + "name,url\nMill,@/a", "@/a"},
	} {
		if got, err := read(name, c[0]); got != c[1] || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c[1])
		}
	}
}

func TestEncodings(t *testing.T) {
	const text, want = "name\turl\r\nZoë\thttp://a.example/é\r\nx\ty\r\n", "@/%C3%A9 !3"
	for _, enc := range []encoding.Encoding{
		utf.UTF8, utf.UTF8BOM, utf.UTF16(utf.LittleEndian, utf.UseBOM), utf.UTF16(utf.BigEndian, utf.UseBOM),
	} {
		file, _ := enc.NewEncoder().String(text)
		for _, file := range []string{file, pack(file)} {
			if got, err := readFrom("seeds", iotest.OneByteReader(strings.NewReader(file))); got != want || err != nil {
				t.Errorf("%v: got %q, %v", enc, got, err)
			}
		}
	}
}

func TestALegacyCodePageCostsOnlyTheURLsOutsideASCII(t *testing.T) {
	for text, want := range map[string]string{
		"Cafés;;\nname;url;note\nZoë;@/a;\"été\"\nRené;@/é;\nÅsa;@/b;": "@/a !4 @/b",
		"# cafés\n@/a # Zoë\n@/é":                                      "@/a !3",
		"Zoë,bücher.example\nÅsa,b.example":                            "!1 https://b.example/",
	} {
		file, _ := charmap.Windows1252.NewEncoder().String(text)
		if got, err := read("seeds.csv", file); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
	var problem Problem
	err := Read(strings.NewReader("http://a.example/\xe9"), "seeds", nil, func(p Problem) { problem = p })
	if err != nil || !strings.Contains(problem.String(), "save the file as UTF-8") {
		t.Errorf("got %q, %v", problem, err)
	}
}

func TestUTF16WithoutAByteOrderMarkGetsAdvice(t *testing.T) {
	for _, order := range []utf.Endianness{utf.LittleEndian, utf.BigEndian} {
		file, _ := utf.UTF16(order, utf.IgnoreBOM).NewEncoder().String("http://a.example/\r\n")
		if got, err := read("seeds", file); got != "" || err == nil || !strings.Contains(err.Error(), saveAdvice) {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestBinaryFilesGetOneError(t *testing.T) {
	for _, file := range []string{"PK\x03\x04[Content_Types].xml", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01\x00\x08\x06\x00\x00"} {
		if got, err := read("shops.xlsx", file); got != "" || err == nil || !strings.Contains(err.Error(), "save it as CSV") {
			t.Errorf("%q: got %q, %v", file, got, err)
		}
	}
}

func TestErrorsEndTheRead(t *testing.T) {
	stop := errors.New("stop")
	got, err := readFrom("seeds", io.MultiReader(strings.NewReader("http://a.example/a\nhttp://a.example/hal"), iotest.ErrReader(stop)))
	if got != "@/a" || !errors.Is(err, stop) {
		t.Errorf("a read that broke off gave %q, %v", got, err)
	}
	calls := 0
	err = Read(strings.NewReader("a.example\nb.example"), "seeds", func(string) error { calls++; return stop }, nil)
	if calls != 1 || !errors.Is(err, stop) {
		t.Errorf("after yield failed: %d calls, %v", calls, err)
	}
}

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		"Example.org/docs?u=http://b": "https://example.org/docs?u=http://b",
		"\u200b 'bücher.example'":     "https://xn--bcher-kva.example/",
		"wiki:8443":                   "https://wiki:8443/",
		"localhost:8080/a":            "http://localhost:8080/a",
		"a.localhost":                 "http://a.localhost/",
		"192.0.2.1/a":                 "http://192.0.2.1/a",
		"[::1]:81":                    "http://[::1]:81/",
		"http://intranet":             "http://intranet/",
	} {
		if got, err := Parse(line); got != want {
			t.Errorf("Parse(%q) = %q, %v; want %q", line, got, err, want)
		}
	}
	for _, line := range []string{
		"", "Maria", "12.5", "n.a.", "/docs", "seeds.txt", "ann@a.example", "ftp://a.example", "http//a.example",
		"https://https://a.example", "http://a.example,b", "http://a.example/\nhttp://b.example/",
	} {
		if got, err := Parse(line); err == nil {
			t.Errorf("Parse(%q) = %q", line, got)
		}
	}
}

func TestProblemsAreSafeToShow(t *testing.T) {
	for text, want := range map[string]string{
		"ftp://ann:hunter2@a.example/":                   "ftp://***@a.example/",
		"ann:hun//ter@2@a.example":                       "***@a.example",
		"ftp://ann:" + strings.Repeat("x", 900) + "@a/b": "ftp://***@a/b",
		"htp://a.example/?password=hunter2&b":            "htp://a.example/?password=***&b",
		"\x1b[2J\u202e\nx":                               "\ufffd[2J\ufffd x",
		strings.Repeat("é", 500):                         strings.Repeat("é", 79) + "…",
	} {
		if got := (Problem{"seeds.txt", 3, text, "not a URL"}).String(); got != "seeds.txt:3: not a URL: "+want {
			t.Errorf("%.40q is shown as %q", text, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range []string{"a.example\r# x\n", "sep=;\nt;;\nn;url\n\"a\n\"\"\";http://a.example/;b\n", "\xff\xfea\x00.\x00b\x00c\x00", "1,a.example\n2,'b"} {
		f.Add([]byte(file), true)
	}
	f.Fuzz(func(t *testing.T, file []byte, csv bool) {
		last := 1
		_ = Read(bytes.NewReader(file), map[bool]string{true: "s.csv"}[csv], func(u string) error {
			if again, _ := urls.Canonical(u); again != u {
				t.Fatalf("%q is not canonical", u)
			}
			return nil
		}, func(p Problem) {
			if p.Line < last || strings.ContainsFunc(p.String(), unicode.IsControl) {
				t.Fatalf("after line %d: %q", last, p)
			}
			last = p.Line
		})
	})
}

func BenchmarkRead(b *testing.B) {
	var file []byte
	for i := range 100_000 {
		file = fmt.Appendf(file, "https://host%d.example/docs/\n", i)
	}
	b.ReportAllocs()
	for b.Loop() {
		if err := Read(bytes.NewReader(file), "seeds.txt", func(string) error { return nil }, nil); err != nil {
			b.Fatal(err)
		}
	}
}

package extract

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// fill repeats a piece, with its number in place of any %d, up to size bytes.
func fill(piece string, size int) string {
	if !strings.Contains(piece, "%d") {
		return strings.Repeat(piece, size/len(piece))
	}
	var b strings.Builder
	for i := 0; b.Len() < size; i++ {
		fmt.Fprintf(&b, piece, i)
	}
	return b.String()
}

// BenchmarkSize shows that cost grows as the page does: MB/s should stay level.
func BenchmarkSize(b *testing.B) {
	const section = `<h2>Tides</h2><p>The harbour master posts the <a href="/tides/%d">tables</a> on the quay each morning, <em>before</em> the boats go out.</p>` +
		`<pre>tide --port north</pre><ul><li>High<li>Low</ul>`
	for _, size := range []int{20 << 10, 200 << 10, 2000 << 10} {
		in := htmlInput(`<html lang="en">` + fill(section, size))
		b.Run(fmt.Sprintf("%dKB", size>>10), func(b *testing.B) {
			b.SetBytes(int64(len(in.Body)))
			b.ReportAllocs()
			for b.Loop() {
				parse(b, in, Options{})
			}
		})
	}
}

// BenchmarkHostile times pages that are past a limit, or just within them all.
// Run one at a time under /usr/bin/time to see its peak memory.
func BenchmarkHostile(b *testing.B) {
	const full = 20 << 20
	for name, page := range map[string]func() string{
		"nested":        func() string { return strings.Repeat("<div>", 100_000) },
		"million-links": func() string { return fill(`<a href=/%d>x</a>`, full) },
		"tiny-tags":     func() string { return fill("<i>", full) },
		"attributes":    func() string { return "<p" + fill(" a%d", full) + ">" },
		"most-tags":     func() string { return strings.Repeat("<p a>"+strings.Repeat("word ", 16), 245_000) },
		"most-cells":    func() string { return strings.Repeat("<table><td>x</table>", 83_000) },
		"most-links":    func() string { return fill(`<a href="/é ../%d">x</a>`, 2_400_000) },
		"deep-and-long": func() string { return strings.Repeat("<span>", 500) + strings.Repeat("<p>x", 245_000) },
		"deep-lists":    func() string { return strings.Repeat("<li><dd>", 250) + strings.Repeat("</h1>x", 245_000) },
		"copies":        func() string { return "<p>" + fill("<b id=%d>", 4000) + strings.Repeat("<p>x", 245_000) },
		"copied-href":   func() string { return `<p><a href="` + fill("x", full/2) + `">` + strings.Repeat("<p>x", 100_000) },
		"wide-table": func() string {
			return "<table>" + strings.Repeat("<td>x", 100_000) + strings.Repeat("<tr><td>x", 70_000)
		},
		"long-class": func() string {
			return `<div class="` + fill("x ", full/2) + `">` + strings.Repeat("<pre>x</pre>", 100_000)
		},
		"escapes":     func() string { return fill("*", full) },
		"one-text":    func() string { return fill("word ", full) },
		"legacy-text": func() string { return fill("\xef\xe0\xf0\xee\xec ", 13<<20) },
		"quoted-code": func() string { return strings.Repeat("<blockquote>", 100) + "<pre>" + fill("x\n", full) },
		"drawings":    func() string { return strings.Repeat("<svg/>", 245_000) },
		"entities":    func() string { return strings.Repeat(`<br a="&x" b="&y">`, 195_000) },
		"styles":      func() string { return "<style>" + fill(`url(\61 )"`, full) },
		"joined-text": func() string { return strings.Repeat(strings.Repeat("word ", 16)+"</x>", 245_000) },
		"srcset":      func() string { return `<img srcset="` + fill("%d, ", full) + `">` },
	} {
		b.Run(name, func(b *testing.B) {
			in := Input{URL: pageURL, ContentType: "text/html", Body: []byte(page())}
			b.ReportAllocs()
			var err error
			for b.Loop() {
				_, err = Parse(in, Options{Images: true, Assets: true})
			}
			b.Log("outcome:", err)
		})
	}
}

// BenchmarkManuals compares Parse with the standard HTML parser alone, on every fifth
// page of the manuals that Debian's documentation packages install.
func BenchmarkManuals(b *testing.B) {
	var pages [][]byte
	seen := 0
	for _, dir := range []string{"python3.11/html", "postgresql-doc-15/html", "apache2-doc/manual", "sqlite3"} {
		err := filepath.WalkDir(filepath.Join("/usr/share/doc", dir), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".html" {
				return err
			}
			seen++
			if seen%5 != 0 {
				return nil
			}
			page, err := os.ReadFile(path)
			pages = append(pages, page)
			return err
		})
		if err != nil {
			b.Skipf("needs python3.11-doc, postgresql-doc-15, apache2-doc and sqlite3-doc: %v", err)
		}
	}
	run := func(name string, parse func(page []byte) error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				for _, page := range pages {
					if err := parse(page); err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(pages)), "ms/page")
		})
	}
	run("tree", func(page []byte) error {
		_, err := html.Parse(bytes.NewReader(page))
		return err
	})
	run("whole", func(page []byte) error {
		_, err := Parse(Input{URL: pageURL, ContentType: "text/html", Body: page}, Options{})
		return err
	})
}

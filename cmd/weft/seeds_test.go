package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/seeds"
)

func TestKeyInASeed(t *testing.T) {
	const first, second = "k9Xw27Qm41Zt85Lp", "Zq83%2BJd05Vb62Hn"
	p := newProject(t)
	p.serve("@a/robots.txt", 200, "User-agent: *\n# "+first)
	p.page("@a/?api_key="+first, "Your key is "+first+".", "/fares", "/next?page=2&amp;api_key="+first, "@b/out?api_key="+first)
	p.page("@a/fares", "The session belongs to "+first+".")
	p.page("@a/next?page=2&api_key="+first, "The second page.")
	p.serve("@a/?api_key="+second, 302, "", "Location", "@www.a/moved?api_key="+second)
	p.page("@www.a/moved?api_key="+second, "Welcome, Zq83+Jd05Vb62Hn.")

	var said strings.Builder
	run := func(line string) {
		stdout, stderr := p.weft(0, line)
		said.WriteString(stdout + stderr)
	}
	for _, line := range []string{"crawl @a/?api_key=" + first + " @a/?api_key=" + second + " --delay 0 --scope web --allow-private --assets", "recrawl --all"} {
		run(line)
		marks := seeds.Marks(p.export("")["@a/fares"].Via)
		if len(marks) != 1 {
			t.Fatalf("the seed has the marks %v", marks)
		}
		p.wantAsked("@a/?api_key="+first, "@a/fares", "@a/next?page=2&api_key="+first, "@b/out?api_key="+marks[0],
			"@a/?api_key="+second, "@www.a/moved?api_key="+second)
		wantEqual(t, "the echo", p.export("")["@a/fares"].Text, "The session belongs to "+marks[0]+".")
	}
	wantEqual(t, "pages", len(p.export("")), 4)

	// The same seed again is the same URL.
	run("crawl @a/?api_key=" + first + " --delay 0 --scope web --allow-private --assets")
	p.wantAsked()
	explanation, _ := p.weft(0, "why @a/?api_key="+first)
	wantText(t, explanation, "as a seed", "!"+first)

	run("export --all")
	run("status")
	if err := os.RemoveAll(filepath.Join(p.dir, "data", "tables")); err != nil {
		t.Fatal(err)
	}
	wantText(t, said.String()+p.stored(), "The second page.", "!"+first, "!Jd05Vb62Hn")
}

// A site's first few keys are read for each visit, and any other for its own URL.
func TestEachSeedWithItsOwnKey(t *testing.T) {
	p := newProject(t)
	var list []string
	for i := range 40 {
		list = append(list, fmt.Sprintf("@a/file?sig=x7Gq%dLm3Zp", i))
		p.page(list[i], fmt.Sprint("File ", i, " was asked for as ", list[i]))
	}
	p.weft(0, "crawl --delay 0 --seeds "+p.write("seeds.txt", strings.Join(list, "\n")))
	p.wantAsked(list...)
	rows, _ := p.weft(0, "export")
	wantEqual(t, "rows", strings.Count(rows, "\n"), len(list))
	wantText(t, rows, "!Lm3Zp")
}

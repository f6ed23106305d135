package pdf

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/net/html"
)

// draw sets rows of text on a grid, from left to right. A row that starts with # is large, and a tab
// starts a column that is drawn after the page's first.
func draw(page string) (glyphs []Glyph) {
	var later []Glyph
	for row, text := range strings.Split(page, "\n") {
		style, x, spaced, into := Style{Baseline: 700 - 12*float64(row), Size: 10}, 0.0, true, &glyphs
		for _, r := range text {
			switch width := style.Size / 2; {
			case r == '#' && x == 0:
				style.Size += 3
			case r == '\t':
				into = &later
			case r == ' ':
				x, spaced = x+width, true
			default:
				*into = append(*into, Glyph{r, spaced, x, x + width, style})
				x, spaced = x+width, false
			}
		}
	}
	return append(glyphs, later...)
}

func readerOf(pages ...[]Glyph) Reader {
	return func(_ []byte, each func(Page) error) (map[string]string, error) {
		for _, glyphs := range pages {
			if err := each(Page{Glyphs: glyphs}); err != nil {
				return nil, err
			}
		}
		return nil, nil
	}
}

func htmlOf(t *testing.T, pages ...[]Glyph) string {
	file, err := Read(readerOf(pages...), nil)
	if err != nil {
		t.Fatal(err)
	}
	var b strings.Builder
	for n := range file.Body.ChildNodes() {
		if err := html.Render(&b, n); err != nil {
			t.Fatal(err)
		}
	}
	return b.String()
}

func TestLayout(t *testing.T) {
	const long = "The harbour board met on Monday, and talked about"
	// A form feed starts a page.
	for name, c := range map[string][2]string{
		"paragraphs":  {long + "\nMay.\n" + long + "\nJune.", "<p>" + long + " May.</p><p>" + long + " June.</p>"},
		"short lines": {"Ann Reed\n12 Quay Street\nHull", "<p>Ann Reed<br/>12 Quay Street<br/>Hull</p>"},
		"headings":    {"##Report\n\n#Costs\n\n" + long, "<h1>Report</h1><h2>Costs</h2><p>" + long + "</p>"},
		"lists": {"• one\n   • inner\n• two\n\n3. third\n4. fourth",
			`<ul><li>one<ul><li>inner</li></ul></li><li>two</li></ul><ol start="3"><li>third</li><li>fourth</li></ol>`},
		"a wrapped number": {long + "\n21. It was cold.", "<p>" + long + " 21. It was cold.</p>"},
		"an empty cell": {"Sales    1,772    1,796\nCosts               996",
			"<table><tr><td>Sales</td><td>1,772</td><td>1,796</td></tr><tr><td>Costs</td><td></td><td>996</td></tr></table>"},
		"a table drawn by column": {"Sales    \t1,772\nCosts    \t1,002",
			"<table><tr><td>Sales</td><td>1,772</td></tr><tr><td>Costs</td><td>1,002</td></tr></table>"},
		"a wrapped cell": {"-a     all of\n       them\n-b     both",
			"<table><tr><td>-a</td><td>all of them</td></tr><tr><td>-b</td><td>both</td></tr></table>"},
		"leaders": {"Costs.......3\nSales.......14",
			"<table><tr><td>Costs</td><td>3</td></tr><tr><td>Sales</td><td>14</td></tr></table>"},
		"columns drawn across": {strings.Repeat("a b c d e f g h i j k l     n o p q r s t u v w x y\n", 4),
			"<p>" + strings.Repeat("a b c d e f g h i j k l ", 4) + strings.TrimSpace(strings.Repeat("n o p q r s t u v w x y ", 4)) + "</p>"},
		"running lines": {"Minutes\n\n\n" + long + "\n\n\n1\fMinutes\n\n\nthe crane, which had been standing idle for so very\n\n\n2\fMinutes\n\n\nlong.\n\n\n3",
			"<p>Minutes</p><p>" + long + " the crane, which had been standing idle for so very long.</p>"},
		"figures that differ": {"Total 17\fTotal 40\fTotal 12", "<p>Total 17</p><p>Total 40</p><p>Total 12</p>"},
		"Japanese":            {strings.Repeat("港の", 20) + "\n会議。", "<p>" + strings.Repeat("港の", 20) + "会議。</p>"},
		"ligatures":           {"eﬃcient ⼈", "<p>efficient 人</p>"},
		"Hebrew in English":   {"They say םלוע םולש to us all", "<p>They say שלום עולם to us all</p>"},
	} {
		var pages [][]Glyph
		for page := range strings.SplitSeq(c[0], "\f") {
			pages = append(pages, draw(page))
		}
		if got := htmlOf(t, pages...); got != c[1] {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c[1])
		}
	}
}

func TestLineEnds(t *testing.T) {
	words := vocabularyOf([][]line{linesOf(draw("A well-known co-op, well made and made well"), 0)})
	for _, c := range [][3]string{
		{"main-", "tenance", "maintenance"},
		{"well-", "known", "well-known"},
		{"well-", "made", "well-made"},
		{"Co-", "op", "Co-op"},
		{"Anglo-", "Saxon", "Anglo-Saxon"},
		{"1990-", "1995", "1990-1995"},
		{"e-", "mail", "e-mail"},
		{"pre-", "and post-war", "pre- and post-war"},
		{"Ver\u00ad", "Trag", "VerTrag"},
		{"5 -", "3", "5 - 3"},
		{"12", "34", "12 34"},
		{"https://example.org/a-", "b", "https://example.org/a-b"},
		{"https://example.org/", "docs/a", "https://example.org/docs/a"},
		{"https://example.org/", "and more", "https://example.org/ and more"},
		{"모든", "인간은", "모든 인간은"},
	} {
		if got := string(words.join([]byte(c[0]), c[1])); got != c[2] {
			t.Errorf("got %q, want %q", got, c[2])
		}
	}
}

func TestInformation(t *testing.T) {
	for value, isMeant := range map[string]bool{
		"Annual report": true, "1984": true, "Node.js": true, "Отчёт": true, "Microsoft Word - x": false,
		"Untitled-1": false, "(anonymous)": false, "report.DOCX": false, "final_v2_new": false, " ": false,
	} {
		if got := meant(value); (got != "") != isMeant {
			t.Errorf("%q gave %q", value, got)
		}
	}
	for value, want := range map[string]string{
		"D:20210914083000Z00'00'": "2021-09-14T08:30:00Z", "D:20210914083000": "2021-09-14", "D:19700101000000Z": "", "May": "",
	} {
		if got := dateOf(value); got != want {
			t.Errorf("%q gave %q, want %q", value, got, want)
		}
	}
}

func TestTooMuchTextIsRefused(t *testing.T) {
	pages := make([][]Glyph, 100)
	for i := range pages {
		pages[i] = draw(strings.Repeat("a\n", 1000))
	}
	if _, err := Read(readerOf(pages...), nil); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

// However the glyphs of a page lie, each letter comes out once.
func TestNoLetterIsLost(t *testing.T) {
	alphabet := []rune("aaZZ11.,-()•א ب港\u05b8\u00a8")
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		var glyphs []Glyph
		x, style, want := 0.0, Style{Size: 10}, 0
		for range random.IntN(120) {
			if random.IntN(6) == 0 {
				x = float64(random.IntN(8) * 30)
				style = Style{Baseline: float64(random.IntN(20) * 4), Size: float64(7 + random.IntN(3)*3), Bold: x == 30, Mono: x == 60}
			}
			r := alphabet[random.IntN(len(alphabet))]
			if r != ' ' {
				glyphs = append(glyphs, Glyph{r, random.IntN(4) == 0, x, x + 5, style})
			}
			if x += 5; unicode.IsLetter(r) {
				want++
			}
		}
		file, err := Read(readerOf(glyphs), nil)
		if err != nil {
			t.Fatal(err)
		}
		var text []rune
		for n := range file.Body.Descendants() {
			for _, r := range n.Data {
				if n.Type == html.TextNode && unicode.IsLetter(r) {
					text = append(text, r)
				}
			}
		}
		if len(text) != want {
			t.Fatalf("seed %d: %d letters of %d", seed, len(text), want)
		}
	}
}

package chunk

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/weftcrawl/weft/shared/extract/markdown"
)

// author writes random HTML. Each word is a character of its own, so no cut can divide it, and its script says where it
// stands.
type author struct {
	*rand.Rand
	words int32
}

const (
	proseWords   = 0x20000
	codeWords    = 0x30000
	headingWords = 0x40000
)

var separators = []string{
	" ", " ", " ", " ", "", ". ", "。", ": ", " # ", " - ", " &lt;script> ", " [x](javascript:y) ", "`", " ``` ",
}

func (a *author) text(script rune, most int) string {
	var b strings.Builder
	for range 1 + a.IntN(most) {
		a.words++
		b.WriteString("W" + string(script+a.words))
		b.WriteString(separators[a.IntN(len(separators))])
	}
	return b.String()
}

func (a *author) some(most int, one func() string) (all string) {
	for range 1 + a.IntN(most) {
		all += one()
	}
	return all
}

func (a *author) inline() string {
	tags := [][2]string{{}, {}, {}, {"<b>", "</b>"}, {"<code>", "</code>"}, {`<a href="http://a/b">`, "</a>"}, {"", "<br>"}}
	tag := tags[a.IntN(len(tags))]
	return tag[0] + a.text(proseWords, 20) + tag[1] + " "
}

func (a *author) block(depth int) string {
	inner := func() string { return a.some(3, func() string { return a.block(depth + 1) }) }
	switch kind := a.IntN(10); {
	case kind < 2 && depth == 0:
		return fmt.Sprintf("<h%d>%s</h%[1]d><p>%[3]s</p>", 1+a.IntN(4), a.text(headingWords, 2), a.text(proseWords, 9))
	case kind == 2:
		return "<pre>" + a.some(12, func() string {
			return []string{"", "# ", "  ", "\n", "```\n", "> "}[a.IntN(6)] + a.text(codeWords, 12) + "\n"
		}) + "</pre>"
	case kind == 3:
		return "<table><tr><th>Key<th>Value" + a.some(12, func() string {
			return "<tr><td>row<td>" + a.text(proseWords, 12)
		}) + "</table>"
	case kind < 7 && kind > 4 && depth < 3:
		return fmt.Sprintf("<%s>%s</%[1]s>", []string{"ul", "ol"}[kind-5], a.some(3, func() string { return "<li>" + inner() }))
	case kind == 7 && depth < 3:
		return "<blockquote>" + inner() + "</blockquote>"
	}
	return "<p>" + a.some(4, a.inline) + "</p>"
}

func randomPage(t *testing.T, seed uint64) string {
	a := &author{Rand: rand.New(rand.NewPCG(seed, 0))}
	root, _ := html.Parse(strings.NewReader(a.some(20, func() string { return a.block(0) })))
	_, page, err := markdown.Convert(root, 0, func(url string) (string, bool) { return url, true })
	if err != nil {
		t.Fatal(err)
	}
	return page
}

// wordsOf returns the words of a script that a text has.
func wordsOf(text string, script rune) string {
	return strings.Map(func(r rune) rune {
		if r&^0xffff != script {
			return -1
		}
		return r
	}, text)
}

var (
	codeBlock = regexp.MustCompile(`(?s)<pre>.*?</pre>`)
	tableRow  = regexp.MustCompile(`\| row \|.*`)
)

func TestRandomPages(t *testing.T) {
	for seed := range uint64(300) {
		page, size := randomPage(t, seed), []int{MinSize, 120, 300, 1000}[seed%4]
		var all, paths, code strings.Builder
		for _, c := range Split("u", page, size) {
			rendered, _ := markdown.ToHTML([]byte(c.Markdown))
			switch shown := string(rendered); {
			case length(c.Markdown) > size:
				t.Fatalf("seed %d: a chunk is over %d:\n%s", seed, size, c.Markdown)
			case strings.Contains(shown, "<script") || strings.Contains(shown, `href="javascript`):
				t.Fatalf("seed %d: text has become markup:\n%s", seed, c.Markdown)
			case size == MinSize:
			case wordsOf(c.Markdown, headingWords) != "" && wordsOf(c.Markdown, proseWords) == "":
				t.Fatalf("seed %d: a heading is alone:\n%s", seed, c.Markdown)
			case size >= 300 && strings.Count(shown, "<td>row") != strings.Count(c.Markdown, "| row |"):
				t.Fatalf("seed %d: a row lacks its header:\n%s", seed, c.Markdown)
			}
			all.WriteString(c.Markdown + "\n")
			paths.WriteString(strings.Join(c.Headings, ""))
			code.WriteString(strings.Join(codeBlock.FindAllString(string(rendered), -1), ""))
		}
		for _, script := range []rune{proseWords, codeWords} {
			if wordsOf(all.String(), script) != wordsOf(page, script) {
				t.Fatalf("seed %d: text is lost or doubled", seed)
			}
		}
		for _, word := range wordsOf(page, headingWords) {
			if !strings.ContainsRune(paths.String(), word) || strings.Count(all.String(), string(word)) > 1 {
				t.Fatalf("seed %d: a heading is lost or doubled", seed)
			}
		}
		fenced := wordsOf(code.String(), codeWords) + wordsOf(code.String(), proseWords)
		if size > MinSize && fenced != wordsOf(page, codeWords) {
			t.Fatalf("seed %d: code has become prose, or prose code", seed)
		}
		for line := range strings.Lines(page) {
			if row := tableRow.FindString(line); length(line) <= size && !strings.Contains(all.String(), row) {
				t.Fatalf("seed %d: a row that fits is cut: %s", seed, row)
			}
		}
	}
}

// A series is one long section of like parts.
type series struct{ name, open, each, close string }

var allSeries = []series{
	{"paragraphs", "", "This paragraph starts as all the others do, %v.\n\n", ""},
	{"sentences", "# A\n\n", "Number %v and so on. ", ""},
	{"items", "", "- %v\n", ""},
	{"rows", "| A | B |\n| --- | --- |\n", "| %v | x |\n", ""},
	{"code", "```\n", "call(%v)\n", "```"},
}

func (s series) parts(dice *rand.Rand, n int) (parts []string) {
	for range n {
		parts = append(parts, fmt.Sprintf(s.each, dice.Perm(10+dice.IntN(40))))
	}
	return parts
}

func (s series) split(parts []string) []Chunk {
	return Split("u", s.open+strings.Join(parts, "")+s.close, DefaultSize)
}

func TestAnEditCostsFewChunks(t *testing.T) {
	const edits = 50
	dice := rand.New(rand.NewPCG(1, 0))
	for _, s := range allSeries {
		parts := s.parts(dice, 400)
		before, total, worst := s.split(parts), 0, 0
		for range edits {
			after := s.split(slices.Insert(slices.Clone(parts), dice.IntN(len(parts)), s.parts(dice, 1)...))
			cost := len(slices.DeleteFunc(after, func(c Chunk) bool {
				return slices.ContainsFunc(before, func(old Chunk) bool { return old.ID == c.ID })
			}))
			total, worst = total+cost, max(worst, cost)
		}
		t.Logf("%s: of %d chunks, an insertion changes %.1f, at worst %d", s.name, len(before), float64(total)/edits, worst)
		if total > 2*edits || worst > 5 {
			t.Errorf("%s: an insertion changes too many chunks", s.name)
		}
	}
}

func TestIDsStayTheSame(t *testing.T) {
	dice, sum := rand.New(rand.NewPCG(1, 0)), crc32.NewIEEE()
	for _, s := range allSeries {
		fmt.Fprint(sum, s.split(s.parts(dice, 100)))
	}
	if got := sum.Sum32(); got != 2025669300 {
		t.Errorf("the chunks sum to %d; if that is meant, the changelog must tell users to build their indexes again", got)
	}
}

package extract

import (
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

func markdownInput(source string) Input {
	return Input{URL: pageURL, ContentType: "text/markdown", Body: []byte(source)}
}

func TestServedMarkdownStaysMarkdown(t *testing.T) {
	const source = "# Moorings\n\nBook a **berth** by [Friday](https://example.org/days), for $5 or $6.\n\n" +
		"- [x] Rope\n- [ ] Fender\n\n> Mind the $a_1 * b_1 * \\{c\\}$ tide.\n\n$$x \\\\ y^2$$\n\n" +
		"| Boat | Fee |\n| --- | --- |\n| `small` | ~~9~~ 7 |\n\n```go\nif a < b {\n}\n```"
	doc := parse(t, markdownInput(source), Options{})
	if doc.Markdown != source || doc.Title != "Moorings" || paths(urlsOf(doc)) != "/days" || doc.Type != "text" {
		t.Errorf("got the title %q, the links %v and\n%s", doc.Title, doc.Links, doc.Markdown)
	}
	if !strings.HasPrefix(doc.Text, "Moorings\n\nBook a berth by Friday") {
		t.Errorf("the text is %q", doc.Text)
	}
}

func TestServedMarkdownIsInert(t *testing.T) {
	doc := parse(t, Input{URL: pageURL + ".md", ContentType: "text/plain", Body: []byte(
		"---\ntitle: Fees\n---\n<script>x()</script>\n\n[a](javascript:x) <img src=i.png onerror=x> [b][r] <javascript:y>\n\n[r]: next")},
		Options{HTML: true})
	const want = "a ![](https://example.org/docs/i.png) [b](https://example.org/docs/next) javascript:y"
	if doc.Title != "Fees" || doc.Markdown != want || dom.ContainsAny(doc.HTML, "<script", "onerror", `"javascript`) {
		t.Errorf("got the title %q, %q and %q", doc.Title, doc.Markdown, doc.HTML)
	}
}

func TestCostlyMarkdownIsKeptAsText(t *testing.T) {
	for _, source := range []string{
		strings.Repeat("[a](", 50_000),
		strings.Repeat("> ", 50_000) + "a",
		strings.Repeat("a|", 2000) + "\n" + strings.Repeat("-|", 2000) + strings.Repeat("\nb", 2000),
		"[r]: " + strings.Repeat("x", 50_000) + strings.Repeat("\n\n[r]", 1000),
	} {
		if doc := parse(t, markdownInput(source), Options{}); doc.Text != source || !strings.HasPrefix(doc.Markdown, "```") {
			t.Errorf("%.20q gave %.20q", source, doc.Markdown)
		}
	}
}

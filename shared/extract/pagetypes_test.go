package extract

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// sentences returns n sentences that differ from seed to seed.
func sentences(seed uint64, n int) string {
	random, nouns := rand.New(rand.NewPCG(seed, 1)), strings.Fields("pump valve sluice barge winch rope keel mast buoy weir")
	var text strings.Builder
	for range n {
		fmt.Fprintf(&text, "When the %s is cold, the %s sticks to the %s and has to be freed by hand. ",
			nouns[random.IntN(len(nouns))], nouns[random.IntN(len(nouns))], nouns[random.IntN(len(nouns))])
	}
	return text.String()
}

func repeat(n int, each func(i int) string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(each(i + 1))
	}
	return all.String()
}

// busyPage surrounds content with enough menus for the model to be asked. Every word in them starts with "Chrome".
func busyPage(head, content string, teasers int) string {
	links := func(n int, kind string) string {
		return "<ul>" + repeat(n, func(i int) string {
			return fmt.Sprintf(`<li><a href="/%s/%d">Chrome%s%c</a></li>`, kind, i, kind, 'a'+i)
		}) + "</ul>"
	}
	return `<html lang=en><head>` + head + `</head><body><div class="top-menu">` + links(20, "menu") + `</div><main>` + content +
		`</main><div class="sidebar">` + links(teasers, "popular") + `</div><div class="site-footer">` + links(20, "legal") + `</div>`
}

var typedPages = map[string]struct {
	path, head, content string
	// has and lacks are parts of the Markdown.
	has, lacks []string
}{
	"article": {
		path: "/blog/the-weir-is-mended-at-last",
		head: `<title>The weir is mended</title><meta property=article:published_time content=2024-03-01><meta property=og:type content=article>`,
		content: `<article><h1>The weir is mended</h1><div class=entry-content><p>` + sentences(1, 5) + `<sup><a href=#n1>1</a></sup></p>
			<figure><img src=/weir.jpg alt=Weir><figcaption>Seen from the bank</figcaption></figure><h2>The cost</h2><p>` + sentences(2, 5) +
			`</p><table><tr><th>Part<th>Cost<tr><td>Gate<td class=date>$40</table><p>` + sentences(3, 5) + `</p></div>
			<footer><ol><li id=n1>From the ledger.</ol></footer></article><div id=comments><div class=comment><p>Unwanted. ` + sentences(4, 2) + `</div></div>`,
		has:   []string{"# The weir is mended", "![Weir]", "Seen from the bank", "## The cost", "| Gate | $40 |", "From the ledger."},
		lacks: []string{"Unwanted"},
	},
	"forum": {
		path: "/forum/threads/pump-stalls.12/", head: `<title>Pump stalls</title>`,
		content: `<h1>Pump stalls</h1>` + repeat(30, func(i int) string {
			return fmt.Sprintf(`<article class=message><div class=message-user><a class=username href=/members/%d>writer%d</a>
				<dl class=user-extras><dt>Joined<dd>2019</dl></div><div class=message-main><time>Jan %d, 2024</time>
				<div class=message-body>%s End%d.</div><div class=signature>Sent from my barge</div><a href=/reply/%d>Reply</a></div></article>`,
				i, i, i, sentences(uint64(i), 2), i, i)
		}),
		has:   []string{"[writer1]", "End1.", "[writer30]", "Jan 30, 2024", "End30."},
		lacks: []string{"Sent from my barge", "Joined", "Reply"},
	},
	"product": {
		path: "/products/bilge-pump",
		head: `<title>Bilge pump</title><meta property=og:type content=product>
			<script type=application/ld+json>{"@type":"Product","name":"Bilge pump","offers":{"@type":"Offer"}}</script>`,
		content: `<div class=product><h1>Bilge pump</h1><div class=price>£49.00</div><form><button>Add to cart</button></form>` +
			strings.Repeat(`<div class=product-description><p>Once. `+sentences(5, 4)+`</p></div>`, 2) + `<p>Last. ` + sentences(6, 4) + `</p></div>`,
		has:   []string{"# Bilge pump", "£49.00", "Once. " + sentences(5, 4)[:len(sentences(5, 4))-1] + "\n\nLast."},
		lacks: []string{"Add to cart", "hand.\n\nOnce."},
	},
	"listing": {
		path: "/category/boats/", head: `<title>Boats</title><meta property=article:published_time content=2024-03-01>`,
		content: `<h1>Boats</h1>` + repeat(25, func(i int) string {
			return fmt.Sprintf(`<article class=card><img src=/%d.jpg><header><h2><a href=/boat/%d>Boat number %d</a></h2></header><p>%s
				<a href=/boat/%d>More<span class=screen-reader-text> about it</span></a></p></article>`, i, i, i, sentences(uint64(i), 1), i)
		}),
		has:   []string{"[Boat number 1](https://example.org/boat/1)", "[Boat number 25](https://example.org/boat/25)"},
		lacks: []string{"about it"},
	},
	"documentation": {
		path: "/api/", head: `<title>Berths</title><meta name=generator content="mkdocs-1.6">`,
		content: `<h1>Berths</h1><p>` + sentences(7, 4) + `</p><div><button aria-expanded=false><span>GET</span><div>List the free berths</div></button></div>`,
		has:     []string{"GET", "List the free berths"},
	},
}

func parseTyped(t *testing.T, kind string, teasers int) *Document {
	t.Helper()
	c := typedPages[kind]
	in := htmlInput(busyPage(c.head, c.content, teasers))
	in.URL = "https://example.org" + c.path
	return parse(t, in, Options{})
}

func TestEachTypeOfPage(t *testing.T) {
	for kind, c := range typedPages {
		doc := parseTyped(t, kind, 5)
		if doc.PageType != kind {
			t.Errorf("a page of type %s is called %s", kind, doc.PageType)
		}
		for _, part := range c.has {
			if !strings.Contains(doc.Markdown, part) {
				t.Errorf("%s: no %q in\n%.1500s", kind, part, doc.Markdown)
			}
		}
		for _, part := range append(c.lacks, "Chrome") {
			if strings.Contains(doc.Markdown, part) {
				t.Errorf("%s: %q is in\n%.1500s", kind, part, doc.Markdown)
			}
		}
	}
}

func TestAnArticlesTextIsItsBody(t *testing.T) {
	if text := parseTyped(t, "article", 5).Text; !strings.HasPrefix(text, "When the") || strings.Contains(text, "Seen from") {
		t.Errorf("the text has the headline or the caption:\n%s", text)
	}
}

func TestAListingHasNoDate(t *testing.T) {
	if doc := parseTyped(t, "listing", 5); doc.Published != "" {
		t.Errorf("published is %s", doc.Published)
	}
}

// A monitor must not report a page because its sidebar grew.
func TestASidebarDoesNotChangeTheContent(t *testing.T) {
	for kind := range typedPages {
		want := parseTyped(t, kind, 1).Markdown
		for teasers := 2; teasers <= 25; teasers++ {
			if got := parseTyped(t, kind, teasers).Markdown; got != want {
				t.Fatalf("%s with %d teasers:\n%.1000s\nwith one:\n%.1000s", kind, teasers, got, want)
			}
		}
	}
}

func TestAShortPageIsOfNoSpecialType(t *testing.T) {
	if doc := parse(t, htmlInput(`<title>Opening hours</title><p>We open at nine.`), Options{}); doc.PageType != "other" {
		t.Errorf("the type is %s", doc.PageType)
	}
}

func TestASentenceThatAPageRepeatsIsKept(t *testing.T) {
	const condition = "This applies only to boats that are registered in the county, and not to visitors."
	sections := repeat(3, func(i int) string {
		return repeat(6, func(j int) string { return "<p>" + sentences(uint64(10*i+j), 4) + "</p>" }) + "<p>" + condition + "</p>"
	})
	c := typedPages["product"]
	in := htmlInput(busyPage(c.head, "<h1>Bilge pump</h1><div class=product-description>"+sections+"<p>"+sentences(99, 4)+"</div>", 5))
	in.URL = "https://example.org" + c.path
	if doc := parse(t, in, Options{}); doc.PageType != "product" || strings.Count(doc.Text, condition) != 3 {
		t.Errorf("a page of type %s has the sentence %d times", doc.PageType, strings.Count(doc.Text, condition))
	}
}

package markup

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"
)

func dump(b *strings.Builder, n *html.Node) {
	if n.Type == html.DoctypeNode {
		return
	}
	// The parser sorts the attributes of formatting elements.
	attrs := slices.SortedStableFunc(slices.Values(n.Attr), func(a, b html.Attribute) int { return strings.Compare(a.Key, b.Key) })
	fmt.Fprintf(b, "(%d %s:%s %q %q", n.Type, n.Namespace, n.DataAtom, n.Data, attrs)
	for c := range n.ChildNodes() {
		dump(b, c)
	}
	b.WriteString(")")
}

// agrees fails the test if the builder's tree is not the parser's. It reports whether there was one.
func agrees(t *testing.T, page []byte) bool {
	t.Helper()
	tidied, err := tidy(nil, page, true, &copyEstimate{})
	if err != nil || !utf8.Valid(page) {
		return false
	}
	built := new(Arena).build(tidied)
	if built == nil {
		return false
	}
	parsed, err := html.Parse(bytes.NewReader(tidied))
	if err != nil {
		t.Fatalf("%q: %v", tidied, err)
	}
	var got, want strings.Builder
	dump(&got, built)
	if dump(&want, parsed); got.String() != want.String() {
		t.Fatalf("%q\n got %s\nwant %s", tidied, &got, &want)
	}
	return true
}

const everydayPage = `<!DOCTYPE html><html lang=en><head><title>A &amp; B</title><meta charset=utf-8><script type=application/json>"<"</script></head>
<body><P CLASS=a class=b>One<p><a href="?a&copy=1&amp;b">two</a></span><ul><li>a<li><b>b</b></ul><pre>
x</pre><table><col><tr><th>a<td><i>b<tr><td><select><option>a<option>b</select></table><svg viewbox="0 0 1 1"><path d=x /></svg></body></html>`

func TestBuilderAgreesWithTheParser(t *testing.T) {
	if !agrees(t, []byte(everydayPage)) {
		t.Error("the builder gave up on an everyday page")
	}
	names := strings.Fields(`html head body title meta link base script style noscript noframes noembed iframe textarea xmp listing pre
		p div span a b i font nobr h1 h2 ul ol li dl dt dd address dialog search legend fieldset center summary x-y X-y
		table caption colgroup col thead tbody tfoot tr td th form button select option optgroup input hr br img image embed source
		object marquee svg path desc foreignObject math template ruby rt frameset`)
	pieces := []string{"x", " ", "\n", "\r\n", "\r", "&amp;", "&#13;", "&#10;", "&notit", "<", "<!doctype html>", "<!-- c -->"}
	endings := []string{">", ">", ">", "/>", " a=b/>", ` A="&lt=&#x41" a='"&amp'>`}
	random := rand.New(rand.NewPCG(1, 2))
	built := 0
	for range 30_000 {
		// A few names at a time meet each other in more ways.
		few := make([]string, 1+random.IntN(6))
		for i := range few {
			few[i] = names[random.IntN(len(names))]
		}
		page := []string{"", "<!doctype html>", "<body>", "<table>", "<table><td>", "<p>", "<svg>", "<select>"}[random.IntN(8)]
		for range random.IntN(16) {
			switch name := few[random.IntN(len(few))]; random.IntN(5) {
			case 0:
				page += pieces[random.IntN(len(pieces))]
			case 1, 2:
				page += "</" + name + ">"
			default:
				page += "<" + name + endings[random.IntN(len(endings))]
			}
		}
		if agrees(t, []byte(page+"z")) {
			built++
		}
	}
	if built < 5000 {
		t.Errorf("only %d trees were compared", built)
	}
}

func FuzzBuild(f *testing.F) {
	f.Add([]byte(everydayPage))
	f.Fuzz(func(t *testing.T, page []byte) { agrees(t, page) })
}

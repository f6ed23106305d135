package extract

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/config"
)

// figures are markup with numbers in it. In them, each %d is a number that a reader sees as one, and each
// %h a number that the reader does not see. %a and %b are the halves of one number, and %w and %c the
// whole units and the cents of one price.
var figures = []string{
	`%d<sup>%d</sup>`, `%d<sup>-%d</sup>`, `%d<sup>%d</sup>%d`, `%d<sub>%d</sub>`, `x<sub>%d</sub><sup>%d</sup>`,
	`%d<sup>%d<sup>%d</sup></sup>`, `<b>%d</b><sup><i>%d</i></sup>`, `<code>%d<sup>%d</sup></code>`,
	`%d<sup><a href="#note">%d</a></sup>`, `%d<a class="footnote-ref" href="#note">%d</a>`, `%d<sup>th</sup>`,
	`%d<sup>%d</sup>/<sub>%d</sub>`, `$%w<sup>%c</sup>`, `<span>$%w</span><span class="cents">%c</span>`,
	`%d<span style="vertical-align: super">%d</span>`, `%d<span class="superscript">%d</span>`, `%d<small>%d</small>`,
	`$%w<small>%c</small>`, `<del>%d</del><ins>%d</ins>`, `%d<s>%d</s>%d`, `<s>%d</s><s>%d</s>`,
	`<span style="text-decoration:line-through">%d</span>%d`, `<span class="old-price">%d</span><b>%d</b>`,
	`<span class="name">Fair %d</span><span class="date">%d May</span>`, `<span>%d</span><span>%d</span>`,
	`<a href="/p">%d</a><a href="/q">%d</a>`, `<b>%d</b><span class="count">%d</span>`, `%d<span class="badge">%d</span>`,
	`<span class="a"><span>%d</span></span><time>%d</time>`, `%d<svg></svg>%d`, `%d<img src="i.png">%d`, `%d<br>%d`,
	`%d<input type="checkbox" disabled>%d`, `<ruby>%d<rt>%d</rt></ruby>`, `<q>%d</q><q>%d</q>`,
	`<b>%a</b>%b`, `%a<i>%b</i>`, `%a<wbr>%b`, `%a<!-- -->%b`, `<span>%a</span>%b`, `%a<mark>%b</mark>`,
	`<span style="color:red">%a</span><span style="color:blue">%b</span>`, `%a<span hidden>%h</span>%b`,
	`<span style="display:none">%h</span>%d`,
	`<math><mfrac><mn>%d</mn><mn>%d</mn></mfrac></math>`, `%d<math><msup><mn>%d</mn><mn>%d</mn></msup></math>%d`,
	`<math><mn>%d</mn><mo>&#x2062;</mo><mn>%d</mn><msqrt><mn>%d</mn></msqrt></math>`,
	`<span class="katex"><math alttext="%d^{%d}"></math><span class="katex-html">%h</span></span>`,
	`<span class="MathJax">%h</span><script type="math/tex">%d_{%d}</script>`,
}

// blocks hold figures, where %f stands, or numbers of their own.
var blocks = []string{
	`<p>The gauge read %f and then %f at noon.</p>`, `<h2>Reading %f</h2>`, `<ul><li>%f</li><li>%f</li></ul>`,
	`<table><tr><th>%f</th><th>%f</th></tr><tr><td>%f</td><td><div>%d</div><div>%d</div></td></tr></table>`,
	`<blockquote>%f<div>%f</div>%f</blockquote>`, `<dl><dt>%f</dt><dd>%f</dd></dl>`, `<ol start="%d"><li>%f</li></ol>`,
	`<ol start="%h"><li value="%d">%f</li></ol>`, `<ol start="%h" style="list-style: none"><li>%f</li></ol>`,
	`<pre><span class="line">%d</span><span class="line">%d</span></pre>`, `<pre><div>%d</div><div>%d</div></pre>`,
	`<pre><span class="lineno">%h</span>%d</pre>`, // Line numbers are seen, but are no part of the text.
	`<div class="admonition"><p class="admonition-title">%d</p>%f</div>`,
	`<div class="tabbed-set"><label>%d</label><div>%f</div><label>%d</label><div>%f</div></div>`,
}

// A generator writes a page, and notes the numbers that its reader sees.
type generator struct {
	*rand.Rand
	seen []string
}

var placeholder = regexp.MustCompile(`%[a-z]`)

func (g *generator) expand(template string) string {
	var first string
	return placeholder.ReplaceAllStringFunc(template, func(kind string) string {
		number := strconv.Itoa(100 + g.IntN(9900))
		switch kind {
		case "%f":
			return g.expand(figures[g.IntN(len(figures))])
		case "%a", "%w":
			first = number
		case "%b":
			g.seen = append(g.seen, first+number)
		case "%c":
			number = number[:2]
			g.seen = append(g.seen, first+"."+number)
		case "%d":
			g.seen = append(g.seen, number)
		}
		return number
	})
}

var (
	numberPattern = regexp.MustCompile(`[0-9]+(\.[0-9]+)?|[₀-₉]+`)
	lowered       = strings.NewReplacer("₀", "0", "₁", "1", "₂", "2", "₃", "3", "₄", "4", "₅", "5", "₆", "6", "₇", "7", "₈", "8", "₉", "9")
)

func numbersIn(text string) (numbers []string) {
	for _, number := range numberPattern.FindAllString(text, -1) {
		numbers = append(numbers, lowered.Replace(number))
	}
	return numbers
}

func TestNoNumberIsOneThatAReaderWouldNotSee(t *testing.T) {
	picked, err := Compile(config.Content{Select: "main", Fields: []config.Field{{Name: "all", Selector: "main"}}})
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(400) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 13))}
		page := `<html lang="en"><main>`
		for range 1 + g.IntN(6) {
			page += g.expand(blocks[g.IntN(len(blocks))])
		}
		automatic, byRules := parse(t, htmlInput(page), Options{}), parse(t, htmlInput(page), Options{Rules: picked})
		for where, text := range map[string]string{
			"the text": automatic.Text, "the Markdown": strings.ReplaceAll(automatic.Markdown, "*", ""),
			"the selected text": byRules.Text, "a field": fmt.Sprint(byRules.Fields["all"]),
		} {
			for _, number := range numbersIn(text) {
				if !slices.Contains(g.seen, number) {
					t.Fatalf("seed %d: %s has %s, which a reader does not see:\n%s\n\n%s", seed, where, number, page, text)
				}
			}
		}
		// Leaving numbers out would also pass the check above.
		got := numbersIn(strings.ReplaceAll(byRules.Markdown, "*", ""))
		if !slices.Equal(got, g.seen) {
			t.Fatalf("seed %d: the Markdown has %v, and a reader sees %v:\n%s", seed, got, g.seen, page)
		}
	}
}

package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func labelled(t *testing.T, kind, markup, text string) *page {
	t.Helper()
	p := &page{URL: "https://example.org/", Type: kind, Text: text}
	if err := p.measure(strings.NewReader(markup)); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestLabels(t *testing.T) {
	const sentence = "the lock opens at first light"
	p := labelled(t, "article", "<p>Home<p>"+sentence+"<p>Advert<h2>Fees</h2><p>Advert<p>"+sentence, sentence+"\nFees")
	var got []float32
	for _, b := range p.blocks {
		got = append(got, float32(int(b.content+0.5)))
	}
	if want := []float32{0, 1, 0, 1, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPostsAfterTheLabelsEndTeachNothing(t *testing.T) {
	var posts []string
	for i := range 4 {
		posts = append(posts, fmt.Sprintf("this is post number %d", i))
	}
	p := labelled(t, "forum", "<p class=post>"+strings.Join(posts, "<p class=post>")+"<div>Terms</div>", strings.Join(posts[:3], "\n"))
	if last, footer := p.blocks[3], p.blocks[4]; last.weight != 0 || footer.weight == 0 {
		t.Errorf("the last post weighs %v, and the footer %v", last.weight, footer.weight)
	}
}

// The label is the exclusive or of two features, which no single split can tell.
func TestTreesLearnAnInteraction(t *testing.T) {
	pages := make([][]example, 20)
	for i := range 800 {
		a, b := byte(i%2), byte(min(i/2%4, 1))
		features := slices.Repeat([]byte{a, b}, 8)
		pages[i/40] = append(pages[i/40], example{features: features, label: float32(a ^ b), weight: 10})
	}
	forest := fitTrees(pages)
	for _, e := range pages[0] {
		var score int32
		for _, tree := range forest {
			score += tree.Leaves[tree.Leaf(e.features)]
		}
		if (score > 0) != (e.label == 1) {
			t.Fatalf("%v scores %d", e.features[:2], score)
		}
	}
}

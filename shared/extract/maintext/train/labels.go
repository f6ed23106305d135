package main

import (
	"strings"
	"unicode"
)

// gram is how many words in a row must match for them to count as the same passage.
const gram = 4

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_'
	})
}

// label finds how much of each block is in the page's labelled text. Each word of that text is matched once, so of a
// passage that the page repeats, only one copy is content.
func (p *page) label() {
	truth := wordsOf(p.Text)
	var all []string
	for _, b := range p.blocks {
		all = append(all, b.words...)
	}
	matched, used := align(all, truth)

	// A short line, such as a heading or a user's name, may have no matching neighbours.
	lines, at := map[string]float32{}, 0
	for line := range strings.Lines(p.Text) {
		words := wordsOf(line)
		if len(words) > 0 && !used[at] && !used[at+len(words)-1] {
			lines[strings.Join(words, " ")]++
		}
		at += len(words)
	}
	found := shareOf(used) > 0.4
	unmatched := map[string]float32{}
	for i := range p.blocks {
		b := &p.blocks[i]
		b.content, matched = shareOf(matched[:len(b.words)]), matched[len(b.words):]
		if b.content == 0 {
			unmatched[strings.Join(b.words, " ")]++
		}
	}
	for i := range p.blocks {
		b := &p.blocks[i]
		if line := strings.Join(b.words, " "); b.content == 0 {
			b.content = min(lines[line]/unmatched[line], 1)
		}
		// A page's score counts its words, and every page counts alike. A page whose text cannot be found teaches
		// nothing.
		if len(b.words) > 0 && found {
			b.weight = 200 * float32(min(len(b.words), 200)+2) / float32(max(len(truth), 200))
		}
	}
	if p.Type != "article" && p.Type != "service" && p.Type != "product" {
		p.ignoreUnlabelledEnd()
	}
}

// ignoreUnlabelledEnd mends labels that stop part of the way through a thread, a list or a manual. The blocks after
// the last labelled one teach nothing if their peers before it are content. Else the model would learn to stop too.
func (p *page) ignoreUnlabelledEnd() {
	last := 0
	for i, b := range p.blocks {
		if b.content > 0.5 && len(b.words) >= gram {
			last = i
		}
	}
	lead := map[uint64]int{} // how many more of the peers are content than not
	for i := range p.blocks {
		switch b := &p.blocks[i]; {
		case b.content > 0.5:
			lead[b.Peers]++
		case i < last:
			lead[b.Peers]--
		case lead[b.Peers] >= 2:
			b.weight = 0
		}
	}
}

// shareOf returns the share of the marks that are set.
func shareOf(marks []bool) float32 {
	var set float32
	for _, mark := range marks {
		if mark {
			set++
		}
	}
	return set / float32(max(len(marks), 1))
}

// align marks the words that a and b have in common passages. Longer passages are matched first.
func align(a, b []string) (inA, inB []bool) {
	inA, inB = make([]bool, len(a)), make([]bool, len(b))
	starts := map[[gram]string][]int{}
	for j := 0; j+gram <= len(b); j++ {
		starts[[gram]string(b[j:])] = append(starts[[gram]string(b[j:])], j)
	}
	for _, least := range []int{256, 64, 24, 10, gram} {
		for i := 0; i+gram <= len(a); i++ {
			from, length := 0, 0
			for _, j := range starts[[gram]string(a[i:])] {
				n := 0
				for i+n < len(a) && j+n < len(b) && a[i+n] == b[j+n] && !inA[i+n] && !inB[j+n] {
					n++
				}
				if n > length {
					from, length = j, n
				}
			}
			for n := 0; n < length && length >= least; n++ {
				inA[i+n], inB[from+n] = true, true
			}
		}
	}
	return inA, inB
}

// f1 scores the kept blocks against the labelled text, as bags of words.
func (p *page) f1(kept []bool) float64 {
	truth := wordsOf(p.Text)
	bag := map[string]int{}
	for _, word := range truth {
		bag[word]++
	}
	got, shared := 0, 0
	for _, b := range p.blocks {
		for _, word := range b.words {
			if kept[b.Box] {
				got++
				if bag[word] > 0 {
					bag[word]--
					shared++
				}
			}
		}
	}
	if got+len(truth) == 0 {
		return 1
	}
	return 2 * float64(shared) / float64(got+len(truth))
}

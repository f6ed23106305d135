package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/extract/maintext"
)

// A sample is a bag of words with a label between 0 and 1.
type sample struct {
	words         []string
	label, weight float32
	site          uint32
}

// A lexicon numbers the words that enough sites use, so that no weight is about a single site.
type lexicon struct {
	words   []string
	samples [][]int32
}

func newLexicon(samples []sample, minSites int) (l lexicon) {
	sites := map[string]map[uint32]bool{}
	for _, s := range samples {
		for _, word := range s.words {
			if sites[word] == nil {
				sites[word] = map[uint32]bool{}
			}
			if len(sites[word]) < minSites {
				sites[word][s.site] = true
			}
		}
	}
	numbers := map[string]int32{}
	for _, s := range samples {
		var numbered []int32
		for _, word := range s.words {
			if _, known := numbers[word]; !known && len(sites[word]) >= minSites {
				numbers[word], l.words = int32(len(l.words)), append(l.words, word)
			}
			if number, known := numbers[word]; known {
				numbered = append(numbered, number)
			}
		}
		l.samples = append(l.samples, numbered)
	}
	return l
}

func logistic(x float32) float32 { return 1 / (1 + float32(math.Exp(float64(-x)))) }

func toWeight(logOdds float32) int32 { return int32(math.Round(float64(logOdds) * maintext.Unit)) }

// fitWords is logistic regression, by AdaGrad. It stops early, which keeps the weights of rare words small.
func fitWords(samples []sample, minSites int, rate float32) map[string]int32 {
	l, random := newLexicon(samples, minSites), rand.New(rand.NewPCG(1, 1))
	weights, squares := make([]float32, len(l.words)), slices.Repeat([]float32{30}, len(l.words))
	for _, i := range slices.Concat(random.Perm(len(samples)), random.Perm(len(samples))) {
		var sum float32
		for _, word := range l.samples[i] {
			sum += weights[word]
		}
		gradient := (logistic(sum) - samples[i].label) * samples[i].weight
		for _, word := range l.samples[i] {
			squares[word] += gradient * gradient
			weights[word] -= rate * gradient / float32(math.Sqrt(float64(squares[word])))
		}
	}
	fitted := map[string]int32{}
	for i, word := range l.words {
		if weight := toWeight(weights[i]); max(weight, -weight) >= maintext.Unit/50 {
			fitted[word] = weight
		}
	}
	return fitted
}

// fitTypes is multinomial logistic regression over the pages' traits.
func fitTypes(pages []*page) map[string][len(maintext.Labels)]int32 {
	var samples []sample
	for _, p := range pages {
		samples = append(samples, sample{words: slices.Sorted(slices.Values(p.traits)), site: p.site})
	}
	l, random := newLexicon(samples, 4), rand.New(rand.NewPCG(1, 1))
	weights := make([][len(maintext.Labels)]float32, len(l.words))
	rates := make([]float32, len(l.words))
	for i, trait := range l.words {
		rates[i] = rateOf(trait)
	}
	for range 40 {
		for _, i := range random.Perm(len(pages)) {
			var odds [len(maintext.Labels)]float32
			var total float32
			for k := range odds {
				for _, word := range l.samples[i] {
					odds[k] += weights[word][k]
				}
				odds[k] = float32(math.Exp(float64(odds[k])))
				total += odds[k]
			}
			for k, label := range maintext.Labels {
				gradient := odds[k] / total
				if label.Name == pages[i].Type {
					gradient--
				}
				for _, word := range l.samples[i] {
					weights[word][k] -= rates[word] * gradient
				}
			}
		}
	}
	fitted := map[string][len(maintext.Labels)]int32{}
	for i, word := range l.words {
		var rounded [len(maintext.Labels)]int32
		for k, weight := range weights[i] {
			rounded[k] = toWeight(weight)
		}
		if slices.Max(rounded[:])-slices.Min(rounded[:]) >= maintext.Unit/50 {
			fitted[word] = rounded
		}
	}
	return fitted
}

// rateOf returns how fast the weight of a trait is learnt. The more traits of its kind a page has, the less each says.
func rateOf(trait string) float32 {
	switch {
	case strings.HasPrefix(trait, "class:"):
		return 0.001
	case strings.Contains(trait, ">="):
		return 0.005
	case strings.HasPrefix(trait, "url:"):
		return 0.15
	}
	return 0.03
}

// fitLinear returns a model without trees.
func fitLinear(pages []*page) *maintext.Model {
	var names, words []sample
	for _, p := range pages {
		for _, b := range p.blocks {
			if b.weight == 0 {
				continue
			}
			var first []string
			for word := range maintext.FirstWords(b.Text) {
				first = append(first, string(word))
			}
			names = append(names, sample{b.Names, b.content, b.weight, p.site})
			words = append(words, sample{first, b.content, b.weight, p.site})
		}
	}
	return &maintext.Model{
		Traits: fitTypes(pages), Names: fitWords(names, 8, 0.03),
		Words: fitWords(words, 20, 0.1),
	}
}

package main

import (
	"math/rand/v2"

	"github.com/weftcrawl/weft/shared/extract/maintext"
)

const (
	trees        = 120
	learningRate = 0.08
	ridge        = 100 // shrinks the leaves that have few examples
	minHessian   = 30  // the least in a leaf
)

// An example is a block's features, with its label and the gradient of its loss.
type example struct {
	features             []byte
	label, weight, score float32
	sums
}

// sums holds the first and second derivatives of the loss.
type sums struct{ gradient, hessian float32 }

func (s sums) plus(t sums) sums  { return sums{s.gradient + t.gradient, s.hessian + t.hessian} }
func (s sums) minus(t sums) sums { return sums{s.gradient - t.gradient, s.hessian - t.hessian} }

// step is the change of score that lowers the loss most, and gain says by how much.
func (s sums) step() float32 { return -s.gradient / (s.hessian + ridge) }
func (s sums) gain() float32 { return -s.gradient * s.step() }

// fitTrees is gradient boosting. Each tree sees half of the pages and a quarter of the features.
func fitTrees(pages [][]example) (forest []maintext.Tree) {
	random := rand.New(rand.NewPCG(1, 1))
	width := len(pages[0][0].features)
	for range trees {
		var seen []*example
		for _, p := range pages {
			if random.IntN(2) == 0 {
				continue
			}
			for i := range p {
				e := &p[i]
				probability := logistic(e.score)
				e.sums = sums{(probability - e.label) * e.weight, probability * (1 - probability) * e.weight}
				// Most blocks are soon easy. One in eight of those stands for them all.
				if max(e.gradient, -e.gradient) < 0.1 {
					if random.IntN(8) > 0 {
						continue
					}
					e.gradient, e.hessian = 8*e.gradient, 8*e.hessian
				}
				seen = append(seen, e)
			}
		}
		const inner = 1<<maintext.Depth - 1
		tree := maintext.Tree{Features: make([]byte, inner), Thresholds: make([]byte, inner), Leaves: make([]int32, inner+1)}
		grow(&tree, 0, seen, random.Perm(width)[:width/4])
		forest = append(forest, tree)
		for _, p := range pages {
			for i := range p {
				p[i].score += float32(tree.Leaves[tree.Leaf(p[i].features)]) / maintext.Unit
			}
		}
	}
	return forest
}

// grow fills in a node of a tree, and those below it.
func grow(tree *maintext.Tree, node int, examples []*example, features []int) {
	var total sums
	for _, e := range examples {
		total = total.plus(e.sums)
	}
	if node >= len(tree.Features) {
		tree.Leaves[node-len(tree.Features)] = toWeight(learningRate * total.step())
		return
	}
	histograms := make([][maintext.Levels]sums, len(features))
	for _, e := range examples {
		for i, feature := range features {
			bin := &histograms[i][e.features[feature]%maintext.Levels]
			*bin = bin.plus(e.sums)
		}
	}
	// With no useful split, the highest threshold sends everything to the first child.
	best, feature, threshold := total.gain(), 0, maintext.Levels-1
	for i := range histograms {
		var low sums
		for level, bin := range histograms[i] {
			low = low.plus(bin)
			high := total.minus(low)
			if gain := low.gain() + high.gain(); gain > best && min(low.hessian, high.hessian) > minHessian {
				best, feature, threshold = gain, features[i], level
			}
		}
	}
	tree.Features[node], tree.Thresholds[node] = byte(feature), byte(threshold)
	lows := 0
	for i, e := range examples {
		if int(e.features[feature]) <= threshold {
			examples[i], examples[lows] = examples[lows], e
			lows++
		}
	}
	grow(tree, 2*node+1, examples[:lows], features)
	grow(tree, 2*node+2, examples[lows:], features)
}

package maintext

import (
	_ "embed"
	"encoding/json"
	"sync"
)

// A Model holds what was learnt from labelled pages. Its weights are log-odds in units of 1/Unit. They are whole
// numbers, so that every processor gives a page the same text.
type Model struct {
	// Traits weighs each trait of a page for each of Labels.
	Traits map[string][len(Labels)]int32 `json:"traits"`
	// Names weighs the words of classes and ids, and Words those of the text, as signs of main content.
	Names map[string]int32 `json:"names"`
	Words map[string]int32 `json:"words"`
	// Trees are gradient-boosted: their leaves add up to a block's score.
	Trees []Tree `json:"trees"`
}

// Unit is the weight that stands for log-odds of 1.
const Unit = 256

// Depth is the depth of every Tree.
const Depth = 6

// A Tree is a complete decision tree. The children of node i are 2i+1 and, for a feature above the threshold, 2i+2.
type Tree struct {
	Features   []byte  `json:"features"`
	Thresholds []byte  `json:"thresholds"`
	Leaves     []int32 `json:"leaves"`
}

// Leaf returns the number of the leaf that a row of features leads to.
func (t *Tree) Leaf(row []byte) int {
	i := 0
	for range Depth {
		// The shift gives 1 above the threshold, with no branch to mispredict.
		i = 2*i + 1 + int((uint32(t.Thresholds[i])-uint32(row[t.Features[i]]))>>31)
	}
	return i - len(t.Features)
}

// sure is the score at which no more trees are asked.
const sure = 4 * Unit

// probability returns how likely it is, in units of 1/Unit, that a block with these features is main content.
func (m *Model) probability(row []byte) int32 {
	var score int32
	// Most blocks are plainly one thing or the other after a few trees.
	for i := 0; i < len(m.Trees) && max(score, -score) < sure; i++ {
		score += m.Trees[i].Leaves[m.Trees[i].Leaf(row)]
	}
	// This is the logistic function, with the start of a series for the odds.
	x := int64(max(score, -score))
	odds := Unit + x + x*x/(2*Unit) + x*x*x/(5*Unit*Unit)
	if score < 0 {
		return int32(Unit * Unit / (Unit + odds))
	}
	return int32(Unit * odds / (Unit + odds))
}

//go:embed model.json
var modelJSON []byte

// shipped returns the model that the command in the folder train made.
var shipped = sync.OnceValue(func() (m *Model) {
	if err := json.Unmarshal(modelJSON, &m); err != nil {
		panic(err)
	}
	return m
})

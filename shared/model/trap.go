package model

import (
	"maps"
	"slices"
)

// RuleTrap refuses a URL whose pattern has stopped giving anything new.
const RuleTrap = "trap"

// Doubt is set on a link that may lead into a trap. Only such a link can be refused by RuleTrap.
type Doubt struct {
	// Pattern and From are set if the page that has the link gave nothing new. Pattern is the link's. From is that
	// page's, or the same as Pattern if both are one kind of page.
	Pattern string `json:"pattern,omitzero"`
	From    string `json:"from,omitzero"`
	// Token is set if the URL has a part that may be a session or a time.
	Token bool `json:"token,omitzero"`
	// Last puts the URL behind its host's others.
	Last bool `json:"last,omitzero"`
}

// Trapped reports whether a trap was the last thing to keep the URL from being fetched.
func (s *Seen) Trapped() bool { return !s.Waiting && s.Setback.Rule == RuleTrap }

// Marks are the hashes by which a page is compared with the others of its host.
type Marks struct {
	Lines []LineMark
	// Long is set if the page has more text than a notice does.
	Long bool
	// Unchanged is set if an earlier run got the same content from the URL.
	Unchanged bool
}

// LineMark has the hash of a line as it is, and of the line without dates and without what repeats the page's URL.
type LineMark struct{ Exact, Bare uint32 }

// maxTraps keeps a shard small, since every visit writes one.
const maxTraps = 12

// OtherTraps stands in Counts.Traps for the patterns that did not fit.
const OtherTraps = "other patterns"

// CountTrap adds n refusals under a pattern.
func (c *Counts) CountTrap(pattern string, n int) {
	if c.Traps[pattern] == 0 && len(c.Traps) >= maxTraps {
		pattern = OtherTraps
	}
	Tally(&c.Traps, pattern, n)
}

func (c *Counts) addTraps(traps map[string]int) {
	for _, pattern := range slices.Sorted(maps.Keys(traps)) {
		c.CountTrap(pattern, traps[pattern])
	}
}

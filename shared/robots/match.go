package robots

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weftcrawl/weft/shared/urls"
)

// rule is one Allow or Disallow line.
type rule struct {
	text  string
	allow bool
	// length is that of the normalised pattern: the longest match decides.
	length int
	// head is the pattern up to its first "*", and parts are the pieces after each "*".
	head     string
	parts    []string
	anchored bool
}

func newRule(key, pattern string) rule {
	r := rule{text: key + ": " + escapeUnprintable(pattern), allow: key == keyAllow}
	pattern, r.anchored = strings.CutSuffix(pattern, "$")
	if r.anchored {
		r.length++
	}
	pieces := strings.Split(pattern, "*")
	r.head = normalise(pieces[0])
	r.length += len(r.head)
	for i, piece := range pieces[1:] {
		piece = normalise(piece)
		r.length += len("*") + len(piece)
		if piece != "" || i == len(pieces)-2 {
			r.parts = append(r.parts, piece)
		}
	}
	return r
}

// matches reports whether the path after the head matches. Taking each part at its first occurrence
// leaves the most room for the later ones, so no backtracking is needed.
func (r *rule) matches(rest string) bool {
	for i, part := range r.parts {
		if r.anchored && i == len(r.parts)-1 {
			return strings.HasSuffix(rest, part)
		}
		at := strings.Index(rest, part)
		if at < 0 {
			return false
		}
		rest = rest[at+len(part):]
	}
	return !r.anchored || rest == ""
}

// compare puts first the rule that wins if both match: the longer, and then Allow.
func compare(a, b *rule) int {
	if a.length != b.length || a.allow == b.allow {
		return cmp.Compare(b.length, a.length)
	}
	if a.allow {
		return -1
	}
	return 1
}

// index finds rules by their heads, so that a URL is tested only against those that could match it.
type index struct {
	byHead  map[string][]*rule // each in the order of compare
	lengths []int              // of the heads, ascending
}

func newIndex(rules []rule) index {
	x := index{byHead: make(map[string][]*rule, len(rules))}
	for i := range rules {
		r := &rules[i]
		x.byHead[r.head] = append(x.byHead[r.head], r)
	}
	for head, same := range x.byHead {
		slices.SortStableFunc(same, compare)
		x.lengths = append(x.lengths, len(head))
	}
	slices.Sort(x.lengths)
	x.lengths = slices.Clone(slices.Compact(x.lengths))
	return x
}

// best returns the rule that decides a normalised path, or nil.
func (x index) best(path string) *rule {
	var best *rule
	for _, n := range x.lengths {
		if n > len(path) {
			break
		}
		for _, r := range x.byHead[path[:n]] {
			if best != nil && compare(r, best) >= 0 {
				break
			}
			if r.matches(path[n:]) {
				best = r
			}
		}
	}
	return best
}

// normalise gives a path, or a piece of a pattern, one spelling. An escaped delimiter differs from
// the delimiter itself and stays escaped. "*" and "$" can only be meant literally in a pattern by
// escaping them, so they are decoded, like every other printable character.
func normalise(s string) string {
	if !strings.Contains(s, "%") {
		return escapeUnprintable(s)
	}
	const delimiters = ":/?#[]@!&()+,;=%"
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c, escaped := s[i], false
		if c == '%' && i+2 < len(s) {
			if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, escaped, i = byte(n), true, i+2
			}
		}
		if !isGraphic(c) || escaped && strings.IndexByte(delimiters, c) >= 0 {
			out = fmt.Appendf(out, "%%%02X", c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

// escapeUnprintable percent-encodes spaces, control characters and the bytes outside ASCII.
func escapeUnprintable(s string) string {
	if !strings.ContainsFunc(s, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return s
	}
	return urls.Escape(s, func(c byte) bool { return !isGraphic(c) })
}

func isGraphic(c byte) bool { return ' ' < c && c <= '~' }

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

// appendRule adds a line's rule, and its twin with an encoded query if that differs. Both have the twin's length, so
// that the spelling does not decide between two lines.
func appendRule(rules []rule, key, pattern string) []rule {
	written := newRule(key, pattern)
	encoded := encodeFrom(pattern, queryStart(pattern))
	if encoded == pattern {
		return append(rules, written)
	}
	twin := newRule(key, encoded)
	twin.text, written.length = written.text, twin.length
	return append(rules, written, twin)
}

// queryStart returns the index of a pattern's "?", or else of an "=" after a wildcard, as in "/*next=/a", or -1.
func queryStart(pattern string) int {
	if at := strings.IndexByte(pattern, '?'); at >= 0 {
		return at
	}
	if star, at := strings.IndexByte(pattern, '*'), strings.IndexByte(pattern, '='); star >= 0 && at > star {
		return at
	}
	return -1
}

// encodeFrom percent-encodes the reserved characters that are mere data in a query, as in Figure 4 of RFC 9309.
// The query begins after s[start], and there is none if start is negative.
func encodeFrom(s string, start int) string {
	const data = ":/?[]@!(),"
	if start < 0 || !strings.ContainsAny(s[start+1:], data) {
		return s
	}
	return s[:start+1] + urls.Escape(s[start+1:], func(c byte) bool { return strings.IndexByte(data, c) >= 0 })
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

// decide returns the rule that decides a normalised path, with its query as written or encoded, or nil.
func (x index) decide(path string) *rule {
	best := x.best(path, nil)
	if encoded := encodeFrom(path, strings.IndexByte(path, '?')); encoded != path {
		return x.best(encoded, best)
	}
	return best
}

// best returns the winner among the rules that match one spelling of a path and the best so far, which may be nil.
func (x index) best(path string, best *rule) *rule {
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

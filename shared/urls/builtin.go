package urls

import (
	"strings"
	"time"
)

// MaxLength is the length in bytes of the longest URL that Builtin lets through.
const MaxLength = 2048

// candidate is a URL in its parts, with what the rules need to judge it.
type candidate struct {
	url, host, path string
	query           string // without the question mark
	types           []string
	now             time.Time
}

// builtins are tried in order. A check returns the reason for its refusal, or "". A false refusal loses a page,
// while a missed one costs a request, so each rule refuses only clear cases. The first three rules bound the
// work of the later ones.
var builtins = []struct {
	name  string
	check func(candidate) string
}{
	{"url_length", tooLong},
	{"path_depth", tooDeep},
	{"many_parameters", manyParameters},
	{"repeating_segments", repeatingSegments},
	{"repeating_parameters", repeatingParameters},
	{"growing_url", growingURL},
	{"session_id", sessionID},
	{"calendar", distantDate},
	{"ad_or_tracker", adOrTracker},
	{"share_button", shareButton},
	{"extension", unwantedExtension},
}

// Builtin returns the first of the built-in filters that refuses u, for a crawl that wants the given types.
func Builtin(u string, types []string, now time.Time) Refusal {
	path, query, _ := strings.Cut(PathQuery(u), "?")
	c := candidate{url: u, host: withoutWWW(Host(u)), path: path, query: query, types: types, now: now}
	for _, rule := range builtins {
		if detail := rule.check(c); detail != "" {
			return Refusal{rule.name, detail}
		}
	}
	return Refusal{}
}

// params yields the names and values of the query, still escaped.
func (c candidate) params(yield func(name, value string) bool) {
	for pair := range strings.SplitSeq(c.query, "&") {
		if name, value, _ := strings.Cut(pair, "="); pair != "" && !yield(name, value) {
			return
		}
	}
}

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

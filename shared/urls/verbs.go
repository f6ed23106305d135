package urls

import (
	"slices"
	"strings"
)

// verbs are the words by which hand-written programs name a link that changes something, without dashes or underscores.
var verbs = []string{
	"logout", "logoff", "signout", "signoff", "delete", "destroy", "remove", "unsubscribe", "optout", "addtocart",
}

// MayAct refuses a URL in which a segment, or a parameter's name or value, is a word such as logout or delete. Real
// pages have such names too, so unlike Action it is only for requests that the crawl can do without.
func MayAct(u string) Refusal {
	separates := func(c rune) bool { return strings.ContainsRune("/?&;=.", c) }
	for part := range strings.FieldsFuncSeq(strings.ToLower(PathQuery(u)), separates) {
		if slices.Contains(verbs, strings.ReplaceAll(strings.ReplaceAll(part, "-", ""), "_", "")) {
			return Refusal{"action", "a link that may act, as it says " + part}
		}
	}
	return Refusal{}
}

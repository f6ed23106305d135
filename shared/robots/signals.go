package robots

import (
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/urls"
)

// A site names its own uses, so their number and length are bounded.
const (
	maxUses    = 16
	maxUseName = 32
)

// A use is one thing that content may be used for, such as ai-train, with the rules for it.
// In these rules allow means that the use is refused, so that a refusal wins a tie.
type use struct {
	name  string
	index index
}

// OptOuts returns, sorted, the uses that the Content-Signal and Content-Usage
// lines refuse for a canonical URL, such as "ai-train=no".
func (r *Rules) OptOuts(url string) []string {
	return refused(r.uses, urls.PathQuery(url))
}

// Refusals returns, as OptOuts does, what the values of Content-Signal and Content-Usage headers refuse.
func Refusals(values []string) []string {
	return refused(readUses(values), "/")
}

func refused(uses []use, target string) (refusals []string) {
	for _, u := range uses {
		if best := u.index.best(normalise(target)); best != nil && best.allow {
			refusals = append(refusals, u.name+"=no")
		}
	}
	slices.Sort(refusals)
	return refusals
}

// readUses reads values such as "ai-train=no, search=yes", each of which may start with a path pattern.
func readUses(values []string) (uses []use) {
	byName := map[string][]rule{}
	for _, value := range values {
		pattern := "/"
		if end := strings.IndexAny(value, blanks); end > 0 && (value[0] == '/' || value[0] == '*') {
			pattern, value = value[:end], value[end:]
		}
		r := newRule(keySignal, pattern)
		for pair := range strings.FieldsFuncSeq(strings.ToLower(value), func(c rune) bool { return c == ',' || c == ';' }) {
			name, choice, _ := strings.Cut(pair, "=")
			name, choice = useName(name), strings.Trim(choice, blanks+`"`)
			r.allow = choice == "no" || choice == "n"
			valid := name != "" && (r.allow || choice == "yes" || choice == "y")
			if valid && (byName[name] != nil || len(byName) < maxUses) {
				byName[name] = append(byName[name], r)
			}
		}
	}
	for name, rules := range byName {
		uses = append(uses, use{name, newIndex(rules)})
	}
	return uses
}

// useName returns a name that is safe to print, as Content-Signal spells it, or "".
func useName(name string) string {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789-"
	name = strings.Trim(name, blanks)
	switch {
	case name == "train-ai":
		return "ai-train"
	case len(name) > maxUseName || strings.Trim(name, allowed) != "" || strings.HasPrefix(name, "-"):
		return ""
	}
	return name
}

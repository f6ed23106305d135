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

// uses holds the rules for each thing that content may be used for, such as ai-train.
// In these rules allow means that the use is refused, so that a refusal wins a tie.
type uses map[string]index

// OptOuts returns, sorted, the uses that the Content-Signal and Content-Usage
// lines refuse for a canonical URL, such as "ai-train=no".
func (r *Rules) OptOuts(url string) []string {
	return r.uses.refused(urls.PathQuery(url))
}

// Refusals returns, as OptOuts does, what the values of Content-Signal and Content-Usage headers refuse.
func Refusals(values []string) []string {
	return readUses(values).refused("/")
}

func (u uses) refused(target string) (refusals []string) {
	for name, rules := range u {
		if best := rules.decide(normalise(target)); best != nil && best.allow {
			refusals = append(refusals, name+"=no")
		}
	}
	slices.Sort(refusals)
	return refusals
}

// readUses reads values such as "ai-train=no, search=yes", each of which may start with a path pattern.
func readUses(values []string) uses {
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
	indexed := uses{}
	for name, rules := range byName {
		indexed[name] = newIndex(rules)
	}
	return indexed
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

package extract

import (
	"net/http"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/robots"
)

// wishes is what a publisher asks of crawlers, in headers and meta tags.
type wishes struct {
	nofollow bool
	optOuts  []string
}

// headerWishes reads the headers that apply to agent.
func headerWishes(h http.Header, agent string) (w wishes) {
	for _, value := range h.Values("X-Robots-Tag") {
		// "agent:" limits the directives after it to one crawler.
		applies := true
		for d := range strings.SplitSeq(strings.ToLower(value), ",") {
			name, rest, found := strings.Cut(d, ":")
			name = strings.TrimSpace(name)
			if found && name != "unavailable_after" && !strings.HasPrefix(name, "max-") && !strings.Contains(name, " ") {
				applies, d = name == "*" || name == "robots" || strings.EqualFold(name, agent), rest
			}
			if applies {
				w.directives(d)
			}
		}
	}
	w.reservation(h.Get("Tdm-Reservation"))
	for _, refusal := range robots.Refusals(slices.Concat(h.Values("Content-Signal"), h.Values("Content-Usage"))) {
		w.optOut(refusal)
	}
	return w
}

// directives reads a list of robots directives.
func (w *wishes) directives(list string) {
	for d := range strings.SplitSeq(list, ",") {
		// "none" is also a value, as in "max-image-preview: none".
		if hasWord(d, "none") && !strings.Contains(d, ":") {
			d += " noindex nofollow"
		}
		w.nofollow = w.nofollow || hasWord(d, "nofollow")
		for _, name := range []string{"noindex", "noai", "noimageai", "noarchive"} {
			if hasWord(d, name) {
				w.optOut(name)
			}
		}
	}
}

// reservation reads the value of TDMRep's header or meta tag.
func (w *wishes) reservation(value string) {
	if strings.TrimSpace(value) == "1" {
		w.optOut("tdm-reservation")
	}
}

func (w *wishes) optOut(name string) {
	if i, found := slices.BinarySearch(w.optOuts, name); !found {
		w.optOuts = slices.Insert(w.optOuts, i, name)
	}
}

package extract

import (
	"net/http"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/robots"
)

// directives holds the robots directives and opt-outs of a page's headers and meta tags.
type directives struct {
	nofollow bool
	optOuts  []string
}

// headerDirectives reads the headers that apply to agent.
func headerDirectives(h http.Header, agent string) (d directives) {
	for _, value := range h.Values("X-Robots-Tag") {
		// "agent:" limits the directives after it to one crawler.
		applies := true
		for item := range strings.SplitSeq(strings.ToLower(value), ",") {
			name, rest, found := strings.Cut(item, ":")
			name = strings.TrimSpace(name)
			if found && name != "unavailable_after" && !strings.HasPrefix(name, "max-") && !strings.Contains(name, " ") {
				applies, item = name == "*" || name == "robots" || strings.EqualFold(name, agent), rest
			}
			if applies {
				d.addList(item)
			}
		}
	}
	d.addReservation(h.Get("Tdm-Reservation"))
	for _, refusal := range robots.Refusals(slices.Concat(h.Values("Content-Signal"), h.Values("Content-Usage"))) {
		d.addOptOut(refusal)
	}
	return d
}

// addList reads a list of robots directives.
func (d *directives) addList(list string) {
	for item := range strings.SplitSeq(list, ",") {
		// "none" is also a value, as in "max-image-preview: none".
		if hasWord(item, "none") && !strings.Contains(item, ":") {
			item += " noindex nofollow"
		}
		d.nofollow = d.nofollow || hasWord(item, "nofollow")
		for _, name := range []string{"noindex", "noai", "noimageai", "noarchive"} {
			if hasWord(item, name) {
				d.addOptOut(name)
			}
		}
	}
}

// addReservation reads the value of TDMRep's header or meta tag.
func (d *directives) addReservation(value string) {
	if strings.TrimSpace(value) == "1" {
		d.addOptOut("tdm-reservation")
	}
}

func (d *directives) addOptOut(name string) {
	if i, found := slices.BinarySearch(d.optOuts, name); !found {
		d.optOuts = slices.Insert(d.optOuts, i, name)
	}
}

// HeaderOptOuts returns, sorted, the opt-outs that a response's headers give for agent, and whether any of the headers
// could have given one.
func HeaderOptOuts(h http.Header, agent string) (optOuts []string, stated bool) {
	names := []string{"X-Robots-Tag", "Tdm-Reservation", "Content-Signal", "Content-Usage"}
	if !slices.ContainsFunc(names, func(name string) bool { return h[name] != nil }) {
		return nil, false
	}
	return headerDirectives(h, agent).optOuts, true
}

package fetch

import (
	"net/http"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/model"
)

// validatorsOf returns what a response's headers give to the next request for its URL.
func (p *plan) validatorsOf(h http.Header) model.Validators {
	whole := func(name string) string {
		if value := h.Get(name); value == model.ShortText(value) {
			return value
		}
		return ""
	}
	optOuts, _ := p.optOuts(h)
	return model.Validators{ETag: whole("ETag"), LastModified: whole("Last-Modified"), OptOuts: strings.Join(optOuts, " ")}
}

func (p *plan) optOuts(h http.Header) (optOuts []string, stated bool) {
	agent, _, _ := strings.Cut(p.UserAgent, "/")
	return extract.HeaderOptOuts(h, agent)
}

// freshen takes the headers of a 304, which replace the stored ones of the same names (RFC 9111, section 4.3.4). If
// they lift an opt-out, only the body can tell whether a meta tag still has it, so the page is asked for in full.
func (p *plan) freshen(r *reply) {
	optOuts, stated := p.optOuts(r.response.Header)
	r.page.Validators, r.page.Result.OptOuts = p.validatorsOf(r.response.Header), optOuts
	r.stale = stated && slices.ContainsFunc(strings.Fields(r.entry.OptOuts), func(before string) bool {
		return !slices.Contains(optOuts, before)
	})
}

package admit

import (
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

// Probe returns the link by which check_links asks for a refused one, or false if it does not. The probe must still be
// judged, since the rule that refused the link may hide another, such as that of an action.
func Probe(refused model.RefusedLink) (model.Link, bool) {
	link := model.Link{URL: refused.URL, Via: refused.Via, Depth: refused.Depth, Hops: refused.Hops, Probe: true}
	if refused.Listed || refused.Listing || refused.Asset {
		return link, false
	}
	switch refused.Rule {
	case Scope, model.RuleInclude, MaxDepth, extension:
		return link, true
	case model.RuleNofollow:
		// Towards another host, nofollow only withholds an endorsement. Within a site it guards actions and traps.
		return link, urls.Host(link.URL) != urls.Host(link.Via)
	}
	return link, false
}

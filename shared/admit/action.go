package admit

import (
	"cmp"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

// action refuses a link that is an action and not a page. It spares what a page needs, where a page has moved, and what
// next_page chose. It also spares the pages that the source holds, which would stay in its export unchecked.
// A probe that is refused loses no page, so there a doubt is enough.
func (r *Rules) action(link model.Link) urls.Refusal {
	if link.Probe {
		return cmp.Or(r.patterns.Action(link.URL), urls.MayAct(link.URL))
	}
	if link.Asset || link.Hops > 0 || link.Part > 0 || link.Stored {
		return urls.Refusal{}
	}
	return r.patterns.Action(link.URL)
}

package stage

import (
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

// ended notes the end of a request to the visit's host.
func (v *visit) ended(r reply) {
	if r.end.After(v.politeness.Last) {
		v.politeness.Last = r.end
	}
	v.counts.Requests += r.extra
	v.counts.Latency += r.latency
	switch {
	case r.fault != nil && r.fault.Kind >= frontier.RateLimit:
		v.counts.Limited++
	case r.fault != nil || r.response == nil:
	case r.page.Result.Outcome == model.Blocked:
		if v.politeness.Blocked(r.page.Result.Reason, v.delay) {
			v.closed = model.HostDown
		}
	case v.plan.PerHost > 1:
		v.politeness.Answered(0) // the site's owner has asked for all that it can give, however slow
	default:
		v.politeness.Answered(r.latency)
	}
	v.politeness.Delay, v.politeness.Imposed = v.politeness.Gap(v.delay), v.imposed
}

// settle takes in the reply to a request for a page.
func (v *visit) settle(r reply) {
	e, page := r.entry, r.page
	if f := r.fault; f != nil && v.politeness.Failed(*f, e.Tries, r.end, v.jitter()) {
		v.closed = model.HostDown
	}
	v.ended(r)
	switch {
	case r.cancelled:
		v.agenda.putBack(e, r.end)
		return
	case r.alive:
		e.Dead = false
		v.agenda.putBack(e, r.end)
		return
	case r.bounce && !e.Bounced:
		e.Bounced = true
		v.agenda.putBack(e, r.end)
		return
	case r.fault != nil:
		if e.Tries++; e.Tries < frontier.MaxTries {
			v.agenda.putBack(e, r.end.Add(r.fault.Backoff(e.Tries, v.jitter())))
			page.Result.Outcome = model.Pending
		}
	}
	if a := &page.Result; a.Outcome != model.Pending && !a.Unasked && !e.Listing && !e.Asset && a.Outcome != model.Redirect {
		o := v.origins[urls.Origin(e.URL)]
		// Sitemaps wait for a real page, because a seed's own answer decides the scope of their entries.
		if v.plan.Sitemaps && !o.announced {
			page.Sitemaps, o.announced = o.rules.Sitemaps(), true
		}
		if a.Outcome == model.OK {
			a.OptOuts = o.rules.OptOuts(e.URL)
		}
	}
	if v.bytes += r.size; r.body != nil && v.bytes <= v.keptBodies() {
		v.bodies[page.Result.Digest] = r.body
	}
	v.record(e, page, r.listing)
}

// keptBodies is how many bytes of bodies a visit keeps for the handover. Many visits run at once, so it is few.
func (v *visit) keptBodies() int { return v.tuning.Handoff / 64 }

// record adds a page to the visit's segment, in place of an earlier try at the same URL.
func (v *visit) record(e frontier.Entry, page model.Page, listing bool) {
	switch a := page.Result; {
	case a.Outcome == model.Pending || a.Unasked || e.Asset || e.Again:
	case listing && v.counts.Listings < v.freeListings:
		v.counts.Listings++
	default:
		v.counts.Pages++
	}
	if i, ok := v.waiting[e.URL]; ok {
		v.pages[i] = page
		return
	}
	if page.Result.Outcome == model.Pending {
		v.waiting[e.URL] = len(v.pages)
	}
	v.pages = append(v.pages, page)
}

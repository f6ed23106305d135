package linkextract

import (
	"context"
	"slices"

	"github.com/weftcrawl/weft/shared/admit"
	"github.com/weftcrawl/weft/shared/model"
)

// takeProbes moves the probes out of the findings. They come from redirects, or from earlier runs.
func (f *findings) takeProbes() *findings {
	var probes findings
	f.links = slices.DeleteFunc(f.links, func(link model.Link) bool {
		if link.Probe {
			probes.add(link)
		}
		return link.Probe
	})
	return &probes
}

// checkLinks claims the given probes, and one for each refused link that check_links asks for. It follows the step's
// other claims, so that a URL which one link has brought into the crawl is not probed for another.
func checkLinks(ctx context.Context, j *job, probes *findings, refused []model.RefusedLink) error {
	if !j.plan.CheckLinks || j.plan.Run.Kind == model.Reparse {
		return nil
	}
	for _, link := range refused {
		if probe, wanted := admit.Probe(link); wanted {
			probes.add(probe)
		}
	}
	if err := j.dropTracking(ctx, probes); err != nil {
		return err
	}
	return (*claimer)(j).claimAdmitted(ctx, j.plan.unhandled(probes.links))
}

package stage

import (
	"context"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/admit"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// linkExtract takes in the segment's next links, and closes it after the last.
func (j *job) linkExtract(ctx context.Context) error {
	switch j.segment.Kind {
	case model.Seeds:
		return j.takeSeeds(ctx)
	case model.Leftovers:
		return j.takeLeftovers(ctx)
	case model.Refusals:
		return j.takeRefusals(ctx)
	case model.Stored:
		return j.takeStored(ctx)
	case model.Due:
		return j.takeDue(ctx)
	case model.Withdrawals:
		return j.withdrawRefused(ctx)
	case model.Losses:
		return j.judgeLosses(ctx)
	case model.Counting:
		return j.countURLs(ctx)
	case model.Closing:
		return j.closeStats(ctx)
	default:
		return j.takePages(ctx)
	}
}

func (j *job) takeRefusals(ctx context.Context) error {
	links, after, err := j.store.Refused(ctx, j.segment.Run.Source, j.segment.Cursor.After)
	if err != nil {
		return err
	}
	var found findings
	for _, link := range links {
		if !RefusedByPage(link.Rule) {
			found.add(link.Link)
		}
	}
	var next *model.Cursor
	if after != "" {
		next = &model.Cursor{After: after}
	}
	return j.takeIn(ctx, &found, nil, next)
}

// RefusedByPage reports whether a rule judges the linking page, so that no setting lifts it.
func RefusedByPage(rule string) bool { return rule == RuleNofollow || rule == "spam" }

// takeIn is a step of linkextract: it widens the scope, judges the links, claims the unseen ones,
// stores the refused ones and finishes the step. Only then does it let go of the step's staged objects.
func (j *job) takeIn(ctx context.Context, found *findings, scope []string, next *model.Cursor, staged ...store.Staged) error {
	if err := j.plan.rules.Extend(ctx, scope); err != nil {
		return err
	}
	if err := j.admit(ctx, found); err != nil {
		return err
	}

	kind := j.segment.Kind
	if kind == model.Pages || kind == model.Seeds {
		if err := j.storeRefused(ctx, found.refused); err != nil {
			return err
		}
	} else {
		found.counts = model.Counts{} // the run that first met these links counted them
	}
	if err := j.sendPages(ctx, found.unparsed, found.counts, next, func() {}); err != nil {
		return err
	}
	if len(staged) > 0 {
		if err := j.store.Unstage(ctx, j.segment, staged...); err != nil {
			j.log.Warn("staged objects were not deleted", "segment", j.segment.ID, "error", err)
		}
	}
	return nil
}

// admit judges the links that were found, claims those that pass, and adds the others to the refused ones.
func (j *job) admit(ctx context.Context, found *findings) error {
	links := slices.DeleteFunc(found.links, func(l model.Link) bool { return l.Plain() && j.plan.met.has(linkKey(l)) })
	refusals, err := j.plan.rules.Judge(ctx, links, j.now())
	if err != nil {
		return err
	}
	// A link that is too deep leaves nothing out if a shorter path has led to its URL.
	var admitted []model.Link
	var tooDeep []model.RefusedLink
	for i, link := range links {
		switch refused := (model.RefusedLink{Link: link, Rule: refusals[i].Rule, Detail: refusals[i].Detail}); refused.Rule {
		case "":
			if n := found.times(link); n > 1 {
				link.Links = max(link.Links, n)
			}
			admitted = append(admitted, link)
		case admit.MaxDepth:
			tooDeep = append(tooDeep, refused)
		default:
			found.refuse(refused, found.times(link))
		}
	}
	if err := j.refuseUnseen(ctx, found, tooDeep); err != nil {
		return err
	}
	return j.claim(ctx, admitted)
}

// sendPages finishes a step, and opens a segment for its pages if it has any. update may change the step's own segment.
func (j *job) sendPages(ctx context.Context, pages []model.Page, counts model.Counts, next *model.Cursor, update func()) error {
	root, _, _ := strings.Cut(j.segment.ID, "-")
	part := &model.Segment{Run: j.plan.id, ID: root + "-" + digest(j.segment.ID, j.segment.Kind, j.segment.Cursor), Kind: model.Pages}
	if len(pages) > 0 {
		if err := j.stageResults(ctx, part, pages); err != nil {
			return err
		}
	}
	part.HandTo(model.Parse, j.now(), j.tuning)
	err := j.finishStep(ctx, counts, next, func(tx *store.Tx, _ *model.Run) {
		update()
		if len(pages) > 0 {
			tx.PutSegment(part)
		}
	})
	if err == nil && len(pages) > 0 {
		j.send(ctx, part.Message())
	}
	return err
}

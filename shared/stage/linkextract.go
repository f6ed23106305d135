package stage

import (
	"context"
	"slices"
	"strings"

	"weft/shared/admit"
	"weft/shared/crawl"
	"weft/shared/store"
)

// linkExtract takes in the segment's next links, and closes it after the last.
func (j *job) linkExtract(ctx context.Context) error {
	switch j.segment.Kind {
	case crawl.Seeds:
		return j.takeSeeds(ctx)
	case crawl.Leftovers:
		return j.takeLeftovers(ctx)
	case crawl.Refusals:
		return j.takeRefusals(ctx)
	case crawl.Stored:
		return j.takeStored(ctx)
	case crawl.Due:
		return j.takeDue(ctx)
	case crawl.Withdrawals:
		return j.withdrawRefused(ctx)
	case crawl.Losses:
		return j.judgeLosses(ctx)
	case crawl.Counting:
		return j.takeCensus(ctx)
	case crawl.Closing:
		return j.closeCensus(ctx)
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
	var next *crawl.Cursor
	if after != "" {
		next = &crawl.Cursor{After: after}
	}
	return j.takeIn(ctx, &found, nil, next)
}

// RefusedByPage reports whether a rule judges the linking page, so that no setting lifts it.
func RefusedByPage(rule string) bool { return rule == RuleNofollow || rule == "spam" }

// takeIn is a step of linkextract: it widens the scope, judges the links, claims the unseen ones,
// stores the refused ones and finishes the step. Only then does it let go of the step's staged objects.
func (j *job) takeIn(ctx context.Context, found *findings, scope []string, next *crawl.Cursor, staged ...store.Staged) error {
	if err := j.plan.rules.Extend(ctx, scope); err != nil {
		return err
	}
	if err := j.admit(ctx, found); err != nil {
		return err
	}

	kind := j.segment.Kind
	if kind == crawl.Pages || kind == crawl.Seeds {
		if err := j.storeRefused(ctx, found.refused); err != nil {
			return err
		}
	} else {
		found.counts = crawl.Counts{} // the run that first met these links counted them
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
	links := slices.DeleteFunc(found.links, func(l crawl.Link) bool { return l.Plain() && j.plan.met.has(linkKey(l)) })
	refusals, err := j.plan.rules.Judge(ctx, links, j.now())
	if err != nil {
		return err
	}
	// A link that is too deep leaves nothing out if a shorter path has led to its URL.
	var admitted []crawl.Link
	var tooDeep []crawl.RefusedLink
	for i, link := range links {
		switch refused := (crawl.RefusedLink{Link: link, Rule: refusals[i].Rule, Detail: refusals[i].Detail}); refused.Rule {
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
func (j *job) sendPages(ctx context.Context, pages []crawl.Page, counts crawl.Counts, next *crawl.Cursor, update func()) error {
	root, _, _ := strings.Cut(j.segment.ID, "-")
	part := &crawl.Segment{Run: j.plan.id, ID: root + "-" + digest(j.segment.ID, j.segment.Kind, j.segment.Cursor), Kind: crawl.Pages}
	if len(pages) > 0 {
		if err := j.stageAnswers(ctx, part, pages); err != nil {
			return err
		}
	}
	part.HandTo(crawl.Parse, j.now(), j.pace)
	err := j.finishStep(ctx, counts, next, func(tx *store.Tx, _ *crawl.Run) {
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

package dedup

import (
	"cmp"
	"context"
	"slices"

	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// version is what a URL gives an index. It is zero if the URL has nothing to index.
type version struct{ digest, hash string }

func versionOf(result model.Result, yield model.Yield) version {
	if result.Outcome != model.OK || yield.ContentHash == "" || result.Unkept || result.Noindex() {
		return version{}
	}
	return version{result.Digest, yield.ContentHash}
}

func (v version) exists() bool { return v.hash != "" }

func (v version) sameContent(other version) bool {
	return v.exists() && other.exists() && fresh.SameHash(v.hash, other.hash)
}

// change is a page that differs from its URL's record.
type change struct {
	model.PageChange
	was, now version
	// canonical is the page's canonical link, and first another URL that gave the same bytes before it did.
	canonical, first string
	// together is set if first gave those bytes in this run. Its record may not say so yet.
	together bool
}

// changes collects what a segment's rows mean for an index. It compares them with the URLs' records, so they must be
// published before the outcomes are recorded: a repeated step then finds only what may not have been published.
type changes struct {
	*job
	list []change
	// versions has what each of the segment's URLs gives now.
	versions map[string]version
}

func (j *job) newChanges() *changes { return &changes{job: j, versions: map[string]version{}} }

// note adds a row. An event names one file, so a changed page's row gets the content also if an earlier run has stored
// the same bytes, as when a page returns or moves.
func (c *changes) note(row *model.Row, page *model.Page, now model.Yield, seen *model.Seen, original *model.Original) {
	if !c.env.Events.Serves(row.RunID) || row.Probe || !row.Definite() || seen.Last.FetchedAt.After(row.FetchedAt) {
		return
	}
	ch := change{was: versionOf(seen.Last, seen.Kept.Yield), now: versionOf(row.Result, now)}
	ch.URL, ch.FetchedAt, c.versions[row.URL] = row.URL, model.ExportedTime(row.FetchedAt), ch.now
	switch {
	case !ch.now.exists() && ch.was.exists():
		c.list = append(c.list, ch.gone(whyGone(row.Result)))
	case !ch.now.exists(), ch.now.sameContent(ch.was), original == nil, row.Part > 0:
	case ch.now.digest == ch.was.digest && original.Run < row.Number:
		// An earlier run has extracted this body again, under another of its URLs, and the export has had it since.
	default:
		ch.Change, ch.Partial, ch.OptOuts = model.ChangeNew, row.Next != "", row.OptOuts
		if ch.was.exists() {
			ch.Change = model.ChangeChanged
		}
		ch.canonical = page.Identity.Canonical
		if original.URL != row.URL {
			ch.first, ch.together = original.URL, original.FetchedAt.After(c.plan.Run.Started.Add(-c.env.Tuning.Skew))
		}
		if !ch.together || ch.canonical == row.URL {
			putContent(row, page)
		}
		c.list = append(c.list, ch)
	}
}

func whyGone(result model.Result) string {
	switch {
	case result.Outcome != model.OK:
		return string(result.Outcome)
	case result.Unkept:
		return string(model.Skipped)
	}
	return "noindex"
}

func (ch change) gone(reason string) change {
	return change{PageChange: model.PageChange{
		URL: ch.URL, Change: model.ChangeGone, FetchedAt: ch.FetchedAt, Reason: reason,
	}}
}

// publish announces the changes. Their rows must be stored.
func (c *changes) publish(ctx context.Context) error {
	if err := c.readRivals(ctx); err != nil {
		return err
	}
	events, err := splitEvent(model.Event{
		RunID: c.step.Segment.Run, Key: store.RowsKey(c.step.Segment), Pages: c.withoutDuplicates(),
	})
	if err != nil {
		return err
	}
	return c.env.Events.Publish(ctx, events...)
}

// readRivals adds the versions of the URLs that a changed page may be a duplicate of.
func (c *changes) readRivals(ctx context.Context) error {
	var rivals []string
	for _, ch := range c.list {
		rivals = append(rivals, ch.canonical)
		if !ch.together {
			rivals = append(rivals, ch.first)
		}
	}
	slices.Sort(rivals)
	rivals = slices.DeleteFunc(slices.Compact(rivals), func(url string) bool {
		_, known := c.versions[url]
		return known || url == ""
	})
	records, err := c.env.Store.Seen(ctx, c.step.Segment.Run.Source, rivals...)
	for i, seen := range records {
		// A URL whose response waits for a verdict may have moved to the page that has its bytes now.
		if !seen.Waiting || seen.Trouble == "" {
			c.versions[rivals[i]] = versionOf(seen.Last, seen.Kept.Yield)
		}
	}
	return err
}

// withoutDuplicates returns the changes, with each content under one URL as far as that is known by now. The catalog
// has the last word, since it sees all rows.
func (c *changes) withoutDuplicates() (pages []model.PageChange) {
	listed := map[string]bool{}
	for _, ch := range c.list {
		if ch.Change == model.ChangeGone {
			pages = append(pages, ch.PageChange)
			continue
		}
		copied := ch.together || (ch.first != "" && c.versions[ch.first].digest == ch.now.digest)
		canonical := c.versions[ch.canonical]
		switch {
		case ch.canonical == ch.URL && copied:
			// The other URL has the same canonical link, so this page takes its place.
			first := change{PageChange: model.PageChange{URL: ch.first, FetchedAt: ch.FetchedAt}}
			pages = slices.DeleteFunc(pages, func(p model.PageChange) bool { return p.URL == ch.first })
			pages = append(pages, first.gone(string(model.Duplicate)).PageChange, ch.PageChange)
		case ch.canonical == ch.URL:
			pages = append(pages, ch.PageChange)
		// A twin stays one if it is edited, even if its canonical URL has yet to be fetched again.
		case copied, listed[ch.now.digest], canonical.sameContent(ch.now), canonical.sameContent(ch.was):
			if ch.was.exists() {
				pages = append(pages, ch.gone(string(model.Duplicate)).PageChange)
			}
		default:
			pages, listed[ch.now.digest] = append(pages, ch.PageChange), true
		}
	}
	return pages
}

// splitEvent halves an event until each part is small enough. An event without pages gives none.
func splitEvent(e model.Event) ([]model.Event, error) {
	data, err := store.Marshal(e)
	switch {
	case err != nil || len(e.Pages) == 0:
		return nil, err
	case len(data) <= store.MaxEventBytes || len(e.Pages) == 1:
		return []model.Event{e}, nil
	}
	front, back := e, e
	front.Pages, back.Pages = e.Pages[:len(e.Pages)/2], e.Pages[len(e.Pages)/2:]
	first, err := splitEvent(front)
	second, other := splitEvent(back)
	return append(first, second...), cmp.Or(err, other)
}

package control

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// inspection compares a source's tables with what is intact in the bucket.
type inspection struct {
	source
	// lostBacklogs holds the backlogs whose objects are damaged or missing.
	lostBacklogs []*frontier.Backlog
	urls         map[string]*urlState
	bodies       map[string]bodyState
	// damaged holds the objects that are damaged or missing, and badRecords the unreadable records that rows refer to.
	damaged    map[string]bool
	badRecords map[model.Extent]bool
	// toRepack holds the intact rows files whose WARC objects are damaged.
	toRepack []string
	// named holds the WARC objects that intact rows refer to, and unnamed the damaged ones that no row refers to.
	named   map[string]bool
	unnamed []string
	// broken holds the open segments that have lost their staged pages, and therefore those pages' links.
	broken map[string]bool
}

// summary is what an export takes from a definite fetch result.
type summary struct {
	outcome      model.Outcome
	digest, rest string
}

func summarize(a model.Result) summary {
	return summary{a.Outcome, a.Digest, fmt.Sprint(a.Rule, a.RedirectTo, a.Next, a.OptOuts)}
}

// urlState is what the inspection knows of a URL that has been fetched.
type urlState struct {
	// last is the last definite fetch result according to the seen table, and row according to the rows.
	last, row summary
	lastAt    int64
	rowAt     moment
	removed   bool
	hasRow    bool
	// incomplete is set if a WARC record of that result is damaged, or its links are lost.
	incomplete bool
	// willRefetch is set if the next run will make an unconditional request for the page anyway.
	willRefetch bool
}

// rowLost reports whether the rows disagree with the seen table. A row is written before the URL's record, so a newer
// row is not a sign of damage.
func (u *urlState) rowLost() bool {
	return u.last.outcome != "" && u.row != u.last && (u.removed || u.rowAt.nanos <= u.lastAt)
}

// rowMissing reports whether the row of the last fetch is missing, even if that fetch was only a 304.
func (u *urlState) rowMissing() bool {
	return !u.hasRow || (u.last.outcome != "" && u.rowAt.nanos < u.lastAt)
}

// bodyState is what the inspection knows of the body with one digest.
type bodyState struct {
	// claimed is set if the table says that the body was stored at claimedAt, and its content by claimedRun.
	claimed    bool
	claimedAt  int64
	claimedRun int
	// storedAt and contentRun are those of the last intact copies.
	storedAt   int64
	contentRun int
	// inFlight is set if the fetch result that claimed the body is staged, and has no row yet.
	inFlight bool
}

func (b bodyState) sound() bool {
	return b.inFlight || (b.storedAt != 0 && b.storedAt >= b.claimedAt && b.contentRun >= b.claimedRun)
}

// inspect reads the tables first. Everything they refer to is already staged or in the rows, so a crawl may run
// meanwhile.
func (n *inspection) inspect(ctx context.Context) error {
	return steps(ctx, n.readTables, n.checkStaged, n.checkRows, n.checkUnnamed, n.checkLinks, n.checkBacklogs)
}

func (n *inspection) readTables(ctx context.Context) error {
	now := time.Now()
	err := n.eachSeen(ctx, func(seen *model.Seen) {
		// The rows of a URL that is past its retention have expired with it.
		if seen.Latest().Outcome != "" && (seen.Expires.IsZero() || seen.Expires.After(now)) {
			n.urls[seen.URL] = &urlState{
				last: summarize(seen.Last), lastAt: seen.Last.FetchedAt.UnixNano(),
				willRefetch: seen.Waiting && seen.Kept.Validators == model.Validators{},
			}
		}
	})
	if err != nil {
		return err
	}
	return n.store.EachOriginal(ctx, n.name, func(o *model.Original) {
		n.bodies[o.Digest] = bodyState{claimed: true, claimedAt: o.FetchedAt.UnixNano(), claimedRun: o.Run}
	})
}

// noteDamage reports whether reading an object has met damage, and returns any other error.
func (n *inspection) noteDamage(key string, err error) (bool, error) {
	if !errors.Is(err, store.ErrDamaged) {
		return false, err
	}
	n.locked(func() { n.damaged[key] = true })
	return true, nil
}

func (n *inspection) checkStaged(ctx context.Context) error {
	claims := map[string][]string{}
	err := n.eachObject(ctx, store.StagedPrefix, func(ctx context.Context, o store.Object) error {
		pages, readErr := n.store.ReadStaged(ctx, o.Key)
		g, err := n.store.Segment(ctx, n.last.ID, store.SegmentOf(o.Key))
		if err != nil {
			return err
		}
		if errors.Is(readErr, store.ErrNotFound) && g.Kind == model.Pages {
			readErr = store.ErrDamaged
		}
		damaged, err := n.noteDamage(o.Key, readErr)
		n.locked(func() {
			n.broken[g.ID] = n.broken[g.ID] || (damaged && g.Exists())
			for _, page := range pages {
				if a := page.Result; g.Stage == model.Dedup && n.bodies[a.Digest].claimedAt == a.FetchedAt.UnixNano() {
					claims[g.ID] = append(claims[g.ID], a.Digest)
				}
			}
		})
		return err
	})
	for segment, digests := range claims {
		for _, digest := range digests {
			b := n.bodies[digest]
			b.inFlight = !n.broken[segment]
			n.bodies[digest] = b
		}
	}
	return err
}

func (n *inspection) checkRows(ctx context.Context) error {
	return n.eachObject(ctx, store.RowsPrefix, func(ctx context.Context, o store.Object) error {
		rows, err := n.store.Rows(ctx, o.Key)
		if damaged, err := n.noteDamage(o.Key, err); damaged || err != nil {
			return err
		}
		intact, whole, err := n.checkRecords(ctx, rows)
		n.locked(func() {
			if !whole {
				n.toRepack = append(n.toRepack, o.Key)
			}
			for i := range rows {
				n.noteRow(&rows[i], intact, n.broken[store.SegmentOf(o.Key)])
			}
		})
		return err
	})
}

// checkRecords returns the intact records of the WARC objects that the rows refer to, and whether those objects are
// undamaged.
func (n *inspection) checkRecords(ctx context.Context, rows []model.Row) (
	intact map[model.Extent]bool, whole bool, err error,
) {
	intact, whole = map[model.Extent]bool{}, true
	for key, places := range extentsByObject(rows) {
		records, err := n.store.WARCRecords(ctx, key)
		for _, r := range records {
			intact[r.Extent] = r.Type != "metadata"
		}
		for _, at := range places {
			if !intact[at] && ignoreNotFound(err) == nil {
				err = store.ErrDamaged
			}
		}
		damaged, err := n.noteDamage(key, err)
		if err != nil {
			return nil, false, err
		}
		whole = whole && !damaged
	}
	return intact, whole, nil
}

func (n *inspection) noteRow(row *model.Row, intact map[model.Extent]bool, incomplete bool) {
	for _, at := range extents(row) {
		n.named[at.Object] = true
		if !intact[*at] {
			n.badRecords[*at], incomplete = true, true
		}
	}
	if row.Digest != "" {
		b := n.bodies[row.Digest]
		if row.Stored && intact[row.WARC] {
			b.storedAt = max(b.storedAt, row.FetchedAt.UnixNano())
		}
		if row.Content != nil {
			b.contentRun = max(b.contentRun, row.Number)
		}
		n.bodies[row.Digest] = b
	}
	u := n.urls[row.URL]
	if u == nil {
		return
	}
	u.hasRow = true
	u.incomplete = u.incomplete || (incomplete && row.Outcome == u.last.outcome && row.Digest == u.last.digest)
	if row.Definite() && u.rowAt.before(momentOf(row)) {
		u.row, u.rowAt, u.removed = summarize(row.Result), momentOf(row), row.Rule == model.RuleRemoved
	}
}

func (n *inspection) checkUnnamed(ctx context.Context) error {
	return n.eachObject(ctx, store.WARCPrefix, func(ctx context.Context, o store.Object) error {
		if n.named[o.Key] {
			return nil
		}
		_, err := n.store.WARCRecords(ctx, o.Key)
		damaged, err := n.noteDamage(o.Key, err)
		if damaged {
			n.locked(func() { n.unnamed = append(n.unnamed, o.Key) })
		}
		return err
	})
}

func (n *inspection) checkLinks(ctx context.Context) error {
	return n.eachObject(ctx, store.LinksPrefix, func(ctx context.Context, o store.Object) error {
		_, err := n.noteDamage(o.Key, n.store.DropRefused(ctx, o.Key, func(model.RefusedLink) bool { return false }))
		return err
	})
}

// checkBacklogs has a sitemap fetched again if the URLs that it left in a backlog are lost.
func (n *inspection) checkBacklogs(ctx context.Context) error {
	backlogs, err := n.store.Backlogs(ctx, n.name, "")
	for _, b := range backlogs {
		_, _, err := n.store.BacklogLinks(ctx, b, 1)
		if !errors.Is(err, store.ErrNotFound) && !errors.Is(err, store.ErrDamaged) {
			if err != nil {
				return err
			}
			continue
		}
		n.damaged[b.Object], n.lostBacklogs = true, append(n.lostBacklogs, b)
		if listing := n.urls[b.Via]; listing != nil {
			listing.incomplete = true
		}
	}
	return err
}

package purge

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"weft/shared/crawl"
	"weft/shared/store"
	"weft/shared/warc"
)

// trace is what the rows say of one of the target's URLs.
type trace struct {
	// page is when it last gave a page, and tombstone when it was last removed.
	page, tombstone time.Time
	// full counts its rows that have content or records, and bare the others.
	full, bare int
}

func (t *trace) add(row *crawl.Row) {
	switch {
	case row.Rule == crawl.RuleRemoved:
		t.tombstone = later(t.tombstone, row.FetchedAt)
	case bare(row):
		t.bare++
	default:
		t.full++
	}
	if row.Outcome == crawl.OK {
		t.page = later(t.page, row.FetchedAt)
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// surveyRows finds the target's rows, and the digests that are lost with them.
func (p *purge) surveyRows(ctx context.Context) error {
	held, revisited := map[string]bool{}, map[string]bool{}
	err := p.eachRowsFile(ctx, func(key string, rows []crawl.Row) {
		found := false
		for i := range rows {
			row := &rows[i]
			for _, at := range extents(row) {
				p.named[at.Object] = true
			}
			switch holds := row.Stored || row.Content != nil; {
			case p.target.has(row.URL):
				t := p.traces[row.URL]
				t.add(row)
				p.traces[row.URL], found = t, true
				if holds && shared(row.Answer) {
					p.lost[row.Digest] = true
				}
			case holds:
				held[row.Digest] = true
			case shared(row.Answer) && row.WARC.Length > 0:
				revisited[row.Digest] = true
			}
		}
		if found {
			p.files, p.affected = append(p.files, key), true
		}
	})
	for url, t := range p.traces {
		if p.result.Rows += t.full; t.page.IsZero() {
			p.result.Rows += t.bare
		} else if t.full > 0 || t.page.After(t.tombstone) {
			p.removed[url] = true
		}
	}
	// A revisit that was on its way during an earlier purge refers to a body that no row holds. While
	// a run is open, that row may be yet to come.
	for digest := range revisited {
		if p.affected && !held[digest] && !p.last.Open() {
			p.lost[digest] = true
		}
	}
	return err
}

// stripOrphans strips the rows outside the target that have a part in a lost body.
func (p *purge) stripOrphans(ctx context.Context) error {
	if len(p.lost) == 0 {
		return nil
	}
	files, err := p.store.RowFiles(ctx, p.name)
	if err != nil {
		return err
	}
	return p.eraseRows(ctx, files, func(row *crawl.Row) bool {
		return p.lost[row.Digest] && (shared(row.Answer) || !row.Stored) && !p.target.has(row.URL) && !bare(row)
	}, func(*crawl.Row) bool { return true })
}

// dropRows removes the target's rows. Those of a URL that has been a page stay, stripped: they tell
// export --since what an index may hold, and which of its copies takes the page's place.
func (p *purge) dropRows(ctx context.Context) error {
	return p.eraseRows(ctx, p.files, func(row *crawl.Row) bool { return p.target.has(row.URL) }, func(row *crawl.Row) bool {
		return row.Rule == crawl.RuleRemoved || !p.traces[row.URL].page.IsZero()
	})
}

// eraseRows strips the chosen rows, and drops those that do not stay. It blanks their WARC records
// first, since only the rows say where those are.
func (p *purge) eraseRows(ctx context.Context, files []string, chosen, stays func(*crawl.Row) bool) error {
	return eachOf(ctx, files, func(ctx context.Context, key string) error {
		rows, err := p.store.Rows(ctx, key)
		rows = slices.DeleteFunc(rows, func(row crawl.Row) bool { return !chosen(&row) })
		if err != nil || len(rows) == 0 {
			return err
		}
		byObject := map[string][]crawl.Extent{}
		for _, row := range rows {
			for _, at := range extents(&row) {
				byObject[at.Object] = append(byObject[at.Object], *at)
			}
		}
		// A segment has one rows file and one WARC object, so no two goroutines edit the same.
		for object, records := range byObject {
			if err := p.blank(ctx, object, records); err != nil {
				return err
			}
		}
		_, err = p.store.EditRows(ctx, key, func(row *crawl.Row) bool {
			if !chosen(row) {
				return true
			}
			dropContent(row)
			dropRecords(row)
			return stays(row)
		})
		return err
	})
}

// blankUnnamed searches the WARC objects that no row names, which a crash or a repair has left.
func (p *purge) blankUnnamed(ctx context.Context) error {
	return p.eachObject(ctx, store.WARCPrefix, func(ctx context.Context, o store.Object) error {
		if p.named[o.Key] {
			return nil
		}
		records, err := p.store.WARCRecords(ctx, o.Key)
		var found []crawl.Extent
		for _, r := range records {
			// A rendered page's record has a prefix before its URL.
			if i := strings.Index(r.Target, "http"); i >= 0 && p.target.has(r.Target[i:]) {
				found = append(found, r.Extent)
			}
		}
		if err != nil || len(found) == 0 {
			return err
		}
		return p.blank(ctx, o.Key, found)
	})
}

// blank reads nothing of the records, so it also mends one that a crash left half blanked.
func (p *purge) blank(ctx context.Context, key string, records []crawl.Extent) error {
	return p.store.EditWARC(ctx, key, func(object []byte) error {
		for _, at := range records {
			if at.Offset < 0 || at.Length > int64(len(object))-at.Offset {
				return fmt.Errorf("%w: %s has no record of %d bytes at %d", store.ErrDamaged, key, at.Length, at.Offset)
			}
			member, err := warc.Blank(warc.ID(fmt.Sprint(at)), time.Now(), int(at.Length))
			if err != nil {
				return fmt.Errorf("%s at %d: %w", key, at.Offset, err)
			}
			copy(object[at.Offset:], member)
		}
		return nil
	})
}

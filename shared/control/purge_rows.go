package control

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/warc"
)

// surveyRows finds the target's rows, and the digests that are lost with them.
func (p *purge) surveyRows(ctx context.Context) (err error) {
	// List the objects before reading the rows, so that one which a running crawl writes later is left for the next
	// purge.
	if p.archives, err = p.store.Objects(ctx, p.name, store.WARCPrefix); err != nil {
		return err
	}
	last, held, revisited := map[string]moment{}, map[string]bool{}, map[string]bool{}
	err = p.eachObject(ctx, store.RowsPrefix, func(ctx context.Context, o store.Object) error {
		rows, err := p.store.Rows(ctx, o.Key)
		if err != nil {
			return err
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		found := false
		for i := range rows {
			row := &rows[i]
			for _, at := range extents(row) {
				p.named[at.Object] = true
			}
			switch holds := row.Stored || row.Content != nil; {
			case p.target.has(row.URL):
				p.affected = true
				if last[row.URL].before(momentOf(row)) {
					last[row.URL], p.removed[row.URL] = momentOf(row), row.Rule != model.RuleRemoved
				}
				if !bare(row) {
					p.result.Rows++
					found = true
				}
				if holds && shared(row.Result) {
					p.lost[row.Digest] = true
				}
			case holds:
				held[row.Digest] = true
			case shared(row.Result) && row.WARC.Length > 0:
				revisited[row.Digest] = true
			}
		}
		if found {
			p.files = append(p.files, o.Key)
		}
		return nil
	})
	maps.DeleteFunc(p.removed, func(_ string, needed bool) bool { return !needed })
	// A revisit that was staged during an earlier purge refers to a body that no row holds. While a run is open, that
	// row may still come.
	for digest := range revisited {
		if p.affected && !held[digest] && !p.last.Open() {
			p.lost[digest] = true
		}
	}
	return err
}

// stripOrphans strips the rows outside the target that refer to a lost body.
func (p *purge) stripOrphans(ctx context.Context) error {
	if len(p.lost) == 0 {
		return nil
	}
	files, err := p.store.RowFiles(ctx, p.name)
	if err != nil {
		return err
	}
	return p.stripRows(ctx, files, func(row *model.Row) bool {
		return p.lost[row.Digest] && (shared(row.Result) || !row.Stored) && !p.target.has(row.URL)
	})
}

// stripTarget keeps the target's rows, without content or records. A rebuilt catalog needs them to know what earlier
// exports contained, and which duplicate replaces a purged page.
func (p *purge) stripTarget(ctx context.Context) error {
	return p.stripRows(ctx, p.files, func(row *model.Row) bool { return p.target.has(row.URL) })
}

// stripRows blanks the chosen rows' WARC records first, since only the rows say where those are.
func (p *purge) stripRows(ctx context.Context, files []string, chosen func(*model.Row) bool) error {
	return eachOf(ctx, files, func(ctx context.Context, key string) error {
		rows, err := p.store.Rows(ctx, key)
		rows = slices.DeleteFunc(rows, func(row model.Row) bool { return bare(&row) || !chosen(&row) })
		if err != nil || len(rows) == 0 {
			return err
		}
		// A segment has one rows file and one WARC object, so no two goroutines edit the same.
		for object, records := range extentsByObject(rows) {
			if err := p.blank(ctx, object, records); err != nil {
				return err
			}
		}
		return p.store.EditRows(ctx, key, func(row *model.Row) {
			if chosen(row) {
				dropContent(row)
				dropRecords(row)
			}
		})
	})
}

// blankUnnamed blanks the target's records in the WARC objects that no row refers to, which a crash or a repair can
// leave.
func (p *purge) blankUnnamed(ctx context.Context) error {
	return eachOf(ctx, p.archives, func(ctx context.Context, o store.Object) error {
		if p.named[o.Key] {
			return nil
		}
		records, err := p.store.WARCRecords(ctx, o.Key)
		var found []model.Extent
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

// blank overwrites records without reading them, so it also finishes one that a crash left half blanked.
func (p *purge) blank(ctx context.Context, key string, records []model.Extent) error {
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

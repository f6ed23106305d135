package catalog

import (
	"context"
	"errors"
	"slices"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
	"github.com/weftcrawl/weft/shared/store"
)

// Live is a catalog that stays open while a run goes on. It takes in rows in many small steps, which stay in temporary
// files until Save, so that following a run stores no more tables than one export does.
type Live struct {
	*Catalog
	// floor is for store.RecentRowFiles.
	floor string
	// start is the stamp from which the log may differ from that of a catalog that another process has saved.
	start Stamp
}

// position is how far a stream has read the log. If it is not known, the reader may hold any page in any state.
type position struct {
	from  Stamp
	known bool
}

// OpenLive opens a source's catalog. Until CaughtUp, Unseen gives the place of the bookmark for any run but 0.
func OpenLive(ctx context.Context, source Source, at store.Bookmark) (*Live, error) {
	c, err := Open(ctx, source, ToRead)
	if err != nil {
		return nil, err
	}
	from, _ := c.Unseen(at.Run)
	if at.Step > 0 {
		from.Step = at.Step
	}
	c.stream = &position{from, !at.Unlogged && (c.state.Doubt == 0 || at.Run > c.state.Doubt)}
	return &Live{Catalog: c, start: from}, nil
}

// Next returns the first stamp that the log's next change can have.
func (l *Live) Next() Stamp { return Stamp{l.state.Run, l.state.Step + 1} }

// Behind reports whether there have been steps since CaughtUp.
func (l *Live) Behind() bool { return *l.stream != position{l.Next(), true} }

// CaughtUp notes that the stream has passed on all changes so far.
func (l *Live) CaughtUp() { l.stream = &position{l.Next(), true} }

// Advance takes in the rows that a run has stored since the last call.
func (l *Live) Advance(ctx context.Context, run *model.Run) error {
	defer l.Scope()()
	l.source.Run = run
	if !run.Open() {
		return l.update(ctx)
	}
	files, floor, err := l.source.Store.RecentRowFiles(ctx, run.ID, l.floor)
	if err != nil {
		return err
	}
	l.floor = floor
	return l.takeIn(ctx, slices.DeleteFunc(files, l.applied.Get))
}

// Save stores the steps so far. If another process has saved first, it returns store.ErrConflict, and Rejoin follows.
func (l *Live) Save() error {
	if l.Damage != nil {
		return l.Damage
	}
	l.states.Set("-", l.state)
	return l.DB.Save()
}

// Rejoin opens the catalog that another process has saved, and gives l the same rows. The caller passes on l's last
// changes and then the Differences, closes l, and goes on with the new one.
func (l *Live) Rejoin(ctx context.Context) (*Live, error) {
	c, err := Open(ctx, l.source, ToRead)
	if err != nil {
		return nil, err
	}
	var files []string
	folder := store.RowsFolder(l.source.Run.ID)
	for name := range c.applied.Scan(folder) {
		if !l.applied.Get(folder + name) {
			files = append(files, folder+name)
		}
	}
	if err := errors.Join(c.Err(), l.takeIn(ctx, files)); err != nil {
		c.Close()
		return nil, err
	}
	saved := &Live{Catalog: c, floor: l.floor, start: l.start}
	saved.CaughtUp()
	return saved, nil
}

// Differences passes on each URL that has changed in either catalog and whose page differs between them, with its page
// in the other. Two catalogs of the same rows can differ in what depends on the size of their steps: which of two
// near-duplicates is the original, and in which run a page last changed.
func (l *Live) Differences(other *Live, each func(now Entry, there Page) error) error {
	changed := lsm.Scratch[bool](l.DB)
	defer changed.Drop()
	for _, c := range []*Live{l, other} {
		for url := range c.Log(l.start) {
			changed.Set(url, true)
		}
	}
	l.Flush()
	for url := range changed.All() {
		now, there := l.Entry(url), other.pages.Get(url)
		if now.Page.sameRow(there) && now.Page.Changed.Run == there.Changed.Run {
			continue
		}
		if err := each(now, there); err != nil {
			return err
		}
	}
	return errors.Join(l.Err(), other.Err())
}

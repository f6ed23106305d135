package control

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// ErrRunning means that a source cannot be deleted, since its run may be writing.
var ErrRunning = errors.New("its run is still going")

var folders = []string{store.StagedPrefix, store.IndexPrefix, store.RowsPrefix, store.LinksPrefix, store.WARCPrefix}

// Holdings is what a source has stored.
type Holdings struct {
	Runs, URLs int
	// Bytes is the size of its objects in the bucket.
	Bytes int64
}

// Measure returns what Delete would remove.
func Measure(ctx context.Context, s *store.Store, name string) (Holdings, error) {
	src, err := openSource(ctx, s, name)
	if err != nil {
		return Holdings{}, err
	}
	h := Holdings{Runs: src.last.ID.Number}
	objects, err := s.Objects(ctx, name, folders...)
	if err != nil {
		return h, err
	}
	for _, o := range objects {
		h.Bytes += o.Size
	}
	err = src.eachSeen(ctx, func(seen *model.Seen) {
		if !seen.Guess {
			h.URLs++
		}
	})
	return h, err
}

// Delete removes a source and all that it has stored. If crawling is set, the source's run must have ended. The source
// is paused first, and its own record is deleted last.
func Delete(ctx context.Context, s *store.Store, name string, crawling bool) error {
	src, err := openSource(ctx, s, name)
	if err != nil {
		return err
	}
	d := deletion{src, crawling}
	return steps(ctx, d.pause, d.leaveHosts, d.forgetSeedsFiles, d.deleteItems, d.deleteObjects, s.Compact, d.deleteRecord)
}

// deletion has the steps of Delete.
type deletion struct {
	source
	crawling bool
}

func (d deletion) deleteItems(ctx context.Context) error { return d.store.DeleteItems(ctx, d.name) }

// pause writes the source's record, as every new run does, so no run can start between the check and the write.
func (d deletion) pause(ctx context.Context) error {
	return d.store.Update(ctx, func(tx *store.Tx) error {
		record, err := d.store.Source(ctx, d.name)
		if err != nil {
			return err
		}
		last, err := d.store.Run(ctx, record.LastRun())
		if err == nil && last.Open() && d.crawling {
			return ErrRunning
		}
		record.Paused = true
		tx.PutSource(record)
		return err
	})
}

// leaveHosts removes the source's work and leases from the hosts' records. Their politeness state stays, since all
// sources share it.
func (d deletion) leaveHosts(ctx context.Context) error {
	return d.store.EachHost(ctx, func(hosts []*frontier.Host) error {
		var names []string
		for _, h := range hosts {
			if d.leave(h) {
				names = append(names, h.Name)
			}
		}
		for some := range slices.Chunk(names, store.MaxTransactItems/4) {
			err := d.store.Update(ctx, func(tx *store.Tx) error {
				hosts, err := d.store.Hosts(ctx, some...)
				for _, h := range hosts {
					if d.leave(h) {
						tx.PutHost(h)
					}
				}
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// leave removes the source from one host, and reports whether that changed it.
func (d deletion) leave(h *frontier.Host) bool {
	before := len(h.Work)
	h.Work = slices.DeleteFunc(h.Work, func(w *frontier.Work) bool { return w.Run.Source == d.name })
	switch {
	case h.State == frontier.Visiting && h.Lease.Run.Source == d.name:
		h.Abandon(time.Now(), frontier.Policy{})
		h.PoisonSearch = frontier.PoisonSearch{}
	case len(h.Work) == before:
		return false
	case len(h.Work) == 0 && h.State != frontier.Visiting:
		h.Schedule(time.Now(), frontier.Policy{})
	}
	return true
}

// forgetSeedsFiles deletes the records of the source's seeds files. An upload's record is only unlinked from its run,
// or the sweep would start the source again.
func (d deletion) forgetSeedsFiles(ctx context.Context) error {
	files, err := d.store.AllSeedsFiles(ctx)
	for _, f := range files {
		if err != nil || f.Run.Source != d.name {
			continue
		}
		var tx store.Tx
		f.Run = model.RunID{}
		if strings.HasPrefix(f.Name, store.SeedsPrefix) {
			tx.PutSeedsFile(f)
		} else {
			tx.DeleteSeedsFile(f)
		}
		err = d.store.Commit(ctx, &tx)
	}
	return err
}

func (d deletion) deleteObjects(ctx context.Context) error {
	objects, err := d.store.Objects(ctx, d.name, folders...)
	if err != nil {
		return err
	}
	keys := model.Map(objects, func(o store.Object) string { return o.Key })
	return d.store.DeleteObjects(ctx, keys...)
}

func (d deletion) deleteRecord(ctx context.Context) error {
	return d.store.Update(ctx, func(tx *store.Tx) error {
		record, err := d.store.Source(ctx, d.name)
		tx.DeleteSource(record)
		return err
	})
}

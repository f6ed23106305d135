package stage

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

// Deny stops every source from fetching the URLs that begin with a prefix, or with undo lets them
// again. The prefix is a urls.DenyName, and covers the www twin, every scheme and every port.
// A visit in progress finishes.
func (s *Stages) Deny(ctx context.Context, prefix string, undo bool) error {
	return s.retry(ctx, func(int) error {
		var tx store.Tx
		if err := s.writeDenial(ctx, &tx, prefix, s.now(), undo); err != nil {
			return err
		}
		return s.store.Commit(ctx, &tx)
	})
}

func (s *Stages) writeDenial(ctx context.Context, tx *store.Tx, prefix string, since time.Time, undo bool) error {
	name, path, _ := strings.Cut(prefix, "/")
	path = "/" + path
	hosts, err := s.store.Hosts(ctx, name, "www."+name)
	if err != nil {
		return err
	}
	for _, h := range hosts {
		if h.Denied = slices.DeleteFunc(h.Denied, func(p string) bool { return p == path }); !undo {
			h.Denied = append(h.Denied, path)
		}
		tx.PutHost(h)
	}
	if undo {
		tx.Allow(name + path)
	} else {
		tx.Deny(store.Denial{Prefix: name + path, Since: since})
	}
	return nil
}

// FoldDenials moves the stored entries whose host name has a final dot to the name without it, which
// is where fetch looks. It reads the list once in a process.
func (s *Stages) FoldDenials(ctx context.Context) error {
	if s.denialsFolded.Load() {
		return nil
	}
	denials, err := s.store.Denials(ctx)
	if err != nil {
		return err
	}
	for _, d := range denials {
		url := "http://" + d.Prefix
		if urls.Host(url) == urls.WrittenHost(url) {
			continue
		}
		err := s.retry(ctx, func(int) error {
			var tx store.Tx
			tx.Allow(d.Prefix)
			if err := s.writeDenial(ctx, &tx, urls.Host(url)+urls.PathQuery(url), d.Since, false); err != nil {
				return err
			}
			return s.store.Commit(ctx, &tx)
		})
		if err != nil {
			return err
		}
	}
	s.denialsFolded.Store(true)
	return nil
}

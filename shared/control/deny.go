package control

import (
	"context"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// Deny stops every source from fetching the URLs that begin with a prefix, or with undo lets them
// again. The prefix is a urls.DenyName, and covers the www twin, every scheme and every port.
// A visit in progress finishes.
func Deny(ctx context.Context, env *stage.Env, prefix string, undo bool) error {
	return env.Retry(ctx, func(int) error {
		name, path, _ := strings.Cut(prefix, "/")
		path = "/" + path
		hosts, err := env.Store.Hosts(ctx, name, "www."+name)
		if err != nil {
			return err
		}
		var tx store.Tx
		for _, h := range hosts {
			h.Denied = slices.DeleteFunc(h.Denied, func(p string) bool { return p == path })
			if !undo {
				h.Denied = append(h.Denied, path)
			}
			tx.PutHost(h)
		}
		if undo {
			tx.Allow(name + path)
		} else {
			tx.Deny(store.Denial{Prefix: name + path, Since: env.Now()})
		}
		return env.Store.Commit(ctx, &tx)
	})
}

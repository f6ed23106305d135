package store

import (
	"context"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/trap"
)

// Traps is a source's record of what the patterns of one host's URLs have given.
type Traps struct {
	model.Versioned
	Host string `json:"-"`
	trap.Memory
}

func trapsKey(source string) func(*Traps) Key {
	return func(t *Traps) Key { return Key{Seen, "habits/" + source + "/" + t.Host, "traps"} }
}

// Traps reads the records of distinct hosts.
func (s *Store) Traps(ctx context.Context, source string, hosts ...string) ([]*Traps, error) {
	return load(ctx, s, hosts, func(host string) *Traps { return &Traps{Host: host} }, trapsKey(source))
}

// PutTraps trims and writes a host's record.
func (t *Tx) PutTraps(source string, record *Traps) {
	record.Trim()
	t.put(trapsKey(source)(record), record, time.Time{})
}

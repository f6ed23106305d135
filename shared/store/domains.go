package store

import (
	"context"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
)

// domainKept is how long the record of a domain outlasts its last turn.
const domainKept = 24 * time.Hour

func domainKey(d *frontier.Domain) Key { return Key{Frontier, "domain/" + d.Name, "-"} }

// Domain reads the turns of a registrable domain.
func (s *Store) Domain(ctx context.Context, name string) (*frontier.Domain, error) {
	return loadOne(ctx, s, &frontier.Domain{Name: name}, domainKey)
}

// PutDomain writes them.
func (t *Tx) PutDomain(d *frontier.Domain) {
	last := d.Line
	for _, turn := range d.Turns {
		if turn.Until.After(last) {
			last = turn.Until
		}
	}
	t.put(domainKey(d), d, time.Time{}).Expires = last.Add(domainKept)
}

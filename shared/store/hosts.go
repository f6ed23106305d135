package store

import (
	"context"
	"hash/crc32"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
)

const hostPrefix = "host/"

func spread(host string, parts int) int { return int(crc32.ChecksumIEEE([]byte(host)) % uint32(parts)) }

func hostKey(h *frontier.Host) Key { return Key{Frontier, hostPrefix + h.Name, "-"} }

// Hosts reads hosts.
func (s *Store) Hosts(ctx context.Context, names ...string) ([]*frontier.Host, error) {
	return load(ctx, s, names, func(name string) *frontier.Host { return &frontier.Host{Name: name} }, hostKey)
}

// PutHost writes a host.
func (t *Tx) PutHost(h *frontier.Host) { t.putIndexed(hostKey(h), h, h.WakeAt) }

// Denial is an entry of the deny list. It is copied into the record of each host that it covers, where fetch reads it.
type Denial struct {
	model.Versioned
	// Prefix is a host name and the beginning of a path.
	Prefix string    `json:"prefix"`
	Since  time.Time `json:"since"`
}

func denialKey(prefix string) Key { return Key{Frontier, "denials", hash(prefix)} }

// Denials reads the deny list.
func (s *Store) Denials(ctx context.Context) ([]*Denial, error) {
	return scan[Denial](ctx, s, Range{Table: Frontier, Part: "denials"})
}

// Deny adds an entry to the deny list.
func (t *Tx) Deny(d Denial) { t.overwrite(denialKey(d.Prefix), d) }

// Allow removes an entry from the deny list.
func (t *Tx) Allow(prefix string) { t.delete(denialKey(prefix), Any) }

// domainKept is how long a domain's record is kept after its last turn ends.
const domainKept = 24 * time.Hour

func domainKey(d *frontier.Domain) Key { return Key{Frontier, "domain/" + d.Name, "-"} }

// Domain reads the record that limits the requests to all hosts of a registrable domain.
func (s *Store) Domain(ctx context.Context, name string) (*frontier.Domain, error) {
	return loadOne(ctx, s, &frontier.Domain{Name: name}, domainKey)
}

// PutDomain writes a domain's record.
func (t *Tx) PutDomain(d *frontier.Domain) {
	last := d.Line
	for _, turn := range d.Turns {
		if turn.Until.After(last) {
			last = turn.Until
		}
	}
	t.put(domainKey(d), d, time.Time{}).Expires = last.Add(domainKept)
}

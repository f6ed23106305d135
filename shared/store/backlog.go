package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/urls"
)

// backlogMark ends the name of a backlog's object. It lies among the refused links, and is kept and purged with them.
const backlogMark = "-backlog"

// IsBacklog reports whether an object under LinksPrefix holds a backlog.
func IsBacklog(key string) bool { return strings.HasSuffix(key, backlogMark+linesSuffix) }

// backlogLink is a line of a backlog's object. It has a number, since a purge may remove the lines before it.
type backlogLink struct {
	N int `json:"n"`
	model.Link
}

func backlogPart(source string) string { return "backlog/" + source }

func backlogKey(source string, b *frontier.Backlog) Key {
	return Key{Frontier, backlogPart(source), fmt.Sprintf("%s/%d/%s", b.Host, b.Lane, hash(b.Via))}
}

// Backlogs reads a host's backlogs, or with no host all of the source's, host by host.
func (s *Store) Backlogs(ctx context.Context, source, host string) ([]*frontier.Backlog, error) {
	r := Range{Table: Frontier, Part: backlogPart(source)}
	if host != "" {
		r.Prefix = host + "/"
	}
	return scan[frontier.Backlog](ctx, s, r)
}

// ReadBacklogs reads the backlogs that have the hosts, lanes and listings of the given ones.
func (s *Store) ReadBacklogs(ctx context.Context, source string, like ...*frontier.Backlog) ([]*frontier.Backlog, error) {
	blank := func(b *frontier.Backlog) *frontier.Backlog {
		return &frontier.Backlog{Host: b.Host, Lane: b.Lane, Via: b.Via}
	}
	return load(ctx, s, like, blank, func(b *frontier.Backlog) Key { return backlogKey(source, b) })
}

// NextBacklogHost returns the first host after the given one that has a backlog, or "".
func (s *Store) NextBacklogHost(ctx context.Context, source, after string) (string, error) {
	r := Range{Table: Frontier, Part: backlogPart(source), Limit: 1}
	if after != "" {
		r.After = after + "/~" // past every lane
	}
	first, err := scan[frontier.Backlog](ctx, s, r)
	if len(first) == 0 {
		return "", err
	}
	return first[0].Host, err
}

// PutBacklog writes a backlog's record, or deletes it if nothing is left.
func (t *Tx) PutBacklog(source string, b *frontier.Backlog) {
	if b.Left() > 0 {
		t.put(backlogKey(source, b), b, time.Time{}).Expires = b.Expires
	} else if b.Exists() {
		t.delete(backlogKey(source, b), b.Version)
	}
}

// PutBacklogLinks stores the links of a backlog under a new name, and returns the object's key.
func (s *Store) PutBacklogLinks(ctx context.Context, id model.RunID, name string, links []model.Link) (string, error) {
	lines := make([][]byte, len(links))
	for i, link := range links {
		line, err := Marshal(backlogLink{i, link})
		if err != nil {
			return "", err
		}
		lines[i] = append(line, '\n')
	}
	key := runObjectKey(LinksPrefix, id, name+backlogMark)
	return key + linesSuffix, s.putLines(ctx, key, lines...)
}

// BacklogLinks reads up to limit of the links that a backlog has left, and returns the Next that follows them.
func (s *Store) BacklogLinks(ctx context.Context, b *frontier.Backlog, limit int) (_ []model.Link, next int, err error) {
	data, err := s.read(ctx, b.Object)
	if err == nil {
		data, err = s.unpack(data)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("read %s: %w", b.Object, err)
	}
	lines := slices.Collect(bytes.Lines(data))
	at := func(i int) (line backlogLink) {
		if cause := json.Unmarshal(lines[i], &line); cause != nil {
			err = damaged(b.Object, cause)
		}
		return line
	}
	var links []model.Link
	for i := sort.Search(len(lines), func(i int) bool { return at(i).N >= b.Next }); i < len(lines); i++ {
		line := at(i)
		if len(links) == limit {
			return links, line.N, err
		}
		links = append(links, line.Link)
	}
	return links, b.Total, err
}

// asPending returns the record that a backlog's URL would have if it had been claimed. It must not be written.
func asPending(link model.Link, b *frontier.Backlog) *model.Seen {
	return &model.Seen{Versioned: b.Versioned, Link: link, Run: b.Run, Waiting: true}
}

// EachUnclaimed passes on, as pending and once each, the URLs of the backlogs that have no record. A host's backlogs
// must be adjacent. It skips objects that have expired, and after a damaged one it goes on and ends with ErrDamaged.
func (s *Store) EachUnclaimed(
	ctx context.Context, source string, backlogs []*frontier.Backlog, each func(*model.Seen) error,
) (damage error) {
	var passed map[string]bool
	for i, b := range backlogs {
		if i == 0 || b.Host != backlogs[i-1].Host {
			passed = map[string]bool{}
		}
		links, _, err := s.BacklogLinks(ctx, b, b.Total)
		if errors.Is(err, ErrDamaged) {
			damage, links = err, nil
		} else if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		for some := range slices.Chunk(links, listPage) {
			keys := model.Map(some, func(l model.Link) Key { return seenKey(source, l.URL) })
			items, err := s.tables.Get(ctx, keys)
			for i := 0; i < len(items) && err == nil; i++ {
				if key := keys[i].Sort; items[i].Version == 0 && !passed[key] {
					passed[key], err = true, each(asPending(some[i], b))
				}
			}
			if err != nil {
				return err
			}
		}
	}
	return damage
}

// EachBacklogged is EachUnclaimed for all of a source's backlogs.
func (s *Store) EachBacklogged(ctx context.Context, source string, each func(*model.Seen) error) error {
	backlogs, err := s.Backlogs(ctx, source, "")
	if err != nil {
		return err
	}
	return s.EachUnclaimed(ctx, source, backlogs, each)
}

// FindBacklogged returns a URL as pending if one of its host's backlogs has it, and otherwise nil.
func (s *Store) FindBacklogged(ctx context.Context, source, url string) (*model.Seen, error) {
	backlogs, err := s.Backlogs(ctx, source, urls.Host(url))
	for _, b := range backlogs {
		links, _, err := s.BacklogLinks(ctx, b, b.Total)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return nil, err
		}
		if i := slices.IndexFunc(links, func(l model.Link) bool { return l.URL == url }); i >= 0 {
			return asPending(links[i], b), nil
		}
	}
	return nil, err
}

package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
)

const (
	// maxInlineRobots is the largest compressed robots.txt that stays in its item.
	maxInlineRobots = 64 << 10
	robotsKept      = 30 * 24 * time.Hour
	cookiesKept     = 400 * 24 * time.Hour
)

// siteKey is the key of what a source knows about a site.
func siteKey(source, name string) Key {
	if model.IsJob(source) {
		return jobItem(source, name)
	}
	return Key{Frontier, name, source}
}

func robotsKey(source, origin string) Key { return siteKey(source, "robots/"+origin) }

// Robots reads a source's copy of an origin's robots.txt, with its text.
func (s *Store) Robots(ctx context.Context, source, origin string) (*frontier.Robots, []byte, error) {
	r, err := loadOne(ctx, s, &frontier.Robots{Origin: origin}, func(*frontier.Robots) Key {
		return robotsKey(source, origin)
	})
	packed := r.Body
	if err == nil && r.Object != "" {
		if packed, err = s.read(ctx, r.Object); errors.Is(err, ErrNotFound) {
			return &frontier.Robots{Origin: origin}, nil, nil
		}
	}
	if err != nil || len(packed) == 0 {
		return r, nil, err
	}
	text, err := s.unpack(packed)
	return r, text, err
}

// SaveRobots writes a source's copy of a robots.txt. The caller holds the lease of the origin's host.
func (s *Store) SaveRobots(ctx context.Context, source string, r frontier.Robots, text []byte) error {
	r.Body, r.Object = nil, ""
	if len(text) > 0 {
		r.Body = pack(text)
	}
	if len(r.Body) > maxInlineRobots {
		r.Object = fmt.Sprintf("%s%s/robots/%s", StagedPrefix, source, hash(string(text)+r.At.Format(time.DateOnly)))
		if err := s.bucket.Put(ctx, r.Object, r.Body); err != nil {
			return err
		}
		r.Body = nil
	}
	var t Tx
	t.overwrite(robotsKey(source, r.Origin), r).Expires = r.At.Add(robotsKept)
	_, err := s.CommitEach(ctx, &t)
	return err
}

type cookies struct {
	model.Versioned
	Jar []byte `json:"jar"`
	key Key
}

func cookiesKey(source, host string) Key { return siteKey(source, "cookies/"+host) }

// siteCookiesKey cannot be a host's, since no host's name starts with a star.
func siteCookiesKey(source, site string) Key { return cookiesKey(source, "*."+site) }

// Cookies reads a source's cookies for a host: those that its site shares, if it has a site, and then its own.
func (s *Store) Cookies(ctx context.Context, source, host, site string) (jar []byte, err error) {
	keys := []Key{cookiesKey(source, host)}
	if site != "" {
		keys = slices.Insert(keys, 0, siteCookiesKey(source, site))
	}
	records, err := load(ctx, s, keys, func(key Key) *cookies { return &cookies{key: key} },
		func(c *cookies) Key { return c.key })
	for _, c := range records {
		jar = append(jar, c.Jar...)
	}
	return jar, err
}

// UpdateSiteCookies changes the cookies that a site's hosts share. No lease protects them, so it may return
// ErrConflict.
func (s *Store) UpdateSiteCookies(
	ctx context.Context, source, site string, update func(jar []byte) []byte, now time.Time,
) error {
	key := siteCookiesKey(source, site)
	c, err := loadOne(ctx, s, &cookies{}, func(*cookies) Key { return key })
	if err != nil {
		return err
	}
	c.Jar = update(c.Jar)
	var t Tx
	t.put(key, c, time.Time{}).Expires = now.Add(cookiesKept)
	return s.Commit(ctx, &t)
}

// SaveCookies writes a host's cookies for a source. The caller holds the host's lease.
func (s *Store) SaveCookies(ctx context.Context, source, host string, jar []byte, now time.Time) error {
	var t Tx
	t.overwrite(cookiesKey(source, host), cookies{Jar: jar}).Expires = now.Add(cookiesKept)
	_, err := s.CommitEach(ctx, &t)
	return err
}

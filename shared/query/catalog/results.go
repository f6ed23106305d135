package catalog

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// Result is a URL's latest definite answer, or its latest of any kind while it has none.
type Result struct {
	model.Result
	Run   int    `cbor:"r"`
	Depth int    `cbor:"d"`
	Via   string `cbor:"v,omitzero"`
	Seed  bool   `cbor:"s,omitzero"`
	// The URL has had its body since this run and this time.
	Since int       `cbor:"n"`
	First time.Time `cbor:"f"`
}

// Removed reports whether the URL's rows have been purged or dropped, or have expired.
func (a Result) Removed() bool { return a.Rule == model.RuleRemoved }

// body returns the digest of the URL's body, if it has one.
func (a Result) body() string {
	if a.Outcome != model.OK {
		return ""
	}
	return a.Digest
}

// rank orders the URLs with one body. It does not depend on the order of fetching, so both homes
// choose the same original, and a copy that is found in a later run does not change the choice.
func (a Result) rank(url string) string {
	seed := "1"
	if a.Seed {
		seed = "0"
	}
	return number(a.Since) + seed + number(len(url)) + url
}

// replaces reports whether a takes the place of old. The files of an open run come in any order.
func (a Result) replaces(old Result) bool {
	later := cmp.Or(cmp.Compare(a.Run, old.Run), a.FetchedAt.Compare(old.FetchedAt)) >= 0
	if a.Definite() == old.Definite() || old.Removed() {
		return later
	}
	return a.Definite()
}

func (s *step) readRows(ctx context.Context, files []string) error {
	return s.source.Store.EachRows(ctx, files, func(file string, rows []model.Row, err error) error {
		switch {
		case errors.Is(err, store.ErrDamaged):
			s.Damage = cmp.Or(s.Damage, err)
		case err != nil && !errors.Is(err, store.ErrNotFound):
			return err
		}
		for line, row := range rows {
			if err := s.readRow(Ref{file, line, row.URL}, row); err != nil {
				return err
			}
		}
		s.applied.Set(file, true)
		return s.Err()
	})
}

func (s *step) readRow(at Ref, row model.Row) error {
	if row.FetchedAt.Before(s.source.Expired) {
		return nil
	}
	a := Result{Result: row.Result, Run: row.Number, Depth: row.Depth, Via: row.Via, Seed: row.Seed, Since: row.Number, First: row.FetchedAt}
	a.Status = a.ContentStatus()
	s.rows.Set(ended(row.URL)+moment(row.FetchedAt)+string(row.Outcome), a)
	s.state.Articles = s.state.Articles || row.Next != ""
	if !s.source.Expired.IsZero() {
		s.expiries.Set(moment(row.FetchedAt)+row.URL, a.body())
	}
	if a.body() == "" || (row.Content == nil && !row.Pruned) {
		return nil
	}
	c, err := newContent(at, row)
	s.contents.Set(row.Digest, c)
	s.digests.Set(row.Digest, true)
	return err
}

// settleResults finds each URL's current answer among its old one and its new rows.
func (s *step) settleResults() {
	var url string
	var old, now Result
	for key, a := range s.rows.All() {
		if next, _, _ := strings.Cut(key, "\x00"); next != url {
			s.putResult(url, old, now)
			url, old = next, s.results.Get(next)
			now = old
		}
		if a.Removed() && now.Outcome == "" {
			// The rows went before the catalog saw them, so it cannot tell what they did to other pages.
			s.state.Doubt = s.state.Run
		}
		if a.body() != "" && a.body() == now.body() {
			a.Since, a.First = now.Since, now.First
		}
		if a.replaces(now) {
			now = a
		}
	}
	s.putResult(url, old, now)
}

func (s *step) putResult(url string, old, now Result) {
	if url == "" {
		return
	}
	s.results.Set(url, now)
	s.urls.Set(url, nil)
	if old.body() == now.body() && old.rank(url) == now.rank(url) {
		return
	}
	if digest := old.body(); digest != "" {
		s.holders.Delete(ended(digest) + old.rank(url))
		s.digests.Set(digest, true)
	}
	if digest := now.body(); digest != "" {
		s.holders.Set(ended(digest)+now.rank(url), url)
		s.digests.Set(digest, true)
	}
}

// expire removes the answers and the contents whose rows have expired. The bucket deletes those late,
// so they go by their time.
func (c *Catalog) expire() {
	if c.source.Expired.IsZero() {
		return
	}
	var s *step
	for key, digest := range c.expiries.All() {
		limit := moment(c.source.Expired)
		if key >= limit {
			break
		}
		if s == nil {
			s = c.newStep()
		}
		c.expiries.Delete(key)
		at, url := key[:len(limit)], key[len(limit):]
		if old := c.results.Get(url); moment(old.FetchedAt) == at && !old.Removed() {
			now := Result{Run: old.Run, Depth: old.Depth, Via: old.Via}
			now.Outcome, now.Rule, now.Reason, now.FetchedAt = model.Skipped, model.RuleRemoved, "retention: its rows have expired", old.FetchedAt
			s.putResult(url, old, now)
		}
		if b := c.bodies.Get(digest); b.Content != nil && moment(b.Content.FetchedAt) == at {
			s.contents.Set(digest, &content{})
			s.digests.Set(digest, true)
		}
	}
	if s != nil {
		s.finish()
	}
}

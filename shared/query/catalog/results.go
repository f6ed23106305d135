package catalog

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// Result is a URL's latest definite fetch result or, while it has none, its latest of any kind.
type Result struct {
	model.Result
	Run   int    `cbor:"r"`
	Depth int    `cbor:"d"`
	Via   string `cbor:"v,omitzero"`
	Seed  bool   `cbor:"s,omitzero"`
	// The URL has had its body since this run and this time.
	Since int       `cbor:"n"`
	First time.Time `cbor:"f"`
	// Unedited is set if that body came with no edit of the page, or if a new release found the page to be a soft 404.
	Unedited bool `cbor:"u,omitzero"`
}

// Removed reports whether the URL's rows have been purged or dropped, or have expired.
func (r Result) Removed() bool { return r.Rule == model.RuleRemoved }

// body returns the digest of the URL's body, if it has one.
func (r Result) body() string {
	if r.Outcome != model.OK {
		return ""
	}
	return r.Digest
}

// rank orders the URLs with one body. It does not depend on the order of fetching, so both backends choose the same
// original, and a copy that is found in a later run does not change the choice.
func (r Result) rank(url string) string {
	seed := "1"
	if r.Seed {
		seed = "0"
	}
	rank := number(r.Since) + seed + number(len(url)) + url
	if r.Noindex() {
		rank = noindexRank + rank
	}
	return r.keepRank() + rank
}

// keepRank sorts a URL that is not kept after all others, so that it hides no copy that is.
func (r Result) keepRank() string {
	if r.Unkept {
		return noindexRank + noindexRank
	}
	return ""
}

// replaces reports whether r takes the place of old. The files of an open run come in any order.
func (r Result) replaces(old Result) bool {
	later := cmp.Or(cmp.Compare(r.Run, old.Run), r.FetchedAt.Compare(old.FetchedAt)) >= 0
	if r.Definite() == old.Definite() || old.Removed() {
		return later
	}
	return r.Definite()
}

func (s *step) readRows(ctx context.Context, files []string) error {
	return s.source.Store.EachRows(ctx, files, func(file string, rows []model.Row, err error) error {
		if err := s.Tolerate(err); err != nil {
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
	r := Result{Result: row.Result, Run: row.Number, Depth: row.Depth, Via: row.Via, Seed: row.Seed, Since: row.Number,
		First: row.FetchedAt, Unedited: row.Unedited}
	r.Status = r.ContentStatus()
	s.rows.Set(terminated(row.URL)+timeKey(row.FetchedAt)+string(row.Outcome), r)
	s.formatOne = s.formatOne || row.Format == 1
	s.state.Articles = s.state.Articles || row.Next != ""
	if !s.source.Expired.IsZero() {
		s.expiries.Set(timeKey(row.FetchedAt)+row.URL, r.body())
	}
	if r.body() == "" || (row.Content == nil && !row.Pruned) {
		return nil
	}
	c, err := newContent(at, row)
	if err != nil {
		return err
	}
	keysPass{s}.noteSelfKeyed(row, c)
	s.contents.Set(row.Digest, c)
	s.digests.Set(row.Digest, true)
	return nil
}

// settleResults finds each URL's current fetch result among its old one and its new rows.
func (s *step) settleResults() {
	var url string
	var old, now Result
	for key, r := range s.rows.All() {
		if next, _, _ := strings.Cut(key, "\x00"); next != url {
			s.putResult(url, old, now)
			url, old = next, s.results.Get(next)
			now = old
		}
		if r.Removed() && now.Outcome == "" {
			// The rows were removed before the catalog read them, so their effect on other pages is unknown.
			s.state.Doubt = s.state.Run
		}
		if r.body() != "" && r.body() == now.body() {
			r.Since, r.First, r.Unedited = now.Since, now.First, now.Unedited
		}
		if r.Outcome.Dead() && now.Outcome.Dead() {
			r.Unedited = now.Unedited
		}
		if r.replaces(now) {
			now = r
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
		s.bodyURLs.Delete(terminated(digest) + old.rank(url))
		s.digests.Set(digest, true)
	}
	if digest := now.body(); digest != "" {
		s.bodyURLs.Set(terminated(digest)+now.rank(url), url)
		s.digests.Set(digest, true)
	}
}

// expire removes the fetch results and contents whose rows have expired. It goes by their times, because the bucket
// deletes expired objects late.
func (c *Catalog) expire() {
	if c.source.Expired.IsZero() {
		return
	}
	var s *step
	for key, digest := range c.expiries.All() {
		limit := timeKey(c.source.Expired)
		if key >= limit {
			break
		}
		if s == nil {
			s = c.newStep()
		}
		c.expiries.Delete(key)
		at, url := key[:len(limit)], key[len(limit):]
		if old := c.results.Get(url); timeKey(old.FetchedAt) == at && !old.Removed() {
			now := Result{Run: old.Run, Depth: old.Depth, Via: old.Via}
			now.Outcome, now.Rule, now.FetchedAt = model.Skipped, model.RuleRemoved, old.FetchedAt
			now.Reason = "retention: its rows have expired"
			s.putResult(url, old, now)
		}
		if b := c.bodies.Get(digest); b.Content != nil && timeKey(b.Content.FetchedAt) == at {
			s.contents.Set(digest, &content{})
			s.digests.Set(digest, true)
		}
	}
	if s != nil {
		s.finish()
	}
}

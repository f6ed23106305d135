// Package purge removes what is stored for the URLs of a denied prefix, in either home. It may import
// the vocabulary, the rules and store.
package purge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"weft/shared/crawl"
	"weft/shared/store"
	"weft/shared/urls"
)

const seenPage = 1000

// Result is what a purge has done.
type Result struct {
	// URLs were forgotten, and Rows and Links (refused ones) removed.
	URLs, Rows, Links int
	// Waiting is the number of URLs outside the prefix whose stored copy was that of a purged one.
	Waiting int
	// Open names the sources that had an open run, whose answers may still be on their way to the bucket.
	Open []string
}

// Prefix purges an entry of the deny list from every source. If it is cut short, it can be run again.
func Prefix(ctx context.Context, s *store.Store, prefix string) (Result, error) {
	var result Result
	sources, err := s.Sources(ctx)
	if err != nil {
		return result, err
	}
	for _, source := range sources {
		last, err := s.Run(ctx, source.LastRun())
		if err != nil {
			return result, err
		}
		if last.Open() {
			result.Open = append(result.Open, source.Name)
		}
		p := &purge{store: s, source: source.Name, last: last, prefix: prefix, result: &result}
		if err := p.run(ctx); err != nil {
			return result, fmt.Errorf("purging source %s: %w", source.Name, err)
		}
	}
	return result, nil
}

// purge works on one source.
type purge struct {
	store  *store.Store
	source string
	last   *crawl.Run
	prefix string
	// lost holds the digests whose body or content goes with the denied rows.
	lost   map[string]bool
	result *Result
}

func (p *purge) denied(url string) bool {
	return url != "" && strings.HasPrefix(urls.DenyName(url), p.prefix)
}

// run removes the denied rows last, since they are what tells a second try which digests are lost.
func (p *purge) run(ctx context.Context) error {
	denied, err := p.survey(ctx)
	if err != nil {
		return err
	}
	if err := p.forgetOriginals(ctx); err != nil {
		return err
	}
	if err := p.forgetURLs(ctx); err != nil {
		return err
	}
	if len(p.lost) > 0 {
		files, err := p.store.RowFiles(ctx, p.source)
		if err != nil {
			return err
		}
		if err := p.dropRows(ctx, files, p.orphaned); err != nil {
			return err
		}
	}
	links, err := p.store.DropRefused(ctx, p.source, func(l crawl.RefusedLink) bool { return p.denied(l.URL) || p.denied(l.Via) })
	if p.result.Links += links; err != nil {
		return err
	}
	return p.dropRows(ctx, denied, func(row crawl.Row) bool { return p.denied(row.URL) })
}

func (p *purge) forgetOriginals(ctx context.Context) error {
	for digests := range slices.Chunk(slices.Collect(maps.Keys(p.lost)), store.MaxTransactItems) {
		err := p.commit(ctx, func(tx *store.Tx) error {
			for _, digest := range digests {
				tx.DeleteOriginal(p.source, digest)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// forgetURLs deletes the records of the denied URLs, and makes those whose copy is lost wait again.
func (p *purge) forgetURLs(ctx context.Context) error {
	for at := (crawl.Cursor{}); at.Part < store.SeenParts; {
		records, next, err := p.store.ScanSeen(ctx, p.source, at, seenPage)
		if err != nil {
			return err
		}
		var affected []string
		for _, seen := range records {
			if p.denied(seen.URL) || p.lost[seen.Last.Digest] {
				affected = append(affected, seen.URL)
			}
		}
		for some := range slices.Chunk(affected, store.MaxTransactItems) {
			if err := p.forget(ctx, some); err != nil {
				return err
			}
		}
		at = next
	}
	return nil
}

func (p *purge) forget(ctx context.Context, list []string) error {
	var forgotten, waiting int
	err := p.commit(ctx, func(tx *store.Tx) error {
		records, err := p.store.Seen(ctx, p.source, list...)
		forgotten, waiting = 0, 0
		for _, seen := range records {
			if p.denied(seen.URL) {
				tx.DeleteSeen(p.source, seen.URL)
				forgotten++
			} else if p.lost[seen.Last.Digest] {
				tx.PutSeen(p.source, p.waitAgain(seen))
				waiting++
			}
		}
		return err
	})
	if err == nil {
		p.result.URLs, p.result.Waiting = p.result.URLs+forgotten, p.result.Waiting+waiting
	}
	return err
}

func (p *purge) waitAgain(seen *crawl.Seen) *crawl.Seen {
	run := seen.Run
	if p.last.Open() {
		// The open run may have the URL in a chunk with its validators, and its 304 must settle nothing.
		run = min(run, p.last.ID.Number-1)
	}
	return &crawl.Seen{
		Versioned: seen.Versioned, Link: seen.Link, Run: run, History: seen.History,
		Waiting: true, Trouble: "purge: its stored copy was that of a denied URL",
	}
}

// commit builds and commits a transaction until no write of a running crawl comes between the two.
func (p *purge) commit(ctx context.Context, build func(*store.Tx) error) (err error) {
	const tries = 20
	for range tries {
		var tx store.Tx
		if err = build(&tx); err == nil {
			err = p.store.Commit(ctx, &tx)
		}
		if !errors.Is(err, store.ErrConflict) {
			break
		}
	}
	return err
}

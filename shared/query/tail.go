package query

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weftcrawl/weft/shared/budget"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/catalog"
	"github.com/weftcrawl/weft/shared/store"
)

// ErrBadCursor means that a cursor is not one that Tail has given for the run.
var ErrBadCursor = errors.New("not a cursor of this run")

// Cursor is a position among a run's results. The zero value is the start. It stays valid in any process for as long
// as the source is kept, and its text needs no escaping in a URL.
type Cursor struct{ arrival, file, line int }

func (c Cursor) String() string { return fmt.Sprintf("%d-%d-%d", c.arrival, c.file, c.line) }

// MarshalText returns the cursor's String.
func (c Cursor) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText undoes MarshalText, or returns ErrBadCursor.
func (c *Cursor) UnmarshalText(text []byte) error {
	var read Cursor
	_, err := fmt.Sscanf(string(text), "%d-%d-%d", &read.arrival, &read.file, &read.line)
	if err != nil || min(read.arrival, read.file, read.line) < 0 || read.String() != string(text) {
		return ErrBadCursor
	}
	*c = read
	return nil
}

// Result is what became of one URL in a run.
type Result struct {
	// Row has the URL's own content if its outcome is ok, also if it is a duplicate, says noindex or is a later page of
	// an article. The content is nil only if it is no longer stored.
	Row
	// Stored is the row as dedup wrote it.
	Stored model.Row
	// Next is the cursor that follows this result.
	Next Cursor
}

// Tail passes on the results that r.Run has stored after a cursor, in an order that is the same for every reader and
// only grows at its end. It stops at the first result that take refuses, or when there is no other yet. It returns
// the cursor to go on from, and ended once r.Run has ended and all of its results have been taken.
//
// A URL has one result in a run, or several after a detour for a cookie. Tail does not open the catalog, and its cost
// follows what it passes on. It needs the right to write to the tables.
func (r Reader) Tail(ctx context.Context, from Cursor, take func(Result) bool) (next Cursor, ended bool, err error) {
	t := &tail{Reader: r, at: from, take: take, files: budget.NewCache[string, []model.Row](keptBytes)}
	for {
		list, ended, err := arrivals(ctx, r.Store, r.Run, t.at.arrival)
		if len(list) == 0 {
			return t.at, ended, err
		}
		for _, entry := range list {
			if err := t.readArrival(ctx, entry); errors.Is(err, errEnough) {
				return t.at, false, nil
			} else if err != nil {
				return t.at, false, err
			}
		}
	}
}

// errEnough stops a Tail before the end of the stored results.
var errEnough = errors.New("enough for now")

// tail is the state of one call of Tail.
type tail struct {
	Reader
	at   Cursor
	take func(Result) bool
	// files holds the rows files in which the contents of duplicates were found.
	files *budget.Cache[string, []model.Row]
}

func (t *tail) readArrival(ctx context.Context, entry *store.Arrival) error {
	if t.at.file > len(entry.Files) {
		return errors.Join(ErrBadCursor, errNoSuchCursor)
	}
	err := t.Store.EachRows(ctx, entry.Files[t.at.file:], func(_ string, rows []model.Row, err error) error {
		// A file that is missing has expired, or has been emptied by a purge.
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		for ; t.at.line < len(rows); t.at.line++ {
			if err := t.offer(ctx, rows[t.at.line]); err != nil {
				return err
			}
		}
		t.at.file, t.at.line = t.at.file+1, 0
		return nil
	})
	if err == nil {
		t.at = Cursor{arrival: entry.Number + 1}
	}
	return err
}

func (t *tail) offer(ctx context.Context, row model.Row) (err error) {
	if row.Rule == model.RuleAsset && row.Unasked {
		return nil // it locates a robots.txt, or the data of a rendered page
	}
	fetched := catalog.Result{Result: row.Result, Run: row.Number, Depth: row.Depth, Via: row.Via}
	result := Result{Row: newRow(row.Source, row.URL, fetched), Stored: row, Next: t.at}
	result.Next.line++
	if row.Unkept {
		result.Outcome, result.Reason = model.Skipped, unkeptReason
	} else if row.Outcome == model.OK {
		if result.Content, err = t.content(ctx, row); err != nil {
			return err
		}
		result.placeContent()
	}
	if !t.take(result) {
		return errEnough
	}
	return nil
}

// content returns the content of a row's body, which only the first row with that body holds.
func (t *tail) content(ctx context.Context, row model.Row) (*model.Content, error) {
	if row.Content != nil {
		return row.DecodeContent()
	}
	originals, err := t.Store.Originals(ctx, row.Source, row.Digest)
	if err != nil || originals[0].Rows == "" {
		return nil, err
	}
	original := originals[0]
	rows, kept := t.files.Get(original.Rows)
	if !kept {
		rows, err = t.Store.Rows(ctx, original.Rows)
		switch missing := errors.Is(err, store.ErrNotFound); {
		case missing && t.Run.Open() && original.Run == t.Run.ID.Number:
			return nil, errEnough // the duplicate has overtaken its original
		case err != nil && !missing:
			return nil, err
		}
		t.files.Put(original.Rows, rows, sizeOf(rows))
	}
	holder := slices.IndexFunc(rows, func(other model.Row) bool {
		return other.Digest == row.Digest && other.Content != nil && other.Extraction == original.Extraction
	})
	if holder >= 0 {
		return rows[holder].DecodeContent()
	}
	// The body has been extracted again since, into a row that only the catalog could find.
	response, err := t.Store.Responses(row.Source).In(ctx, original.Rows, row.Digest)
	if response == nil {
		return nil, err
	}
	page, ok := t.Parse(t.Run.Settings, row.URL, *response)
	if !ok {
		return nil, nil
	}
	row.Content = page.Content
	return row.DecodeContent()
}

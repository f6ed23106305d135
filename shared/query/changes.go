package query

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/catalog"
	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
	"github.com/weftcrawl/weft/shared/store"
)

// maxDiffBytes bounds the texts that are compared, and so the time that a hostile page can take.
const maxDiffBytes = 1 << 20

// Change is a page that is new, changed or gone. Its JSON names are stable.
type Change struct {
	URL    string `json:"url"`
	Change string `json:"change"`
	Title  string `json:"title,omitzero"`
	// PageType is that of the page's content, or of its last if it is gone.
	PageType string `json:"page_type,omitzero"`
	// Status is the 404 or 410 of a page that is gone, or the 200 of a soft 404.
	Status int `json:"status,omitzero"`
	// Diff is a unified diff of a changed page's title, fields, records and text.
	Diff string `json:"diff,omitzero"`
}

// comparison pairs a URL's current entry with its page at an earlier time.
type comparison struct {
	Now  catalog.Entry
	Then catalog.Page
}

// Changes passes on the pages that are new, changed or gone since the given run. A failure, a block or a new
// extraction is not a change. Listings come last, since they mostly repeat what the other changes say.
func (r Reader) Changes(ctx context.Context, since int, emit func(Change) error) error {
	return r.read(ctx, catalog.ToRead, func(g *reading) error {
		from := catalog.Stamp{Run: since + 1}
		earlier, list := lsm.Scratch[catalog.Page](g.DB), lsm.Scratch[comparison](g.DB)
		for url, before := range g.Log(from) {
			if before.Changed.Before(from) {
				earlier.Set(url, before)
			}
		}
		g.Flush()
		for url, then := range earlier.All() {
			c := comparison{g.Entry(url), then}
			switch now := c.Now.Page; {
			case then.Unkept && now.Readable() && !now.EditedAfter(since):
				// Only its rules have changed.
			case then.Readable() && c.Now.Result.Outcome.Dead() && !c.Now.Result.Unedited:
				list.Set(then.Parts[0].Key()+url, c)
			case then.Readable() && now.Readable() && !now.SameContent(then) && now.EditedAfter(since),
				!then.Readable() && now.Exported():
				list.Set(now.Parts[0].Key()+url, c)
			}
		}
		listings := lsm.Scratch[*Change](g.DB)
		err := inStoredOrder(ctx, g, list, func(c comparison) error {
			var earlier []catalog.Ref
			if c.Then.Readable() {
				earlier = c.Then.Refs()
			}
			change, err := g.describe(ctx, c.Now, earlier)
			if change == nil || err != nil {
				return err
			}
			if change.PageType == model.PageTypeListing {
				listings.Set(change.URL, change)
				return nil
			}
			return emit(*change)
		})
		if err != nil {
			return err
		}
		g.Flush()
		for _, change := range listings.All() {
			if err := emit(*change); err != nil {
				return err
			}
		}
		return nil
	})
}

// Page returns a URL's current row with its text, and its last change of content. Either is nil if there is none.
func (r Reader) Page(ctx context.Context, url string) (row *Row, change *Change, err error) {
	err = r.read(ctx, catalog.ToRead, func(g *reading) error {
		e := g.Entry(url)
		if len(e.Page.Parts) == 0 || e.Page.Unkept {
			return nil
		}
		found, err := g.contentRow(ctx, e)
		row = &found
		if err == nil && len(e.Page.Earlier) > 0 {
			change, err = g.describe(ctx, e, e.Page.Earlier)
		}
		return err
	})
	return row, change, err
}

// describe compares a URL's page with its earlier content, if it had any. It returns nil if the two differ only in how
// they were extracted.
func (g *reading) describe(ctx context.Context, e catalog.Entry, earlier []catalog.Ref) (*Change, error) {
	after, err := g.findRows(ctx, e.Page.Refs())
	if err != nil {
		return nil, err
	}
	before, err := g.findRows(ctx, earlier)
	if err != nil {
		return nil, err
	}
	change := &Change{URL: e.URL, Change: Changed}
	switch {
	case e.Result.Outcome.Dead():
		change.Change, change.Status = Gone, e.Result.Status
	case len(earlier) == 0:
		change.Change = New
	case before == nil || after == nil:
		change.Diff = "(cannot be compared: one of the texts is no longer stored)\n"
	default:
		var edited bool
		if change.Diff, edited, err = g.edit(ctx, before, after); err != nil || !edited {
			return nil, err
		}
	}
	if after == nil {
		after = before
	}
	last, err := join(after)
	if last != nil {
		change.Title, change.PageType = last.Title, last.PageType
	}
	return change, err
}

func diffRows(before, after []model.Row) (string, error) {
	a, err := join(before)
	if err != nil {
		return "", err
	}
	b, err := join(after)
	if err != nil {
		return "", err
	}
	return diff(a, b), nil
}

func diff(before, after *model.Content) string {
	a, b := lines(before, before.Text), lines(after, after.Text)
	if a == b {
		// A link or a picture has changed.
		a, b = lines(before, before.Markdown), lines(after, after.Markdown)
	}
	if max(len(a), len(b)) > maxDiffBytes {
		return fmt.Sprintf("(too long to compare: %d bytes, then %d)\n", len(a), len(b))
	}
	text, err := udiff.ToUnified("before", "after", a, udiff.Lines(a, b), 1)
	if err != nil {
		return "(cannot be compared: " + err.Error() + ")\n"
	}
	return strings.TrimPrefix(text, "--- before\n+++ after\n")
}

// lines writes out all that counts as a change, with a line for each paragraph, field and record.
func lines(c *model.Content, main string) string {
	var b strings.Builder
	line := func(label string, v any) {
		text, _ := store.Marshal(v) // it was decoded from JSON
		fmt.Fprintf(&b, "%s: %s\n", label, text)
	}
	b.WriteString("title: " + c.Title + "\n")
	for _, name := range slices.Sorted(maps.Keys(c.Fields)) {
		line(name, c.Fields[name])
	}
	for _, record := range c.Records {
		line("record", record.Fields)
	}
	for text := range strings.Lines(main) {
		if len(c.Records) == 0 && strings.TrimSpace(text) != "" {
			b.WriteString(strings.TrimSuffix(text, "\n") + "\n")
		}
	}
	return b.String()
}

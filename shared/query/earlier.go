package query

import (
	"context"
	"slices"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/warc"
)

// Parser returns the page with the content that the settings give for a stored response, or false if they give none.
type Parser func(settings config.Settings, url string, response warc.Response) (model.Page, bool)

// mixedNote begins a diff of contents that could not be brought to one extraction.
const mixedNote = "(a response cannot be parsed again, so this also shows what a new release or new rules changed)\n"

// edit returns the diff between two versions of a page, each given as the rows of its parts. It reports false if they
// differ only in how they were extracted.
func (g *reading) edit(ctx context.Context, before, after []model.Row) (diff string, edited bool, err error) {
	both, note := slices.Concat(before, after), ""
	if slices.ContainsFunc(both, func(row model.Row) bool { return row.Extraction != both[0].Extraction }) {
		parsed, err := g.parseAgain(ctx, both)
		switch {
		case err != nil:
			return "", false, err
		case parsed == nil:
			note = mixedNote
		default:
			before, after = parsed[:len(before)], parsed[len(before):]
			if slices.EqualFunc(before, after, sameContent) {
				return "", false, nil
			}
		}
	}
	diff, err = diffRows(before, after)
	return note + diff, true, err
}

func sameContent(a, b model.Row) bool { return fresh.SameHash(a.ContentHash, b.ContentHash) }

// parseAgain returns the rows with the content that this release and the source's present rules give. It returns nil
// if one of their responses is no longer stored, or cannot be parsed.
func (g *reading) parseAgain(ctx context.Context, rows []model.Row) (parsed []model.Row, err error) {
	for _, row := range rows {
		response, err := g.responses.Get(ctx, row.Digest)
		if response == nil {
			return nil, err
		}
		page, ok := g.parse(g.settings, row.URL, *response)
		if !ok {
			return nil, nil
		}
		row.Content, row.ContentHash = page.Content, page.Yield.ContentHash
		parsed = append(parsed, row)
	}
	return parsed, nil
}

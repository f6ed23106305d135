package query

import (
	"context"
	"iter"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/catalog"
	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
)

// The values of a row's Change.
const (
	New     = model.ChangeNew
	Changed = model.ChangeChanged
	Gone    = model.ChangeGone
)

// Selection says which rows to export.
type Selection struct {
	// All asks for a row for every URL that was taken in, and not only for each distinct content.
	All bool
	// Unique leaves out near-duplicates, and HonorOptOuts the pages whose publishers have opted out.
	Unique, HonorOptOuts bool
	// KeepNoindex also asks for the pages that say noindex, as All does.
	KeepNoindex bool
	// OnNoindex, if not nil, is told how many pages stay out because they say noindex, if any do.
	OnNoindex func(pages int)
	// Since, if not nil, asks only for what differs from the export at the end of that run.
	Since *int
}

// has reports whether the export holds a page.
func (sel Selection) has(p catalog.Page) bool {
	return p.Exported() && (!sel.Unique || p.Like == "") && (!sel.HonorOptOuts || len(p.OptOuts) == 0) &&
		(!p.Noindex || sel.KeepNoindex || sel.All)
}

func (g *reading) reportNoindex(sel Selection) {
	if n := g.NoindexPages(); n > 0 && sel.OnNoindex != nil && !sel.KeepNoindex && !sel.All {
		sel.OnNoindex(n)
	}
}

// picked is a URL in an export.
type picked struct {
	catalog.Entry
	Change string
}

// Export passes on a source's current rows: those with content in the order in which it is stored, and then the others.
func (r Reader) Export(ctx context.Context, sel Selection, emit func(Row) error) error {
	return r.read(ctx, catalog.ToExport, func(g *reading) error {
		g.reportNoindex(sel)
		pages, others := lsm.Scratch[picked](g.DB), lsm.Scratch[picked](g.DB)
		for p := range g.pick(sel) {
			if sel.has(p.Page) {
				pages.Set(p.Page.Parts[0].Key(), p)
			} else {
				others.Set(p.URL, p)
			}
		}
		err := inStoredOrder(ctx, g, pages, func(p picked) error {
			row, err := g.contentRow(ctx, p.Entry)
			if row.Content == nil {
				return err
			}
			row.Change, row.Records = p.Change, nil
			return emit(row)
		})
		if err != nil {
			return err
		}
		for _, p := range others.All() {
			row := g.plainRow(p.Entry)
			row.Change = p.Change
			if p.Change == Gone {
				row.Run = max(row.Run, p.Page.Changed.Run)
			}
			if err := emit(row); err != nil {
				return err
			}
		}
		if !sel.All {
			return nil
		}
		return g.exportPending(ctx, r.Now, emit)
	})
}

// pick yields the URLs of an export, apart from the pending ones.
func (g *reading) pick(sel Selection) iter.Seq[picked] {
	var change string
	if sel.Since != nil {
		unseen, known := g.Unseen(*sel.Since)
		change = New
		if !known {
			// The user's index may hold any page in any state, so every page is reported.
			change = Changed
		} else if *sel.Since > 0 {
			return g.pickChanged(sel, unseen)
		}
	}
	return func(yield func(picked) bool) {
		for e := range g.Entries() {
			p := picked{e, change}
			switch {
			case sel.has(e.Page):
			case change == Changed && (e.Page.Changed.Run > 0 || e.Result.Removed()):
				p.Change = Gone
			case !sel.All || e.Result.Removed() || g.plainRow(e).Outcome == model.OK ||
				(sel.HonorOptOuts && len(e.Result.OptOuts) > 0):
				continue
			}
			if !yield(p) {
				return
			}
		}
	}
}

// pickChanged yields the URLs whose rows have changed from a stamp on. The user's index may have seen any of their
// states since, so a page that appeared and disappeared again is reported as gone.
func (g *reading) pickChanged(sel Selection, from catalog.Stamp) iter.Seq[picked] {
	first, ever := lsm.Scratch[bool](g.DB), lsm.Scratch[bool](g.DB)
	for url, before := range g.Log(from) {
		if before.Changed.Before(from) {
			first.Set(url, sel.has(before))
		}
		if sel.has(before) {
			ever.Set(url, true)
		}
	}
	g.Flush()
	return func(yield func(picked) bool) {
		for url, had := range first.All() {
			p := picked{Entry: g.Entry(url)}
			switch has := sel.has(p.Page); {
			case has && had:
				p.Change = Changed
			case has:
				p.Change = New
			case ever.Get(url):
				p.Change = Gone
			}
			if p.Change != "" && !yield(p) {
				return
			}
		}
	}
}

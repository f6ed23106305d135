package dashboard

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage/parse"
	"github.com/weftcrawl/weft/shared/urls"
)

// maxShown bounds a page's text and its diff, in bytes each.
const maxShown = 200_000

// lookup is the look-up form, and what it found.
type lookup struct {
	Sources     []string
	Source, URL string
	// Mistake says what is wrong with the form's input.
	Mistake     string
	Explanation *query.Explanation
	Page        *query.Row
	Text        string
	Diff        []diffLine
}

type diffLine struct{ Class, Text string }

func (d *dashboard) lookUp(r *http.Request) (page, error) {
	l := &lookup{Source: r.FormValue("source"), URL: strings.TrimSpace(r.FormValue("url"))}
	err := d.Open(r.Context(), func(b Backend) error { return l.read(r.Context(), b) })
	p := page{template: "lookup", code: http.StatusOK, Title: "Look up a URL", Data: l}
	if l.Mistake != "" {
		p.code = http.StatusBadRequest
	}
	return p, err
}

func (l *lookup) read(ctx context.Context, b Backend) error {
	sources, err := b.Store.Sources(ctx)
	if err != nil {
		return err
	}
	sources = slices.DeleteFunc(sources, func(s *model.Source) bool { return s.Runs == 0 })
	if len(sources) == 0 {
		return ErrNoData
	}
	for _, s := range sources {
		l.Sources = append(l.Sources, s.Name)
	}
	if len(sources) == 1 && l.Source == "" {
		l.Source = sources[0].Name
	}
	url, bad := seeds.Parse(l.URL)
	switch at := slices.Index(l.Sources, l.Source); {
	case l.URL == "":
	case bad != nil:
		l.Mistake = "That URL cannot be used: " + bad.Error() + "."
	case at < 0:
		l.Mistake = "Pick a source that has been crawled."
	default:
		return l.find(ctx, b, sources[at], url+urls.Route(l.URL))
	}
	return nil
}

func (l *lookup) find(ctx context.Context, b Backend, source *model.Source, url string) error {
	run, err := b.Store.Run(ctx, source.LastRun())
	if err != nil {
		return err
	}
	reader := query.Reader{Store: b.Store, Run: run, Now: b.Now, Expires: b.Expires, Parse: parse.Stored}
	// Only a URL with a body has a page.
	l.Explanation, err = reader.Why(ctx, url)
	if err != nil || l.Explanation.Digest == "" {
		return err
	}
	row, change, err := reader.Page(ctx, l.Explanation.URL)
	if row != nil && row.Content != nil {
		l.Page, l.Text = row, shorten(row.Text)
	}
	if change != nil {
		for line := range strings.Lines(shorten(change.Diff)) {
			class := map[byte]string{'+': "added", '-': "removed", '@': "place"}[line[0]]
			l.Diff = append(l.Diff, diffLine{class, strings.TrimSuffix(line, "\n")})
		}
	}
	return err
}

func shorten(text string) string {
	if len(text) <= maxShown {
		return text
	}
	return strings.ToValidUTF8(text[:maxShown], "") + "\n(cut short here; weft export and weft changes give all of it)"
}

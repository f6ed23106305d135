package query

import (
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/model"
)

func (h *history) chunks(sel Selection) (chunks []Chunk) {
	h.Helper()
	h.must(h.Chunks(h.Context(), sel, 200, func(c Chunk) error {
		chunks = append(chunks, c)
		return nil
	}))
	return chunks
}

func (h *history) wantChunks(since int, want ...string) {
	h.Helper()
	var got []string
	for _, c := range h.chunks(Selection{Since: &since}) {
		if c.ID == "" {
			c.Markdown = "all of " + c.URL
		}
		got = append(got, strings.TrimSpace(c.Change+" "+strings.Join(strings.Fields(c.Markdown), " ")))
	}
	if diff := gocmp.Diff(want, got); diff != "" {
		h.Errorf("since run %d (-want +got):\n%s", since, diff)
	}
}

// sections returns a page with a section for each text.
func sections(title string, texts ...string) model.Row {
	markdown := "# S\n\n" + strings.Join(texts, "\n\n# S\n\n")
	row := page("/", model.Content{Title: title, Text: markdown, Markdown: markdown})
	row.Digest = title + markdown
	return row
}

func TestSinceGivesOnlyTheChunksThatChanged(t *testing.T) {
	h := newHistory(t)
	h.run(sections("Fares", "dogs", "bicycles"))
	h.wantChunks(0, "new # S dogs", "new # S bicycles")
	h.run(sections("Fares", "cats", "dogs", "prams"))
	h.wantChunks(1, "gone", "new # S cats", "new # S prams")
	h.run(sections("Prices", "cats", "dogs"))
	h.wantChunks(2, "gone", "changed # S cats", "changed # S dogs")
	h.wantChunks(1, "gone", "gone", "new # S cats", "changed # S dogs")
	h.wantChunks(3)
	h.run(model.Row{Link: model.Link{URL: "/"}, Result: model.Result{Outcome: model.Gone}})
	h.wantChunks(3, "gone", "gone")
}

func TestNoiseIsNoChangeAndLeavesNoChunkBehind(t *testing.T) {
	h := newHistory(t)
	h.run(sections("", "dogs", "5 minutes ago"))
	h.run(sections("", "dogs", "9 minutes ago"))
	h.wantChunks(1)
	h.run(sections("", "cats", "9 minutes ago"))
	h.wantChunks(2, "gone all of /", "new # S cats", "new # S 9 minutes ago")
	h.run(sections("", "prams", "9 minutes ago"))
	h.wantChunks(3, "gone", "new # S prams")
}

func TestAPageWithoutMarkdownGivesItsText(t *testing.T) {
	h := newHistory(t)
	h.run(page("/", model.Content{Text: "# <b>plain"}))
	h.wantChunks(0, "new ``` # <b>plain ```")
}

func TestALostCatalogReplacesEveryPage(t *testing.T) {
	h := newHistory(t)
	h.run(sections("", "dogs"))
	h.run(sections("", "cats"))
	h.chunks(Selection{})
	h.must(h.Store.DeleteCatalogObjects(h.Context(), "a", func(string) bool { return true }))
	h.wantChunks(1, "gone all of /", "new # S cats")
}

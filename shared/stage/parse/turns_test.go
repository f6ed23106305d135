package parse

import (
	"fmt"
	"testing"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
)

func TestDepthAlongRelNext(t *testing.T) {
	p := &plan{Plan: &stage.Plan{Settings: config.Default()}}
	for _, c := range []struct {
		path         string
		turns, depth int
	}{
		{"/news/page/%d/", 1, 1}, {"/news/page/%d/", 100, 1}, {"/news/page/%d/", 101, 2}, {"/news?after=%x", 250, 3},
		{"/manual/%c.html", 10, 10},
	} {
		url := func(i int) string { return "https://example.org" + fmt.Sprintf(c.path, 'a'+i) }
		link := model.Link{URL: url(0)}
		for i := range c.turns {
			link, _ = p.linkFrom(&link, &extract.Document{}, extract.Link{URL: url(i + 1), Kind: extract.Sibling})
		}
		if link.Depth != c.depth {
			t.Errorf("%d turns of %s lead to depth %d, want %d", c.turns, c.path, link.Depth, c.depth)
		}
	}
	p.MaxDepth = 2
	second := model.Link{URL: "https://example.org/?page=2", Depth: 1, Turns: 1}
	third := extract.Link{URL: "https://example.org/?page=3", Kind: extract.Sibling}
	if link, _ := p.linkFrom(&second, &extract.Document{}, third); link.Depth != 2 {
		t.Errorf("with a low max_depth, a turn leads to depth %d", link.Depth)
	}
}

package urls

import "testing"

func TestOnPathSearchesOnlyThePath(t *testing.T) {
	for _, c := range []struct {
		pattern, url string
		matches      bool
	}{
		{"^/blog/", "https://a.example/blog/one", true},
		{"^/blog/", "https://a.example/old/blog/one", false},
		{"blog", "https://blog.example/about?from=blog", false},
		{`news|\.pdf$`, "https://a.example/a.pdf?v=2", true},
		{"^/café$", "https://a.example/caf%C3%A9", true},
	} {
		p, err := NewPatterns(nil, []string{OnPath(c.pattern)})
		if err != nil {
			t.Fatal(err)
		}
		if got := p.Excluded(c.url).Rule != ""; got != c.matches {
			t.Errorf("%s in %s: got %t", c.pattern, c.url, got)
		}
	}
}

func TestAPathPatternDoesNotAskForTheActionsInAQuery(t *testing.T) {
	p, err := NewPatterns([]string{OnPath(".*")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := p.Action("https://a.example/index.php?title=Tides&action=edit").Rule; got != "edit_form" {
		t.Errorf("the edit link is refused by %q", got)
	}
}

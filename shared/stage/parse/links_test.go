package parse

import (
	"testing"

	"github.com/weftcrawl/weft/shared/config"
)

func TestNextNumber(t *testing.T) {
	page, offset := config.Paginate{Param: "page", Start: 1, Step: 1}, config.Paginate{Param: "page[offset]", Step: 50}
	for _, c := range []struct {
		query, want string
		by          config.Paginate
	}{
		{"", "?page=2", page},
		{"?q=a", "?q=a&page=2", page},
		{"?page=9&q=a", "?page=10&q=a", page},
		{"?subpage=4&Page=4", "?subpage=4&Page=4&page=2", page},
		{"?page=first", "?page=2", page},
		{"?page", "?page=2", page},
		{"", "?page[offset]=50", offset},
		{"?page%5boffset%5d=50", "?page%5boffset%5d=100", offset},
	} {
		const list = "http://a.localhost/list"
		if got := nextNumber(list+c.query, c.by); got != list+c.want {
			t.Errorf("after %q comes %q, want %q", c.query, got, c.want)
		}
	}
}

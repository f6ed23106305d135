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

func TestOtherPagesOf(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"/t?id=7&page=9", "/t?id=7&page=10"}:     true,
		{"/t/7/page-2", "/t/7/page-3"}:            true,
		{"/news/page/2/", "/news/page/3/"}:        true,
		{"/t?start=20&id=7", "/t?start=40&id=7"}:  true,
		{"/t?id=7&page=9", "/t?id=8&page=9"}:      false,
		{"/news/page/2/", "/news/page/2/photos/"}: false,
		{"/chapter/2", "/chapter/3"}:              false,
	} {
		if got := otherPagesOf("http://a.localhost" + pair[0])("http://a.localhost" + pair[1]); got != want {
			t.Errorf("%v: got %v", pair, got)
		}
	}
}

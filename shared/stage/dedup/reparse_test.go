package dedup_test

import (
	"errors"
	"testing"

	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/stage/parse"
	st "github.com/weftcrawl/weft/shared/stage/stagetest"
)

func TestAPageThatAReparseCouldReadIsNotNewInTheNextRecrawl(t *testing.T) {
	c := st.New(t, map[string]string{"/": article})
	c.Parse = parse.New(c.Env, func(extract.Input, extract.Options) (*extract.Document, error) {
		return nil, errors.New("this release cannot read it")
	})
	reader := query.Reader{Store: c.Store, Run: c.Finish(c.Open(model.Crawl, "/"))}

	c.Parse = parse.New(c.Env, nil)
	in := c.Request(model.Reparse)
	in.Stored = func(yield func(model.Page) error) error { return reader.StoredPages(t.Context(), yield) }
	c.Finish(st.Must(c.Seed.Open(t.Context(), in)))
	if seen := c.Seen("/"); !seen.Good() || seen.Latest().Outcome != model.OK {
		t.Errorf("the URL's record is %+v", seen)
	}
	if response := st.Must(c.Store.Responses("test").Get(t.Context(), c.Seen("/").Last.Digest)); response == nil {
		t.Error("the stored response cannot be found by its digest")
	}
	if counts := c.Finish(c.Open(model.RecrawlAll, "/")).Counts; counts.New+counts.Changed != 0 {
		t.Errorf("the recrawl counts %+v", counts)
	}
}

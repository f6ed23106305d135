package parse

import (
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/warc"
)

// Reread parses a stored response again, for what a row leaves out: the main content as HTML, and all of the page's
// links, with its images and those marked nofollow. store.Responses finds the response by a row's digest.
func Reread(settings config.Settings, url string, response warc.Response) (*extract.Document, error) {
	p, err := newPlan(planFor(settings, url))
	if err != nil {
		return nil, err
	}
	options := &p.extract[0]
	options.HTML, options.Images, options.IgnoreNofollow = true, true, true
	return p.document(extract.Parse, stage.ParserInput(url, response))
}

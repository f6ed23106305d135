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
	p, err := newPlan(&stage.Plan{Settings: settings})
	if err != nil {
		return nil, err
	}
	p.extract.HTML, p.extract.Images, p.extract.IgnoreNofollow = true, true, true
	return p.document(extract.Parse, stage.ParserInput(url, response))
}

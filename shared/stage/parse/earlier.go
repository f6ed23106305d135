package parse

import (
	"context"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/warc"
)

// maxEarlier is how many earlier responses one step reads. Each takes several requests, and the step must end within
// its function's timeout.
const maxEarlier = 500

// compareWithEarlier sets page.Unedited. Content hashes show an edit only if one extraction gave both. So if the URL's
// record is of another extraction, it parses the earlier response again, and puts what that yields into seen for the
// detection of outages. Without that response, a page with other bytes counts as edited.
func (j *job) compareWithEarlier(ctx context.Context, page *model.Page, seen *model.Seen) error {
	hash, soft404 := page.Yield.ContentHash, page.Result.Rule == model.RuleSoft404
	switch {
	case !seen.Good() || (hash == "" && !soft404) || fresh.SameHash(hash, seen.Kept.ContentHash):
		return nil
	case page.Result.Digest == seen.Last.Digest:
		page.Unedited = true
		return nil
	case page.Extraction == seen.Kept.Extraction:
		return nil
	}
	j.earlier++
	response, err := j.responses.Get(ctx, seen.Last.Digest)
	if response == nil {
		return err
	}
	if err := j.roomToParse(ctx, stage.ParserInput(seen.URL, *response)); err != nil {
		return err
	}
	if earlier, ok := j.plan.parseStored(j.parser, seen.URL, *response); ok {
		page.Unedited = fresh.SameHash(hash, earlier.Yield.ContentHash) || (soft404 && earlier.Result.Rule == model.RuleSoft404)
		seen.Kept.Yield, seen.Kept.Text = earlier.Yield, earlier.Outage.Text
	}
	return nil
}

// parseStored returns the page with the content of a stored response, or false if that cannot be parsed.
func (p *plan) parseStored(parser Parser, url string, response warc.Response) (model.Page, bool) {
	page := model.Page{Link: model.Link{URL: url}, Result: model.Result{Digest: response.Digest, FetchedAt: response.Date}}
	doc, err := p.document(parser, stage.ParserInput(url, response))
	if err == nil {
		page.Yield.Type = doc.Type
		if doc.NotFound {
			page.Result.Rule = model.RuleSoft404
		}
		err = p.takeContent(&page, doc)
	}
	return page, err == nil
}

// Stored returns the page with the content that the settings give for a stored response, or false if they give none.
func Stored(settings config.Settings, url string, response warc.Response) (model.Page, bool) {
	p, err := newPlan(planFor(settings, url))
	if err != nil {
		return model.Page{}, false
	}
	return p.parseStored(extract.Parse, url, response)
}

// planFor returns a plan outside any run, whose only kind of page is that of the URL.
func planFor(settings config.Settings, url string) *stage.Plan {
	return stage.NewPlan(&model.Run{Settings: settings.For(url)})
}

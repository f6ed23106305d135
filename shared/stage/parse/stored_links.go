package parse

import (
	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/urls"
)

// LinkParser returns a document that has only Links and Nofollow, with their texts. It is safe for concurrent use.
type LinkParser func(extract.Input) (*extract.Document, error)

// NewLinkParser finds the links of stored responses as the run would, but for the assets.
func NewLinkParser(run *model.Run) (LinkParser, error) {
	p, err := newPlan(stage.NewPlan(run))
	if err != nil {
		return nil, err
	}
	for i := range p.extract {
		options := &p.extract[i]
		options.OnlyLinks, options.Assets, options.Rules = true, false, nil
	}
	return func(in extract.Input) (*extract.Document, error) {
		doc, err := p.document(extract.Parse, in)
		if err != nil {
			return nil, err
		}
		for _, links := range [][]extract.Link{doc.Links, doc.Nofollow} {
			for i := range links {
				links[i].URL = urls.Without(links[i].URL, p.Params)
			}
		}
		return &extract.Document{Links: doc.Links, Nofollow: doc.Nofollow}, nil
	}, nil
}

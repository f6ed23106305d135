package extract

import (
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/extract/rules"
)

// Rules are a source's compiled content rules. They are safe for concurrent use, and nil means none.
type Rules = rules.Set

// Record is one item that content.each found.
type Record = rules.Record

// The names in Document.Warnings.
const (
	SelectMatchedNothing = rules.SelectMatchedNothing // the automatic main content is used instead
	EachMatchedNothing   = rules.EachMatchedNothing
	BadRecord            = rules.BadRecord     // an item that is left out
	FieldTooLarge        = rules.FieldTooLarge // a field of the page that is left out
	SitemapCut           = "sitemap_cut"       // a limit kept the rest of a sitemap from being read
)

// Compile checks a source's content rules, and returns nil if it has none.
func Compile(c config.Content) (*Rules, error) { return rules.Compile(c) }

func (doc *Document) setResult(r rules.Result) {
	doc.Fields, doc.Records, doc.Warnings = r.Fields, r.Records, r.Warnings
}

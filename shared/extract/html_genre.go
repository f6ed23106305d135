package extract

import (
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/extract/maintext"
)

// genre returns what the page's metadata calls it.
func (p *page) genre(doc *Document) maintext.Genre {
	isOneOf := func(types ...string) bool {
		return slices.ContainsFunc(p.linkedData, func(data string) bool { return containsAny(data, types...) })
	}
	switch {
	case isOneOf(`"DiscussionForumPosting"`, `"QAPage"`) || p.forum:
		return maintext.Forum
	case doc.Published != "" || strings.EqualFold(p.meta["og:type"], "article") || isOneOf(`Article"`, `"BlogPosting"`):
		return maintext.Article
	}
	return maintext.Unknown
}

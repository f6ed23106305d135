package extract

import (
	"strings"

	"github.com/weftcrawl/weft/shared/extract/maintext"
)

// genre returns what the page's metadata calls it.
func (p *page) genre() maintext.Genre {
	declared := p.meta.Declared
	article := declared.Published || declared.OGType == "article"
	for name := range declared.Types {
		article = article || strings.HasSuffix(name, "Article") || name == "BlogPosting"
	}
	switch {
	case declared.Types["DiscussionForumPosting"]+declared.Types["QAPage"] > 0:
		return maintext.Forum
	case article:
		return maintext.Article
	}
	return maintext.Unknown
}

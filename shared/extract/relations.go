package extract

import (
	"strings"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A relation is a link element, or a link of the Link header. Both say the same things in the same words.
type relation struct{ target, rel, mime, title, lang string }

// href returns the relation as a link, and whether it leads to more of the site. Other alternates than translations
// and feeds are the same page in another format.
func (r relation) href() (href, bool) {
	h := href{value: r.target, nofollow: hasWord(r.rel, "nofollow")}
	switch alternate := hasWord(r.rel, "alternate"); {
	case r.target == "":
		return h, false
	case isSibling(r.rel):
		h.kind = Sibling
	case alternate && r.isFeed():
		h.kind = Feed
		return h, !r.isAboutComments()
	default:
		return h, alternate && r.lang != ""
	}
	return h, true
}

func isSibling(rel string) bool {
	return rel != "" && (hasWord(rel, "next") || hasWord(rel, "prev") || hasWord(rel, "previous"))
}

func (r relation) isFeed() bool {
	switch essence(r.mime) {
	case "application/rss+xml", "application/atom+xml", "application/feed+json":
		return true
	case "application/json": // the type of JSON Feed 1.0, but also of a page's twin in an API
		return hasWord(r.title, "feed") || strings.HasSuffix(r.target, "feed.json") ||
			strings.Contains(r.target, "/feed/json")
	}
	return false
}

// isAboutComments finds the feeds of comments, of which a blog has one for each post.
func (r relation) isAboutComments() bool {
	url, title := strings.ToLower(r.target), strings.ToLower(r.title)
	return dom.ContainsAny(url, "/comments/", "/comments.", "comments-rss", "comments-atom", "commentsrss") ||
		strings.HasSuffix(url, "/comments") || strings.HasSuffix(title, "comments") ||
		dom.ContainsAny(title, "comments feed", "comment feed", "comments on", "comments for", "comments rss",
			"kommentar", "commentaires", "comentarios", "комментари")
}

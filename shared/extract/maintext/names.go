package maintext

import "strings"

func classHint(classes string) hint {
	var h hint
	shown := false
	for class := range strings.FieldsSeq(classes) {
		switch class {
		case "hidden", "hide", "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "headerlink",
			"permalink", "robots-nocontent":
			h |= hidden
		case "contents":
			h |= toc
		default:
			// A utility class, such as "md:block", is about looks and not purpose.
			if !strings.ContainsAny(class, ":[") {
				h |= nameHint(class)
			} else if strings.HasSuffix(class, ":block") || strings.HasSuffix(class, ":flex") {
				shown = true
			}
		}
	}
	if shown {
		h &^= hidden
	}
	return h
}

// nameHint returns the hints in the words of a class or id.
func nameHint(name string) hint {
	var h hint
	first, subject, endsInBody := true, false, false
	for word := range words(name) {
		endsInBody = false
		switch string(word) {
		case "has", "with", "no", "not", "is", "without", "and":
			return h // what follows describes a state, as in "has-sidebar"
		case "embed", "tweet":
			return h &^ boilerplate // a quoted post, as in "social-embed"
		case "tag", "category", "format", "topic":
			if first && len(word) < len(name) {
				return 0 // a blog's label for the post, as in "tag-social-media"
			}
		case "article", "entry", "post", "story":
			subject = true
		case "body", "content", "text":
			endsInBody = subject
		}
		h, first = h|wordHint(word), false
	}
	if endsInBody && h == 0 {
		return body
	}
	return h
}

func wordHint(word []byte) hint {
	switch string(word) {
	case "nav", "navbar", "navigation", "navheader", "navfooter", "menu", "mainmenu", "submenu", "topbar", "toolbar",
		"masthead", "logo", "tagline", "breadcrumb", "breadcrumbs", "pagination", "pager", "sidebar", "rail", "footer",
		"skip", "jump", "printfooter", "noprint", "catlinks",
		"ad", "ads", "advert", "adverts", "advertisement", "advertising", "adsbygoogle", "sponsor",
		"sponsored", "promo", "banner", "outbrain", "taboola", "share", "shares", "sharing", "sharedaddy", "addthis",
		"social", "follow", "related", "relatedposts", "recommended", "recommendations", "trending", "popular", "recirc",
		"newsletter", "subscribe", "subscription", "signup", "cta",
		"cookie", "cookies", "consent", "gdpr", "modal", "popup", "dropdown", "tooltip":
		return boilerplate
	case "comment", "comments", "commentlist", "disqus", "respond", "replies":
		return comment
	case "byline":
		return articleMeta | byline
	case "caption", "credit", "credits":
		return articleMeta | caption
	case "author":
		return articleMeta | person
	case "user", "username", "poster", "creator", "hnuser", "nickname":
		return person
	case "date", "timestamp", "published":
		return articleMeta | date
	case "signature", "sig", "badge", "badges", "reputation", "joined", "extras", "likes", "reactions":
		return signature
	case "bio", "meta", "metadata", "postmeta",
		"postmetadata", "tags", "header", "headline", "gallery", "slideshow", "carousel", "copyright", "disclaimer",
		"print", "btn", "button", "teaser", "dek", "standfirst", "subtitle":
		return articleMeta
	case "toc", "toctree":
		return toc
	case "note", "footnote", "footnotes", "admonition", "callout", "warning", "tip", "topic":
		return note
	}
	return 0
}

// isAdLabel reports whether a paragraph only marks the place of an advert.
func isAdLabel(text string) bool {
	switch strings.ToLower(strings.Trim(text, " \t\n-–—:.")) {
	case "ad", "advert", "advertisement", "sponsored", "anzeige", "werbung", "publicité", "publicidad",
		"publicidade", "pubblicità", "reklama", "реклама", "iklan", "広告", "广告", "광고":
		return true
	}
	return false
}

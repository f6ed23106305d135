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

// nameHint returns the hints in the words of a class or id, which hyphens, underscores,
// digits or capitals separate.
func nameHint(name string) hint {
	var h hint
	var buf [24]byte
	word, first, subject := buf[:0], true, false
	for i := 0; i <= len(name); i++ {
		var c byte
		if i < len(name) {
			c = name[i]
		}
		letter := 'a' <= c|0x20 && c|0x20 <= 'z'
		if len(word) > 0 && (!letter || c < 'a' && name[i-1] >= 'a') {
			switch string(word) {
			case "has", "with", "no", "not", "is", "without", "and":
				return h // what follows describes a state, as in "has-sidebar"
			case "embed", "tweet":
				return h &^ boilerplate // a quoted post, as in "social-embed"
			case "tag", "category", "format", "topic":
				if first && i < len(name) {
					return 0 // a blog's label for the post, as in "tag-social-media"
				}
			case "article", "entry", "post", "story":
				subject = true
			case "body", "content", "text":
				if subject && i == len(name) && h == 0 {
					h |= body
				}
			}
			h |= wordHint(word)
			word, first = buf[:0], false
		}
		if letter && len(word) < len(buf) {
			word = append(word, c|0x20)
		}
	}
	return h
}

func wordHint(word []byte) hint {
	switch string(word) {
	case "nav", "navbar", "navigation", "navheader", "navfooter", "menu", "mainmenu", "submenu", "topbar", "toolbar",
		"masthead", "logo", "tagline", "breadcrumb", "breadcrumbs", "pagination", "pager", "sidebar", "rail", "footer",
		"skip", "ad", "ads", "advert", "adverts", "advertisement", "advertising", "adsbygoogle", "sponsor",
		"sponsored", "promo", "banner", "outbrain", "taboola", "share", "shares", "sharing", "sharedaddy", "addthis",
		"social", "follow", "related", "relatedposts", "recommended", "recommendations", "trending", "popular", "recirc",
		"newsletter", "subscribe", "subscription", "signup", "cta",
		"cookie", "cookies", "consent", "gdpr", "modal", "popup", "dropdown", "tooltip":
		return boilerplate
	case "comment", "comments", "commentlist", "disqus", "respond", "replies":
		return comment
	case "byline":
		return articleMeta | byline
	case "caption", "credit", "credits", "author", "bio", "date", "timestamp", "published", "meta", "metadata", "postmeta",
		"postmetadata", "tags", "header", "headline", "gallery", "slideshow", "carousel", "copyright", "disclaimer",
		"print", "btn", "button", "teaser", "dek", "standfirst", "subtitle", "noprint":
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

package extract

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/challenge"
	"github.com/weftcrawl/weft/shared/extract/dom"
)

const (
	// shellText is the most text that an app shell has outside its menus, and
	// shellMenus the most inside them, in bytes other than white space.
	shellText  = 200
	shellMenus = 3000
	// maxLoader is the length of the longest script that may be only a tracker's loader.
	maxLoader = 2000
)

// NeedsScript reports whether a response is an HTML page that is empty, or nearly
// so, until its scripts run. It builds no tree, and stops at the first paragraph
// of an ordinary page. It is false for a challenge, which a browser must not solve.
func NeedsScript(in Input) bool {
	if TypeOf(in.ContentType, in.Body[:min(len(in.Body), sniffLen)]) != "html" {
		return false
	}
	s := shell{page: bytes.TrimPrefix(in.Body, []byte("\ufeff"))}
	if !s.scan() || !s.scripted {
		return false
	}
	text := strings.ToLower(string(s.text))
	expectsScript := s.slot || dom.ContainsAny(text, "loading", "pleasewait", "javascript")
	return (expectsScript || text == "" && !s.media) && challenge.InHeader(in.Header) == "" &&
		challenge.InMarkup(in.Body, "") == ""
}

// A shell holds what a scan finds of a page with little text.
type shell struct {
	page     []byte
	text     []byte // outside menus, without white space
	menus    int    // the amount of text in menus
	inMenu   int    // how many menus are open
	scripted bool   // it has a script that is no tracker
	slot     bool   // it has a place for a script to fill, or asks for JavaScript
	media    bool   // it shows a picture, a frame or a form
}

// scan reports false as soon as the page has too much text to be a shell.
func (s *shell) scan() bool {
	var last dom.Tag
	for at := 0; at < len(s.page); {
		t, _ := dom.NextTag(s.page, at)
		before := len(s.text)
		if !s.read(s.page[at:t.Start]) {
			return false
		}
		if len(s.text) > before {
			last = dom.Tag{}
		}
		at = t.End
		if len(t.Name) == 0 {
			continue
		}
		if t.Closing && !last.Closing && s.inMenu == 0 && bytes.EqualFold(t.Name, last.Name) {
			s.slot = s.slot || s.isSlot(last)
		}
		last, at = t, s.tag(t)
	}
	return true
}

func (s *shell) read(text []byte) bool {
	for _, c := range text {
		switch {
		case c <= ' ':
		case s.inMenu > 0:
			s.menus++
		default:
			s.text = append(s.text, c)
		}
		if len(s.text) > shellText || s.menus > shellMenus {
			return false
		}
	}
	return true
}

// tag records what a tag says of the page, and returns the offset at which to go on scanning.
func (s *shell) tag(t dom.Tag) int {
	a := t.Atom()
	switch {
	case a == atom.Nav || a == atom.Header || a == atom.Footer || a == atom.Aside || a == atom.Template:
		if t.Closing {
			s.inMenu = max(s.inMenu-1, 0)
		} else {
			s.inMenu++
		}
	case t.Closing:
	case a == atom.Img || a == atom.Video || a == atom.Iframe || a == atom.Frame || a == atom.Form:
		s.media = s.media || s.inMenu == 0 && s.attr(t, "width") != "1"
	case a == atom.Script || a == atom.Noscript || a == atom.Style || a == atom.Title:
		end := t.End
		if s.page[t.End-2] != '/' {
			end = dom.RawEnd(s.page, t.End, a.String())
		}
		if body := s.page[t.End:end]; a == atom.Script {
			s.script(t, body)
		} else if a == atom.Noscript {
			s.slot = s.slot || bytes.Contains(bytes.ToLower(body[:min(len(body), maxLoader)]), []byte("javascript"))
		}
		return end
	}
	return t.End
}

func (s *shell) script(t dom.Tag, body []byte) {
	if kind := s.attr(t, "type"); kind != "" && kind != "module" && !dom.ContainsAny(kind, "script", "babel") {
		return
	}
	if len(body) <= maxLoader && dom.ContainsAny(s.attr(t, "src")+string(body), "analytics", "gtag", "googletag",
		"dataLayer", "_gaq", "_paq", "matomo", "piwik", "plausible", "fbq(", "fbevents", "hotjar", "metrika",
		"statcounter", "goatcounter", "umami", "clarity.ms", "beacon", "tracker", "tracking", "adsbygoogle",
		"doubleclick", "/cdn-cgi/") {
		return
	}
	s.scripted = true
	s.slot = s.slot || bytes.Contains(body, []byte("document.write")) || bytes.Contains(body, []byte("document.body."))
}

// isSlot reports whether an element that was found empty is one that a script would fill.
func (s *shell) isSlot(t dom.Tag) bool {
	switch t.Atom() {
	case atom.Main, atom.Article, atom.Tbody:
		return true
	case atom.Div, atom.Section, atom.Ul, atom.Ol, atom.Table:
		id := s.attr(t, "id")
		return id != "" && !dom.ContainsAny(id, "fb-root", "cookie", "consent", "modal", "overlay", "banner", "top", "-ad",
			"ad-")
	}
	return bytes.ContainsRune(t.Name, '-')
}

func (s *shell) attr(t dom.Tag, name string) string {
	for key, value := range t.Attrs(s.page) {
		if bytes.EqualFold(key, []byte(name)) {
			return strings.ToLower(string(value))
		}
	}
	return ""
}

// Package challenge recognises bot challenges, CAPTCHA pages, denial pages, sign-in forms and soft 404s.
// Of the project it may import only dom.
package challenge

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// InHeader names the vendor whose header says that a response is a challenge, or returns "".
func InHeader(h http.Header) string {
	switch {
	case strings.EqualFold(h.Get("Cf-Mitigated"), "challenge"):
		return "cloudflare"
	case slices.Contains([]string{"challenge", "captcha"}, h.Get("X-Amzn-Waf-Action")):
		return "aws-waf"
	case slices.Contains([]string{"challenge", "deny"}, h.Get("X-Vercel-Mitigated")):
		return "vercel"
	}
	return ""
}

// InMarkup names the vendor whose challenge a page with little text loads, or returns "".
// A mark that the page's text quotes does not count.
func InMarkup(page []byte, text string) string {
	// None of these is in the passive scripts that the vendors add to ordinary pages.
	for _, mark := range [...][2]string{
		{"cloudflare", "_cf_chl_opt"}, {"cloudflare", "/orchestrate/chl_page/"}, {"cloudflare", "/orchestrate/managed/"},
		{"cloudflare", "/orchestrate/jsch/"}, {"cloudflare", "cf-browser-verification"},
		{"akamai", "sec-if-cpt-container"}, {"akamai", "/_sec/cp_challenge/"}, {"akamai", "bm-verify"},
		{"datadome", "captcha-delivery.com/c"}, {"datadome", "captcha-delivery.com/i"},
		{"perimeterx", "px-captcha"}, {"perimeterx", "captcha.px-c"},
		{"incapsula", "Incapsula incident ID"}, {"incapsula", "WUDNSAI="},
		{"aws-waf", "gokuProps"},
		{"anubis", "anubis_challenge"}, {"anubis", ".within.website/x/cmd/anubis/"},
		{"ddos-guard", "ddos-guard/js-challenge"},
		{"sucuri", "sucuri_cloudproxy_js"},
	} {
		if bytes.Contains(page, []byte(mark[1])) && !strings.Contains(text, strings.ToLower(mark[1])) {
			return mark[0]
		}
	}
	return ""
}

// InPage names the kind of challenge that a page is: a vendor, "captcha" or "denial", or "" for content. It also
// reports whether the page is a sign-in form. article says that the page's metadata calls it one.
func InPage(page []byte, root *html.Node, article bool) (kind string, signIn bool) {
	text, short := textOf(root)
	if !short {
		return "", false
	}
	s := summarize(root, text)
	return s.challenge(page, article), s.asksToSignIn()
}

func (s *summary) challenge(page []byte, article bool) string {
	if vendor := InMarkup(page, s.text); vendor != "" {
		return vendor
	}
	if s.text == "" && s.title == "" && bytes.Contains(page, []byte("/_Incapsula_Resource?")) {
		return "incapsula"
	}
	if article || !s.isBlockPage() {
		return ""
	}
	switch {
	case strings.Contains(s.text, "cloudflare") || strings.Contains(s.title, "cloudflare"):
		return "cloudflare"
	case strings.Contains(s.text, "edgesuite.net") || s.title == "access denied" && strings.Contains(s.text, "reference #"):
		return "akamai"
	case strings.Contains(s.text, "incapsula"):
		return "incapsula"
	case s.captcha || dom.ContainsAny(s.title+s.text, "captcha", "robot", "human"):
		return "captcha"
	}
	return "denial"
}

// isBlockPage requires two signs, or one on a page that has nothing else.
func (s *summary) isBlockPage() bool {
	titled, worded := isBlockTitle(s.title) || isBlockTitle(s.headline), hasBlockPhrase(s.text)
	switch {
	case s.captcha && !s.form:
		return titled || worded || len(s.text) < briefText && s.links <= fewLinks
	case s.prose || s.links > someLinks:
		return false
	case titled && worded:
		return true
	}
	return (titled || worded) && !s.form && len(s.text) < briefText && s.links <= fewLinks
}

// isBlockTitle compares whole parts of a title, since an article's may quote one.
func isBlockTitle(title string) bool {
	return slices.ContainsFunc(titleParts(title), func(part string) bool {
		return slices.Contains([]string{
			"just a moment", "one moment, please", "one more step", "attention required", "checking your browser",
			"client challenge", "are you a robot", "are you human", "are you a human", "robot or human", "robot check",
			"bot check", "bot detected", "bot verification", "human verification", "verification required",
			"security check", "security checkpoint", "captcha", "captcha required", "captcha challenge",
			"verify you are human", "please verify you are a human", "making sure you're not a bot",
			"pardon our interruption", "ddos-guard", "access denied", "access blocked",
			"access to this page has been denied", "403 forbidden", "429 too many requests", "too many requests",
			"request rejected", "request blocked", "you have been blocked", "sorry, you have been blocked",
			"zugriff verweigert", "accès refusé", "acceso denegado", "доступ запрещён", "доступ ограничен",
			"вы не робот", "安全验证", "人机验证",
		}, part)
	})
}

var titleSeparators = strings.NewReplacer(" - ", "|", " – ", "|", " — ", "|", " · ", "|", " ‹ ", "|")

func titleParts(title string) []string {
	parts := strings.Split(titleSeparators.Replace(title), "|")
	for i, part := range parts {
		parts[i] = strings.Trim(part, " .…!?")
	}
	return parts
}

// hasBlockPhrase looks for phrases that only a CAPTCHA or denial page uses.
func hasBlockPhrase(text string) bool {
	return dom.ContainsAny(text,
		"verify you are human", "verify you are a human", "verify that you are human", "verify that you are a human",
		"verifying you are human", "verify you're human", "confirm you are human", "confirm you are a human",
		"confirm that you are human", "prove you are human", "prove that you are human",
		"you are not a robot", "you're not a robot", "you are not a bot", "you're not a bot", "think you were a bot",
		"unusual traffic from your", "unusual activity from your", "automated requests from your",
		"sending automated queries", "too many requests from your", "using automation tools", "complete the captcha",
		"solve the captcha", "complete the security check", "enter the characters you see",
		"type the characters you see", "checking your browser before", "checking if the site connection is secure",
		"enable javascript and cookies to continue", "your request is being verified",
		"you don't have permission to access", "you have been blocked", "your request has been blocked",
		"your request was blocked", "your ip has been blocked", "your ip address has been blocked",
		"your access to this site has been limited", "the requested url was rejected", "you are being rate limited",
		"has banned your", "incapsula incident id", "kein roboter sind", "n'êtes pas un robot", "no eres un robot",
		"вы не робот")
}

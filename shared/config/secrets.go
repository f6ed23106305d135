package config

import (
	"encoding/base64"
	"iter"
	"regexp"
	"slices"
	"strings"
)

// MinSecret is the length of the shortest value that is removed from pages. Shorter ones occur by chance.
const MinSecret = 8

var (
	secretName = regexp.MustCompile(`(?i)(key|token|secret|auth|authorization|pass|password|passwd|pwd|` +
		`sess|session|sid|sig|signature|credentials?|jwt)($|[^a-z]|id)`)
	// keyName is a parameter that holds a secret, whatever its value looks like.
	keyName    = regexp.MustCompile(`(?i)(api[-_]?key|(access|auth|api|private)[-_]?token|secret|password|passwd|pwd)$`)
	authScheme = regexp.MustCompile(`(?i)^(bearer|basic|token)$`)
	// harmlessName is a header, a parameter or a cookie that chooses how a page is shown.
	harmlessName = regexp.MustCompile(`(?i)^(accept(-.*)?|sec-.*|referer|origin|from|content-type|` +
		`cache-control|pragma|prefer|x-requested-with|q|query|search|fields|filter|tag|category|` +
		`(.*[-_])?(format|lang|language|locale|country|region|currency|timezone|version|theme|sort|order))$`)
	// ordinaryValue is words, a number or a date. Tokens mix letters with digits, or the two cases, or run long.
	ordinaryValue = regexp.MustCompile(`^(?:(?:\p{Lu}?[\p{Ll}\p{Lo}]{1,19}|\p{Lu}{1,19}|[a-zA-Z]?\d{1,14}|\d\dT\d\d|\d{2,3}Z)` +
		`(?:[\pP\pS ]+|$)){1,12}$`)
)

// IsKey reports whether a parameter of a seed is a secret. Hiding a harmless one would spoil the page's URL in
// every row. So the name must suggest a secret, and so must the value unless the name is as clear as api_key.
func IsKey(name, value string) bool {
	if keyName.MatchString(name) {
		return value != ""
	}
	named := strings.EqualFold(name, "appid") || (secretName.MatchString(name) && !harmlessName.MatchString(name))
	return named && len(value) >= MinSecret && !ordinaryValue.MatchString(value)
}

// Secrets returns the values that must not be stored if a site echoes them. Call Expand first. cookies yields
// the names and values in the cookies file.
//
// Removing a harmless value would damage pages, so a value needs 8 bytes or more and a sign of being secret. A
// header is secret unless its name is known to be harmless. A parameter or a cookie is secret if its name says
// so, if it came from a reference, or if it looks like a token.
func (c Credentials) Secrets(cookies iter.Seq2[string, string]) []string {
	var found []string
	add := func(name, value string, presumed bool) {
		if harmlessName.MatchString(name) {
			return
		}
		for _, filled := range c.Filled {
			if filled != "" && strings.Contains(value, filled) {
				found, presumed = append(found, filled), true
			}
		}
		if presumed || secretName.MatchString(name) || !ordinaryValue.MatchString(value) {
			found = append(found, strings.Trim(value, `"`))
		}
	}
	for name, value := range c.Headers {
		if strings.EqualFold(name, "Cookie") {
			for pair := range strings.SplitSeq(value, ";") {
				name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
				add(name, value, false)
			}
			continue
		}
		add(name, value, true)
		scheme, token, ok := strings.Cut(value, " ")
		if ok && (secretName.MatchString(name) || authScheme.MatchString(scheme)) {
			found = append(found, strings.TrimSpace(token))
			if login, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "Basic") {
				user, password, _ := strings.Cut(string(login), ":")
				add("", user, password == "") // some APIs take their key as the user
				found = append(found, password)
			}
		}
	}
	for name, value := range c.Params {
		add(name, value, false)
	}
	for name, value := range cookies {
		add(name, value, false)
	}
	if proxy, err := c.ProxyURL(); err == nil && proxy != nil {
		if password, ok := proxy.User.Password(); ok {
			login := proxy.User.Username() + ":" + password
			found = append(found, password, base64.StdEncoding.EncodeToString([]byte(login)))
		}
	}
	found = slices.DeleteFunc(found, func(value string) bool { return len(value) < MinSecret })
	slices.Sort(found)
	return slices.Compact(found)
}

package outage

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/urls"
)

// loginURL matches the sign-in pages of common programs and identity providers: by a host's first
// label, a whole segment of the path, or a parameter's value.
var loginURL = regexp.MustCompile(`(?i)^https?://(login|signin|sso|auth)\.|` +
	`[/=](wp-|ucp\.php\?mode=|special(:|%3A)user|service)?` +
	`(log[-_]?[io]n|sign[-_]?[io]n|sso|authorize|authenticate|sessions?/new)` +
	`(\.[a-z]+)?([/?&;]|$)`)

// samePath reports whether a redirect keeps the path, as when a whole site moves.
func samePath(from, to string) bool { return urls.PathQuery(from) == urls.PathQuery(to) }

// withoutReturnPath drops the parameters by which a redirect's target names the page that led there.
func withoutReturnPath(from, to string) string {
	path, _, _ := strings.Cut(urls.PathQuery(from), "?")
	path = unescape(path)
	base, query, _ := strings.Cut(to, "?")
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		return pair == "" || strings.Contains(unescape(pair), path)
	})
	return strings.TrimSuffix(base+"?"+strings.Join(pairs, "&"), "?")
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

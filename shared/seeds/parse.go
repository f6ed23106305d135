package seeds

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/weftcrawl/weft/shared/urls"
)

var (
	errNotURL = errors.New("not a URL")
	errHost   = errors.New("the URL's host is not valid")

	// hostAndPort is what may stand before the path if the scheme is missing.
	hostAndPort = regexp.MustCompile(`^(\[[0-9A-Fa-f:.]+\]|[\pL\pM\pN._-]+)(:\d+)?$`)
	// fileEndings are not top-level domains: "seeds.txt" is a mistake and not a host.
	fileEndings = strings.Fields("csv gz htm html jpg json pdf php png tsv txt xls xlsx xml yaml yml")
)

// Parse returns the canonical URL of one seed as a person types it. A missing scheme means https, or
// http for localhost, names under it and IP addresses. Its errors never quote line, which may hold a password.
func Parse(line string) (string, error) {
	text := unquote(trim(line))
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "", errors.New("it holds a line break, a tab or another control character")
	}
	if !hasScheme(text) {
		var err error
		if text, err = addScheme(strings.TrimPrefix(text, "//")); err != nil {
			return "", err
		}
	}
	u, err := urls.Canonical(text)
	if err != nil {
		return "", err
	}
	// Browsers parse "https://https://a.example" and "http://a.example,b", but no such host exists.
	host := urls.Host(u)
	if host == "http" || host == "https" || host[0] == '.' || strings.Contains(host, "..") ||
		strings.ContainsAny(host, "!\"$&'()*+,;=`{}~") {
		return "", errHost
	}
	if len(u) > urls.MaxLength {
		return "", fmt.Errorf("the URL is longer than %d bytes", urls.MaxLength)
	}
	return u, nil
}

// addScheme is stricter than a browser, or every word and number in a file would be a host.
func addScheme(text string) (string, error) {
	authority := text
	if i := strings.IndexAny(text, "/?#"); i >= 0 {
		authority = text[:i]
	}
	m := hostAndPort.FindStringSubmatch(authority)
	if m == nil {
		if strings.HasSuffix(authority, ":") && len(text) > len(authority) {
			return "", errors.New("not an http or https URL")
		}
		return "", errNotURL
	}
	host := strings.ToLower(strings.TrimSuffix(m[1], "."))
	dot := strings.LastIndexByte(host, '.')
	last := host[dot+1:]
	if last == "localhost" || strings.HasPrefix(host, "[") {
		return "http://" + text, nil
	}
	if len(last) < 2 || last[0] <= '9' {
		if _, err := netip.ParseAddr(host); err != nil {
			return "", errNotURL
		}
		return "http://" + text, nil
	}
	if dot < 0 && m[2] == "" {
		return "", errNotURL
	}
	if slices.Contains(fileEndings, last) {
		return "", errors.New("a file's name, not a URL")
	}
	return "https://" + text, nil
}

func hasScheme(text string) bool {
	scheme, _, found := strings.Cut(text[:min(len(text), len("https:"))], ":")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// trim removes the spaces, invisible marks and end-of-file bytes that copying and saving leave.
func trim(text string) string {
	return strings.TrimFunc(text, func(c rune) bool {
		return unicode.IsSpace(c) || c == 0 || c == 0x1a || c > unicode.MaxASCII && unicode.Is(unicode.Cf, c)
	})
}

var quotes = [][2]string{{`"`, `"`}, {"'", "'"}, {"<", ">"}, {"“", "”"}, {"‘", "’"}}

// unquote removes a pair of quotes, with the comma that follows them in a list copied from code.
func unquote(text string) string {
	for _, q := range quotes {
		if inner, opened := strings.CutPrefix(text, q[0]); opened {
			inner, closed := strings.CutSuffix(strings.TrimRight(inner, ",;"), q[1])
			if closed && !strings.Contains(inner, `"`) {
				return trim(inner)
			}
		}
	}
	return text
}

package urls

import (
	"errors"
	"fmt"
	"strings"

	whatwgerrors "github.com/nlnwa/whatwg-url/errors"
	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/encoding"
)

const (
	// maxText bounds a URL as written and as serialised. It is well above MaxLength, so that a
	// merely long link is refused by a rule with a name.
	maxText = 32 << 10
	// maxAuthority bounds user info, host and port, on which whatwg-url takes quadratic time.
	maxAuthority = 1 << 10
)

var (
	errScheme  = errors.New("not an http or https URL")
	errTooLong = errors.New("the URL is too long")
	errHost    = errors.New("the URL's host is not valid")
	errPort    = errors.New("the URL's port is not valid")

	// The standard has added "^" to the path set since whatwg-url's release.
	parser = whatwg.NewParser(whatwg.WithPathPercentEncodeSet(whatwg.PathPercentEncodeSet.Set('^')))

	lineBreaks = strings.NewReplacer("\t", "", "\n", "", "\r", "")
)

// Resolver resolves the links of one page. It is safe for concurrent use.
type Resolver struct {
	// base is serialised, without user info and fragment. If it is empty, only absolute links resolve.
	base string
	enc  encoding.Encoding
}

// NewResolver returns the resolver of the page at base. Queries are encoded in enc, the page's
// charset; nil means UTF-8.
func NewResolver(base string, enc encoding.Encoding) (*Resolver, error) {
	u, _, err := new(Resolver).resolve(base, false)
	if err != nil {
		return nil, err
	}
	return &Resolver{base: u, enc: enc}, nil
}

// Rebase returns the resolver for a page that has <base href>. As in browsers, a base that is
// invalid, data: or javascript: is ignored, and under another scheme no relative link resolves.
// A base longer than MaxLength is ignored too, since every link would copy it.
func (r *Resolver) Rebase(href string) *Resolver {
	u, _, err := r.resolve(href, false)
	if err == nil && len(u) <= MaxLength {
		return &Resolver{base: u, enc: r.enc}
	}
	scheme, _ := cutScheme(stripSpace(href))
	if errors.Is(err, errScheme) && scheme != "data" && scheme != "javascript" {
		return &Resolver{enc: r.enc}
	}
	return r
}

// Link returns the canonical URL that href leads to, or false if that is no valid http(s) URL.
func (r *Resolver) Link(href string) (string, bool) {
	u, err := r.canonical(href)
	return u, err == nil
}

// Absolute returns href as an absolute http(s) URL with its fragment and all its parameters, but
// no user info.
func (r *Resolver) Absolute(href string) (string, bool) {
	u, fragment, err := r.resolve(href, true)
	return u + fragment, err == nil
}

func (r *Resolver) canonical(href string) (string, error) {
	u, _, err := r.resolve(href, false)
	if err != nil {
		return "", err
	}
	return dropTracking(u)
}

// resolve serialises href without user info. The fragment starts with "#", and has its text only if wanted.
func (r *Resolver) resolve(href string, wantFragment bool) (u, fragment string, err error) {
	href = stripSpace(href)
	if i := strings.IndexByte(href, '#'); i >= 0 && !wantFragment {
		href = href[:i+1] // The "#" stays, or a space before it would be trimmed.
	}
	if len(href) > maxText {
		return "", "", errTooLong
	}
	u, fragment, ok := r.resolvePlain(href)
	if !ok {
		if u, fragment, err = r.resolveAny(href); err != nil {
			return "", "", err
		}
	}
	if len(u) > maxText {
		return "", "", errTooLong
	}
	return u, fragment, nil
}

// resolveAny is the full WHATWG algorithm.
func (r *Resolver) resolveAny(href string) (u, fragment string, err error) {
	scheme, rest := cutScheme(href)
	if scheme != "http" && scheme != "https" && (scheme != "" || r.base == "") {
		return "", "", errScheme
	}
	if host := strings.TrimLeft(rest, `/\`); scheme != "" || len(rest)-len(host) >= 2 {
		if len(host) > maxAuthority && !strings.ContainsAny(host[:maxAuthority], `/\?#`) {
			return "", "", errHost
		}
	}
	parsed, err := parser.ParseRef(r.base, encodeQuery(href, r.enc))
	if err != nil {
		if kind := whatwgerrors.Type(err); kind == whatwgerrors.PortInvalid || kind == whatwgerrors.PortOutOfRange {
			return "", "", errPort
		}
		return "", "", errHost
	}
	if len(parsed.Hostname()) > maxHost {
		return "", "", fmt.Errorf("%w: it has over %d characters", errHost, maxHost)
	}
	parsed.SetUsername("")
	parsed.SetPassword("")
	u, fragment = splitAt(parsed.Href(false), '#')
	return u, fragment, nil
}

// stripSpace removes the white space that browsers ignore in and around a URL.
func stripSpace(href string) string {
	href = strings.TrimFunc(href, func(c rune) bool { return c <= ' ' })
	for i := range len(href) {
		if href[i] < ' ' {
			return lineBreaks.Replace(href)
		}
	}
	return href
}

// cutScheme returns the lower-case scheme of href, if it has one, and what follows the colon.
func cutScheme(href string) (scheme, rest string) {
	for i := range len(href) {
		switch c := href[i]; {
		case isLetter(c), i > 0 && (isDigit(c) || c == '+' || c == '-' || c == '.'):
		case i > 0 && c == ':':
			return strings.ToLower(href[:i]), href[i+1:]
		default:
			return "", href
		}
	}
	return "", href
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

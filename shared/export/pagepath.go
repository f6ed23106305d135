package export

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Limits in bytes. A whole path stays within 200, which leaves room for --out in Windows' 260.
const (
	maxName    = 64
	maxFolders = 114
)

// pagePath returns where a canonical URL's file goes in a Markdown tree. It depends on the URL alone.
//
// No two URLs share a file, even where letter case and Unicode forms are ignored: a path either
// spells its URL exactly, in lower-case ASCII, or ends in a tilde and the URL's hash. No folder has
// a file's name, since none ends in ".md". Users' links rely on these paths, so they must not change.
func pagePath(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	rest, query, hasQuery := strings.Cut(rest, "?")
	authority, path, hasPath := strings.Cut(rest, "/")
	site, exact := siteFolder(scheme, authority)
	exact = exact && hasPath && !hasQuery

	parts, length := []string{site}, len(site)
	segments := strings.Split(path, "/")
	for _, segment := range segments[:len(segments)-1] {
		folder := folderName(segment)
		length += 1 + len(folder)
		if length > maxFolders {
			exact = false
			break
		}
		parts, exact = append(parts, folder), exact && folder == segment
	}

	last, name := segments[len(segments)-1], "index"
	if last != "" {
		name = slug(last)
		exact = exact && name == last && name != "index"
	}
	if query != "" {
		name = slug(name + "_" + query)
	}
	if !exact {
		sum := sha256.Sum256([]byte(address))
		name = fmt.Sprintf("%s~%x", name, sum[:8])
	}
	return filepath.Join(append(parts, name+".md")...)
}

// siteFolder names an origin, and reports whether the name spells it exactly. No slug holds a plus.
func siteFolder(scheme, authority string) (name string, exact bool) {
	host, port := splitPort(authority)
	// A host may end in ".md". That clashes with no file, since the top of the tree holds only folders.
	name = slug(host)
	exact = name == host && (scheme == "http" || scheme == "https")
	if port != "" {
		name += "+" + port
	}
	if scheme == "http" {
		name += "+http"
	}
	return name, exact
}

func splitPort(authority string) (host, port string) {
	i := strings.LastIndexByte(authority, ':')
	if _, err := strconv.ParseUint(authority[i+1:], 10, 16); i < 0 || err != nil {
		return authority, ""
	}
	return authority[:i], authority[i+1:]
}

func folderName(segment string) string {
	name := slug(segment)
	if stem, ok := strings.CutSuffix(name, ".md"); ok {
		return stem + "_md"
	}
	return name
}

// slug returns a readable name that every file system takes, and that is neither hidden nor an
// option to a command. It equals text only if that is ASCII.
func slug(text string) string {
	decoded, err := url.PathUnescape(text)
	if err != nil {
		decoded = text
	}
	encoded := decoded != text
	var name []byte
	for _, r := range strings.ToLower(decoded) {
		switch {
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
		case (r == '.' || r == '-') && len(name) > 0:
		case encoded && (unicode.IsLetter(r) || unicode.IsMark(r)):
		default:
			r = '_'
		}
		if len(name)+len(string(r)) > maxName {
			break
		}
		name = append(name, string(r)...)
	}
	safe := strings.TrimRight(string(name), ".")
	if safe == "" || device.MatchString(safe) {
		return "_" + safe
	}
	return safe
}

// device matches the names that Windows reserves, which it does whatever the extension.
var device = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

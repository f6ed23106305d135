// Package sitemap reads the URLs out of sitemaps, sitemap indexes, plain lists and RSS, RDF, Atom
// and JSON feeds. It is pure, and of weft it imports only urls.
package sitemap

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/urls"
)

const (
	// MaxSize is how many bytes of a sitemap are read, after decompression.
	MaxSize = 50 << 20
	// MaxEntries is how many URLs are taken from a sitemap.
	MaxEntries = 50_000
	// maxAlternates is how many more URLs are taken from its alternates.
	maxAlternates = MaxEntries
	// maxTried also counts repeated and invalid entries, which take time but do not count towards MaxEntries.
	maxTried = 4 * MaxEntries
	// maxValue bounds the text that is kept of one element or line.
	maxValue = 64 << 10
)

// Sitemap is what a sitemap or a feed lists.
type Sitemap struct {
	// Entries has each URL once, in the file's order. Translations that are only named as alternates come last.
	Entries []Entry
	// Feed is true for RSS, RDF, Atom and JSON Feed.
	Feed bool
	// Title is a feed's title.
	Title string
	// Next is the canonical URL of a JSON Feed's next page.
	Next string
	// Cut is true if a limit kept the rest of the file from being read.
	Cut bool
	// Unfinished is true if the file is damaged, or ends before its root element does.
	Unfinished bool
}

// Entry is one listed URL.
type Entry struct {
	// URL is canonical.
	URL string
	// Index is true if URL names another sitemap.
	Index bool
	// News is true for an article of a news sitemap, which lists it for two days only.
	News bool
	// Modified is in UTC, or zero if it is not given.
	Modified time.Time
	// Priority is between lowestPriority and 1, and 0 if it is not given.
	Priority float64
}

// Parse reads the sitemap or feed that was found at url, gzipped or not. It keeps what it can of a
// damaged file, and fails only if the file is not a sitemap or is unreadable before its first entry.
func Parse(body []byte, url string) (*Sitemap, error) {
	resolver, err := urls.NewResolver(url, nil)
	if err != nil {
		return nil, fmt.Errorf("read a sitemap: %w", err)
	}
	raw := open(body, MaxSize)
	text := decode(raw)
	list := &listing{resolver: resolver, seen: map[string]bool{}, named: map[string]bool{}}
	switch {
	case isObject(text):
		err = readJSONFeed(text, list)
	case isMarkup(text):
		err = readXML(text, list)
		list.addAlternates()
	default:
		err = readText(text, raw, list)
	}
	list.Cut, list.Unfinished = list.Cut || raw.cut, list.Unfinished || raw.err != nil
	if err := cmp.Or(raw.err, err); err != nil && len(list.Entries) == 0 && !list.Cut {
		return nil, fmt.Errorf("read a sitemap: %w", err)
	}
	found := list.Sitemap
	return &found, nil
}

// listing gathers a Sitemap's entries.
type listing struct {
	Sitemap
	resolver *urls.Resolver
	seen     map[string]bool
	tried    int
	// alternates holds the translations of the entries, as they were written.
	alternates []string
	named      map[string]bool
}

// add resolves the entry's URL and lists it, unless it is invalid or listed already.
func (l *listing) add(resolver *urls.Resolver, entry Entry) {
	l.tried++
	if l.tried > maxTried {
		l.Cut = true
		return
	}
	href := strings.TrimSpace(entry.URL)
	u, ok := resolver.Link(href)
	if href == "" || !ok || l.seen[u] {
		return
	}
	if len(l.Entries) == MaxEntries {
		l.Cut = true
		return
	}
	entry.URL = strings.Clone(u)
	l.seen[entry.URL] = true
	l.Entries = append(l.Entries, entry)
}

func (l *listing) setTitle(text string) {
	l.Title = strings.Join(strings.Fields(strings.ToValidUTF8(text[:min(len(text), maxTitle)], "")), " ")
}

// nameAlternate notes a translation. Each is commonly named once for every language.
func (l *listing) nameAlternate(href string) {
	if href = strings.TrimSpace(href); href != "" && !l.named[href] && len(l.alternates) < maxTried {
		l.named[href], l.alternates = true, append(l.alternates, href)
	}
}

// addAlternates lists the translations that have no entry. They have a limit of their own, since a full sitemap
// may name them.
func (l *listing) addAlternates() {
	limit := len(l.Entries) + maxAlternates
	for _, href := range l.alternates {
		u, ok := l.resolver.Link(href)
		switch {
		case !ok || l.seen[u]:
		case len(l.Entries) == limit:
			l.Cut = true
			return
		default:
			l.seen[u], l.Entries = true, append(l.Entries, Entry{URL: u})
		}
	}
}

// readText reads a URL from each line.
func readText(text *bufio.Reader, raw *source, list *listing) error {
	var line []byte
	for end := false; !end && !list.Cut; {
		c, err := text.ReadByte()
		end = err != nil
		if !end && c != '\n' && c != '\r' {
			if len(line) < maxValue {
				line = append(line, c)
			}
			continue
		}
		// The last line of a truncated file may be only part of a URL.
		whole := len(line) < maxValue && (!end || !raw.cut && raw.err == nil)
		if u := string(bytes.TrimSpace(line)); whole && isAbsolute(u) {
			list.add(list.resolver, Entry{URL: u})
		}
		line = line[:0]
	}
	if len(list.Entries) == 0 {
		return errors.New("it is neither XML nor a list of URLs")
	}
	return nil
}

func isAbsolute(s string) bool {
	scheme, _, found := strings.Cut(s[:min(len(s), len("https://"))], "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

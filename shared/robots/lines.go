package robots

import (
	"bytes"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	keyAgent    = "User-agent"
	keyAllow    = "Allow"
	keyDisallow = "Disallow"
	keyDelay    = "Crawl-delay"
	keySitemap  = "Sitemap"
	keySignal   = "Content-Signal"
)

// keys maps each spelling of a key, with the common misspellings, to the standard one.
var keys = map[string]string{
	"user-agent": keyAgent, "useragent": keyAgent, "user agent": keyAgent,
	"allow":    keyAllow,
	"disallow": keyDisallow, "dissallow": keyDisallow, "dissalow": keyDisallow, "disalow": keyDisallow,
	"crawl-delay": keyDelay, "crawldelay": keyDelay, "crawl delay": keyDelay,
	"sitemap": keySitemap, "site-map": keySitemap,
	"content-signal": keySignal, "content-signals": keySignal, "content-usage": keySignal,
}

const blanks = " \t\v\f"

// lines yields the key and value of each line that has a known key.
func lines(text string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for line := range strings.FieldsFuncSeq(text, isLineEnd) {
			line, _, _ = strings.Cut(line, "#")
			line = strings.Trim(line, blanks)
			key, value := cutKey(line, strings.IndexByte(line, ':'))
			if key == "" {
				// "Disallow /staff" lacks its colon, while "Disallow all of them" is prose.
				key, value = cutKey(line, strings.IndexAny(line, blanks))
				if strings.ContainsAny(value, blanks) {
					continue
				}
			}
			if key != "" && !yield(key, value) {
				return
			}
		}
	}
}

func cutKey(line string, at int) (key, value string) {
	if at < 0 {
		return "", ""
	}
	return keys[strings.ToLower(strings.TrimRight(line[:at], blanks))], strings.TrimLeft(line[at+1:], blanks)
}

func isLineEnd(c rune) bool { return c == '\r' || c == '\n' }

// decode returns the whole lines within MaxSize. Without a byte order mark the bytes stay as they are,
// since a rule in a legacy charset is meant for URLs in that charset.
func decode(body []byte) string {
	// The byte after the limit may be the line end that makes the last line whole. The decoder never fails.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), body[:min(len(body), MaxSize+1)])
	if len(body) > MaxSize {
		text = text[:bytes.LastIndexFunc(text, isLineEnd)+1]
	}
	return string(text)
}

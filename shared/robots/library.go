package robots

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/temoto/robotstxt"
)

// maxWholeFile bounds what robotstxt reads at once: its memory grows with agents times rules.
const maxWholeFile = 32 << 10

var (
	// standardLine is blank, a comment, a standard key with one ASCII word, or a Content-Signal.
	standardLine = regexp.MustCompile(`(?i)^[ \t]*(#.*|content-signal:.*|` +
		`(user-agent|allow|disallow|crawl-delay|sitemap|host):[ \t]*[!"$-~]*([ \t]+(#.*)?)?)?$`)
	// number finds the number in a value such as "10s" or "1,5 seconds".
	number = regexp.MustCompile(`^\+?(\d*[.,]?\d+(?:[eE][+-]?\d+)?)\.?\s*(?i:s|secs?|seconds?)?(?:[\s;]|$)`)
)

// delayAndSitemaps has robotstxt read Crawl-delay and Sitemap from the file. delays are the Crawl-delay
// values of the crawler's groups: of several, robotstxt would keep the last and not the longest.
func delayAndSitemaps(text, token string, delays []string) (time.Duration, []string) {
	if len(delays) <= 1 && isStandard(text, token) {
		if file, err := robotstxt.FromString(text); err == nil {
			return bounded(file.FindGroup(token).CrawlDelay), file.Sitemaps
		}
	}
	return salvage(text, delays)
}

// isStandard reports whether a file is free of what robotstxt would misread without an error.
func isStandard(text, token string) bool {
	if len(text) > maxWholeFile {
		return false
	}
	for key, value := range lines(text) {
		// robotstxt takes the group "we" for weft's, and misses the group "weft/2".
		if key == keyAgent && strings.HasPrefix(token, strings.ToLower(value)) != (productToken(value) == token) {
			return false
		}
	}
	return !slices.ContainsFunc(strings.FieldsFunc(text, isLineEnd), func(line string) bool {
		return !standardLine.MatchString(line)
	})
}

// salvage gives robotstxt the lines one at a time, so that a bad line costs only itself.
func salvage(text string, delays []string) (longest time.Duration, sitemaps []string) {
	for _, value := range delays {
		if m := number.FindStringSubmatch(value); m != nil {
			file, err := robotstxt.FromString("User-agent: *\nCrawl-delay: " + strings.Replace(m[1], ",", ".", 1))
			if err != nil {
				longest = MaxDelay // The number is too large for a float64.
				break
			}
			longest = max(longest, bounded(file.FindGroup("*").CrawlDelay))
		}
	}
	for key, value := range lines(text) {
		if key != keySitemap {
			continue
		}
		if file, err := robotstxt.FromString("Sitemap: " + escapeUnprintable(value)); err == nil {
			sitemaps = append(sitemaps, file.Sitemaps...)
		}
	}
	return longest, sitemaps
}

// bounded applies MaxDelay. robotstxt refuses negative numbers, so a negative delay has overflowed.
func bounded(delay time.Duration) time.Duration {
	if delay < 0 {
		return MaxDelay
	}
	return min(delay, MaxDelay)
}

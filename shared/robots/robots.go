// Package robots reads robots.txt as RFC 9309 describes it, with Crawl-delay, Sitemap and
// Content-Signal. It is pure, and of weft it imports only urls.
package robots

import (
	"slices"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/urls"
)

const (
	// MaxSize is how many bytes of a file are read. A line that the limit cuts is dropped.
	MaxSize = 500 << 10
	// MaxDelay is the longest Crawl-delay. A longer one counts as this.
	MaxDelay = 365 * 24 * time.Hour
)

// Rules is what one robots.txt says to one crawler. It is safe for concurrent use.
type Rules struct {
	index    index
	delay    time.Duration
	sitemaps []string
	uses     []use
}

// group is the merged lines of all the groups for one user agent.
type group struct {
	rules   []rule
	delays  []string
	signals []string
}

// Parse reads body for the product token of userAgent. It skips the lines that it does not
// understand. To tell a cut line from a whole one, it needs to be given more than MaxSize bytes of a longer file.
func Parse(body []byte, userAgent string) *Rules {
	token := productToken(userAgent)
	var (
		own, general      group
		named             bool // whether any group names the token
		forOwn, forAnyone bool // whom the current group is for
		afterRule         bool
		sitemaps          []string
		grouped           bool     // whether any group has begun
		signals           []string // those above all groups, which are for everyone
		// Crawl-delay and Content-Signal end no group, but are meant for the agents above them and not for those below.
		delayOwn, delayAnyone, afterDelay bool
	)
	for key, value := range lines(body) {
		switch key {
		case keyAgent:
			if afterRule {
				forOwn, forAnyone = false, false
			}
			if afterRule || afterDelay {
				delayOwn, delayAnyone = false, false
			}
			afterRule, afterDelay, grouped = false, false, true
			if value == "*" || strings.HasPrefix(value, "* ") || strings.HasPrefix(value, "*\t") {
				forAnyone, delayAnyone = true, true
			} else if token != "" && strings.EqualFold(productToken(value), token) {
				forOwn, delayOwn, named = true, true, true
			}
		case keyAllow, keyDisallow:
			afterRule = true
			if value != "" && forOwn {
				own.rules = append(own.rules, newRule(key, value))
			} else if value != "" && forAnyone {
				general.rules = append(general.rules, newRule(key, value))
			}
		case keyDelay:
			afterDelay = true
			if delayOwn {
				own.delays = append(own.delays, value)
			} else if delayAnyone {
				general.delays = append(general.delays, value)
			}
		case keySignal:
			afterDelay = true
			switch {
			case !grouped:
				signals = append(signals, value)
			case delayOwn:
				own.signals = append(own.signals, value)
			case delayAnyone:
				general.signals = append(general.signals, value)
			}
		case keySitemap:
			sitemaps = append(sitemaps, value)
		}
	}
	if !named {
		own = general
	}
	return &Rules{
		index: newIndex(own.rules), delay: longestDelay(own.delays), sitemaps: readSitemaps(sitemaps),
		uses: readUses(append(signals, own.signals...)),
	}
}

// Check reports whether a canonical URL may be fetched, and the rule that decides it, such as
// "Disallow: /staff/". The rule is empty if none matches, and is safe to print.
func (r *Rules) Check(url string) (allowed bool, rule string) {
	target := urls.PathQuery(url)
	if target == "/robots.txt" {
		return true, ""
	}
	best := r.index.best(normalise(target))
	if best == nil {
		return true, ""
	}
	return best.allow, best.text
}

// Delay returns the longest Crawl-delay of the crawler's groups, or 0.
func (r *Rules) Delay() time.Duration {
	return r.delay
}

// Sitemaps returns the values of the Sitemap lines, each once. They may be relative or invalid.
func (r *Rules) Sitemaps() []string {
	return slices.Clone(r.sitemaps)
}

// productToken returns the name that a user agent starts with: "weft" of "weft/1.2 (ops@example.org)".
// RFC 9309 allows no digits in it, but real ones have them, and "weft2" is another crawler.
func productToken(agent string) string {
	agent = strings.TrimSpace(agent)
	end := strings.IndexFunc(agent, func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '-' && c != '_'
	})
	if end < 0 {
		return agent
	}
	return agent[:end]
}

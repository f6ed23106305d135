package api

import (
	"errors"
	"time"

	"github.com/weftcrawl/weft/shared/config"
)

// place is a set of the objects that may hold an option.
type place uint8

const (
	inScrape place = 1 << iota
	inMap
	inCrawl
	inBatch
	inScrapeOptions // of a crawl

	// forPages is where the options stand that say how a page is read.
	forPages = inScrape | inBatch | inScrapeOptions
	anywhere = forPages | inMap | inCrawl
)

// option is one field of a request.
type option struct {
	in    place
	apply func(*request, value) error
}

const (
	maxTimeout = 5 * time.Minute
	maxDelay   = time.Minute
	maxLimit   = 100_000
)

// options decides about every field that a request may have. Any other is refused.
var options = map[string]option{
	// These are honoured.
	"url":               {inScrape | inMap | inCrawl, typed((*request).setURL)},
	"urls":              {inBatch, typed((*request).setURLs)},
	"ignoreInvalidURLs": {inBatch, into(func(r *request) *bool { return &r.ignoreInvalid })},
	"webhook":           {inCrawl | inBatch, unlessEmpty((*request).setWebhook)},
	"maxConcurrency":    {inCrawl | inBatch, between(1, maxLimit, (*request).limitPerHost)},
	"timeout":           {forPages | inMap, between(1, int(maxTimeout.Milliseconds()), (*request).setTimeout)},

	"formats":         {forPages, typed((*request).setFormats)},
	"onlyMainContent": {forPages, into(func(r *request) *bool { return &r.mainContent })},
	"includeTags":     {forPages, typed((*request).selectTags)},
	"excludeTags":     {forPages, typed((*request).removeTags)},
	"headers":         {forPages, typed((*request).addHeaders)},
	"waitFor":         {forPages, unlessEmpty(between(1, int(maxTimeout.Milliseconds()), (*request).render))},
	"parsers":         {forPages, typed(checkParsers)},

	"limit":                 {inCrawl | inMap, between(1, maxLimit, (*request).setLimit)},
	"sitemap":               {inCrawl | inMap, typed((*request).setSitemap)},
	"ignoreQueryParameters": {inCrawl | inMap, into(func(r *request) *bool { return &r.ignoreQueries })},
	"search":                {inMap, into(func(r *request) *string { return &r.search })},
	"includeSubdomains":     {inMap, into(func(r *request) *bool { return &r.subdomains })},
	"allowSubdomains":       {inCrawl, into(func(r *request) *bool { return &r.subdomains })},
	"crawlEntireDomain":     {inCrawl, into(func(r *request) *bool { return &r.wholeHost })},
	"allowExternalLinks":    {inCrawl, into(func(r *request) *bool { return &r.external })},
	"includePaths":          {inCrawl, into(func(r *request) *[]string { return &r.include })},
	"excludePaths":          {inCrawl, into(func(r *request) *[]string { return &r.exclude })},
	"regexOnFullURL":        {inCrawl, into(func(r *request) *bool { return &r.wholeURL })},
	"maxDiscoveryDepth":     {inCrawl, between(0, maxLimit, (*request).limitDepth)},
	"delay":                 {inCrawl, between(0, maxDelay.Seconds(), (*request).raiseDelay)},
	"scrapeOptions":         {inCrawl, into(func(r *request) *object { return &r.scrapeOptions })},

	// These name the client, or allow a short cut that weft does not take. Clients send them unasked.
	"origin":                 {anywhere, harmless},
	"integration":            {anywhere, harmless},
	"maxAge":                 {forPages, harmless},
	"storeInCache":           {forPages, harmless},
	"fastMode":               {forPages, harmless},
	"skipTlsVerification":    {forPages, harmless},
	"deduplicateSimilarURLs": {inCrawl, harmless},

	// These are accepted with the values that describe what weft does anyway.
	"blockAds":           {forPages, only("weft always leaves out ads", true)},
	"removeBase64Images": {forPages, only("weft always leaves out inline images", true)},
	"proxy":              {forPages, only("only the server's settings choose a proxy", "basic", "auto")},

	// These are refused, unless they are empty or false.
	"actions":           {forPages, refused("weft does not click, type or scroll")},
	"mobile":            {forPages, refused("weft does not pose as a phone")},
	"location":          {forPages | inMap, refused("weft asks from where it runs; for a language, send headers")},
	"profile":           {forPages, refused("weft keeps no browser profiles")},
	"minAge":            {forPages, refused(noCache)},
	"lockdown":          {forPages, refused(noCache)},
	"redactPII":         {forPages, refused(noModel)},
	"prompt":            {inCrawl, refused(noModel)},
	"ignoreRobotsTxt":   {inCrawl, refused("weft always obeys robots.txt")},
	"robotsUserAgent":   {inCrawl, refused("robots.txt is matched by the server's user_agent")},
	"appendToId":        {inBatch, refused("start another batch")},
	"zeroDataRetention": {anywhere, refused("a job's pages are stored until it expires")},
	"threatProtection":  {forPages | inMap, refused(hostedOnly)},
	"auditMetadata":     {forPages | inMap, refused(hostedOnly)},
	"domainTools":       {forPages, refused(hostedOnly)},
	"useMock":           {forPages, refused(hostedOnly)},
}

const (
	noCache    = "weft fetches each page anew"
	noModel    = "weft has no language model"
	hostedOnly = "it belongs to Firecrawl's own service"
)

func (r *request) setLimit(n int) error {
	r.limit = n
	return nil
}

func (r *request) limitPerHost(n int) error {
	r.settings.PerHost = min(r.settings.PerHost, n)
	return nil
}

func (r *request) limitDepth(n int) error {
	r.settings.MaxDepth = min(r.settings.MaxDepth, n)
	return nil
}

func (r *request) raiseDelay(seconds float64) error {
	if delay := time.Duration(seconds * float64(time.Second)); delay > r.settings.Delay {
		r.settings.Delay, r.settings.PerHost = delay, 1
	}
	return nil
}

func (r *request) setTimeout(milliseconds int) error {
	r.timeout = time.Duration(milliseconds) * time.Millisecond
	r.settings.Timeout = r.timeout
	return nil
}

// render runs a page's scripts, which only the server's owner may allow. The browser decides how long to wait.
func (r *request) render(int) error {
	if r.settings.Render == config.RenderNever {
		return errors.New("this server runs no JavaScript; leave it out, or set render: auto in the server's defaults")
	}
	r.settings.Render = config.RenderAlways
	return nil
}

func (r *request) setSitemap(use string) error {
	if use != "skip" && use != "include" && use != "only" {
		return errors.New("use skip, include or only")
	}
	r.settings.Sitemaps, r.settings.SitemapsOnly = use != "skip", use == "only"
	return nil
}

func (r *request) addHeaders(headers map[string]string) error {
	return config.AddHeaders(&r.settings, headers)
}

func (r *request) removeTags(selectors []string) error {
	return config.Add(&r.settings, "content.remove", selectors...)
}

package config

import (
	"slices"
	"strings"
	"time"
)

// shape is the form in which a key's value is written.
type shape int

const (
	single   shape = iota
	boolean        // as a flag it needs no value
	list           // a YAML list or one item; the flag repeats
	named          // a YAML mapping; the flag repeats
	fieldMap       // a YAML mapping whose values may be in [ ]
	ruleList       // a YAML list of mappings, each a rule of pages
)

// item is a single value, or one member of a list or a mapping.
type item struct {
	at   string // FILE:LINE, or "" for a flag
	name string // in a mapping
	text string
	all  bool         // it was in [ ], in a fieldMap
	dir  string       // the folder that a relative path starts from, or ""
	rule []assignment // in a ruleList
}

// key is one setting, for both weft.yaml and the command line.
type key struct {
	name  string // GROUP.NAME for one that is nested
	shape shape
	help  string // for the flag, whose placeholder is the word in backquotes; "" means no flag
	// credentials marks a key whose value may be secret. Errors leave the value out, and its references are not
	// filled until Credentials.Expand.
	credentials bool
	// selector marks a key that holds selectors, which YAML often reads as something else.
	selector bool
	// separator splits a named item of a flag.
	separator string
	// reset clears what an earlier level set. Single values need none, and neither does exclude, which adds up.
	reset func(*Settings)
	set   func(*Settings, item) error
}

const (
	day      = 24 * time.Hour
	year     = 365 * day
	century  = 100 * year
	maxCount = 2_000_000_000
)

// keys is the table of all settings. A new one is a field of Settings and an entry here.
var keys = []key{
	{name: "seeds", shape: list,
		reset: func(s *Settings) { s.Seeds = nil },
		set:   func(s *Settings, v item) error { s.Seeds = append(s.Seeds, v.text); return nil }},
	{name: "scope", help: "how far links are followed: a `scope` of prefix (the seed's folder), host, domain or web",
		set: into(func(s *Settings) *string { return &s.Scope }, oneOf(ScopePrefix, ScopeHost, ScopeDomain, ScopeWeb))},
	{name: "include", shape: list, help: "follow only URLs in which this `regexp` is found; may be repeated",
		reset: func(s *Settings) { s.Include = nil },
		set:   func(s *Settings, v item) error { return addPattern(&s.Include, v.text) }},
	{name: "exclude", shape: list, help: "leave out URLs in which this `regexp` is found; may be repeated",
		set: func(s *Settings, v item) error { return addPattern(&s.Exclude, v.text) }},
	{name: "types", shape: list, help: "a `list` of what to keep: html, text, pdf, office, json, image, video or all",
		reset: func(s *Settings) { s.Types = nil },
		set: func(s *Settings, v item) error {
			return addWords(&s.Types, v.text, "html", "text", "pdf", "office", "json", "image", "video", "all")
		}},
	{name: "delay", help: "`time` between requests to a host; a longer Crawl-delay wins",
		set: into(func(s *Settings) *time.Duration { return &s.Delay }, duration(0, day))},
	{name: "per_host",
		help: "`number` of requests at a time to a host; above 1 only with --delay 0, for sites that you own",
		set:  into(func(s *Settings) *int { return &s.PerHost }, count(1, 256))},
	{name: "per_domain", help: "`number` of hosts of one registrable domain that may be asked within one delay",
		set: into(func(s *Settings) *int { return &s.PerDomain }, count(1, 1000))},
	{name: "timeout", help: "`time` for a whole request, body included",
		set: into(func(s *Settings) *time.Duration { return &s.Timeout }, duration(time.Millisecond, time.Hour))},
	{name: "patience", help: "the longest `time` that a local crawl waits for a retry or a Crawl-delay",
		set: into(func(s *Settings) *time.Duration { return &s.Patience }, duration(0, 365*day))},
	{name: "max_pages", help: "`number` of pages at which a run ends",
		set: into(func(s *Settings) *int { return &s.MaxPages }, count(1, maxCount))},
	{name: "max_pages_per_host", help: "`number` of pages that a run takes from one host",
		set: into(func(s *Settings) *int { return &s.MaxPagesPerHost }, count(1, maxCount))},
	{name: "max_depth", help: "`number` of links to follow away from a seed",
		set: into(func(s *Settings) *int { return &s.MaxDepth }, count(0, maxCount))},
	{name: "max_size", help: "the largest `size` of a body, after decompression",
		set: into(func(s *Settings) *int64 { return &s.MaxSize }, size)},
	{name: "user_agent", help: "the `name` sent to sites; robots.txt groups are matched by its first word",
		set: into(func(s *Settings) *string { return &s.UserAgent }, agent)},
	{name: "contact", help: "an email `address` or URL at which sites can reach you; goes into the User-Agent",
		set: into(func(s *Settings) *string { return &s.Contact }, headerText)},
	{name: "sitemaps", shape: boolean, help: "read each site's sitemaps, and the feeds that pages name",
		set: into(func(s *Settings) *bool { return &s.Sitemaps }, yesOrNo)},
	{name: "nofollow", help: "the `policy` for links marked nofollow: obey or, for sites that you own, ignore",
		set: into(func(s *Settings) *string { return &s.Nofollow }, oneOf(NofollowObey, NofollowIgnore))},
	{name: "check_links", shape: boolean, help: "also ask whether each link that is not crawled leads anywhere",
		set: into(func(s *Settings) *bool { return &s.CheckLinks }, yesOrNo)},
	{name: "allow_private", shape: boolean, help: "allow loopback and private addresses",
		set: into(func(s *Settings) *bool { return &s.AllowPrivate }, yesOrNo)},
	{name: "headers", shape: named, credentials: true, separator: ":",
		help:  "send `'Name: value'` to the seeds' origins; may be repeated",
		reset: func(s *Settings) { s.Credentials.Headers = nil },
		set:   func(s *Settings, v item) error { return s.Credentials.addHeader(v.name, v.text) }},
	{name: "params", shape: named, credentials: true, separator: "=",
		help:  "add `name=value` to queries at the seeds' origins; may be repeated",
		reset: func(s *Settings) { s.Credentials.Params = nil },
		set:   func(s *Settings, v item) error { return s.Credentials.addParam(v.name, v.text) }},
	{name: "cookies", credentials: true, help: "send the cookies of this cookies.txt `file` to the seeds' origins",
		set: func(s *Settings, v item) error { return setFile(&s.Credentials.Cookies, v) }},
	{name: "proxy", credentials: true,
		help: "send every request through the proxy at this `url` (default: HTTPS_PROXY and its kin)",
		set:  func(s *Settings, v item) error { return setURL(&s.Credentials.Proxy, v.text, proxyURL) }},
	{name: "ca_file", credentials: true, help: "also trust the certificates in this PEM `file`",
		set: func(s *Settings, v item) error { return setFile(&s.Credentials.CAFile, v) }},
	{name: "fallback_proxy", credentials: true, help: "ask again for blocked pages through the proxy at this `url`",
		set: func(s *Settings, v item) error { return setURL(&s.Credentials.FallbackProxy, v.text, proxyURL) }},

	{name: "content.select", selector: true, help: "take what this CSS `selector` matches as the main content",
		set: into(func(s *Settings) *string { return &s.Content.Select }, optional(cssSelector))},
	{name: "content.remove", shape: list, selector: true,
		help:  "leave out what this CSS `selector` matches; may be repeated",
		reset: func(s *Settings) { s.Content.Remove = nil },
		set:   func(s *Settings, v item) error { return addSelector(&s.Content.Remove, v.text) }},
	{name: "content.stop_at", shape: list, selector: true,
		reset: func(s *Settings) { s.Content.StopAt = nil },
		set:   func(s *Settings, v item) error { return addSelector(&s.Content.StopAt, v.text) }},
	{name: "content.next_page", selector: true,
		set: into(func(s *Settings) *string { return &s.Content.NextPage }, optional(cssSelector))},
	{name: "content.fields", shape: fieldMap, selector: true,
		reset: func(s *Settings) { s.Content.Fields = nil },
		set:   addField},
	{name: "content.each", selector: true,
		set: into(func(s *Settings) *string { return &s.Content.Each }, optional(anySelector))},
	{name: "content.key",
		set: into(func(s *Settings) *string { return &s.Content.Key }, headerText)},
	{name: "keep", shape: boolean,
		set: into(func(s *Settings) *bool { return &s.Keep }, yesOrNo)},
	{name: "pages", shape: ruleList,
		reset: func(s *Settings) { s.Pages = nil }},
	{name: "paginate.param",
		set: into(func(s *Settings) *string { return &s.Paginate.Param }, parameterName)},
	{name: "paginate.start",
		set: into(func(s *Settings) *int { return &s.Paginate.Start }, count(0, maxCount))},
	{name: "paginate.step",
		set: into(func(s *Settings) *int { return &s.Paginate.Step }, count(1, maxCount))},
	{name: "assets", shape: boolean, help: "also keep the styles, scripts, images and fonts that pages need to replay",
		set: into(func(s *Settings) *bool { return &s.Assets }, yesOrNo)},
	{name: "render", help: "`when` to run JavaScript in Chromium: never, auto or always",
		set: into(func(s *Settings) *string { return &s.Render }, oneOf(RenderNever, RenderAuto, RenderAlways))},
	{name: "retention", help: "`time` for which pages are kept on AWS; longer than --max-age",
		set: into(func(s *Settings) *time.Duration { return &s.Retention }, duration(day, century))},

	{name: "priority", help: "a `number` from -10 to 10 that ranks this source against the others",
		set: into(func(s *Settings) *int { return &s.Priority }, count(-10, 10))},
	{name: "min_age", help: "the shortest `time` for which a page stays fresh",
		set: into(func(s *Settings) *time.Duration { return &s.MinAge }, duration(0, century))},
	{name: "max_age", help: "the longest `time` for which a page stays fresh",
		set: into(func(s *Settings) *time.Duration { return &s.MaxAge }, duration(0, century))},
	{name: "precheck", help: "the `request` before a dead URL is fetched again: none or head",
		set: into(func(s *Settings) *string { return &s.Precheck }, oneOf(PrecheckNone, PrecheckHead))},
	{name: "schedule",
		set: into(func(s *Settings) *string { return &s.Schedule }, optional(schedule))},

	{name: "expect.min_rows",
		set: into(func(s *Settings) *int { return &s.Expect.MinRows }, count(0, maxCount))},
	{name: "blocked_if", help: "count a page as blocked if this `regexp` is found in it",
		set: into(func(s *Settings) *string { return &s.BlockedIf }, optional(pagePattern))},
	{name: "notify", credentials: true, help: "post alerts to the webhook at this `url`",
		set: func(s *Settings, v item) error { return setURL(&s.Credentials.Notify, v.text, webhookURL) }},
	{name: "notify_on", shape: list, help: "a `list` of what to post: failed, empty, overdue or changed",
		reset: func(s *Settings) { s.NotifyOn = nil },
		set: func(s *Settings, v item) error {
			return addWords(&s.NotifyOn, v.text, NotifyFailed, NotifyEmpty, NotifyOverdue, NotifyChanged)
		}},
	{name: "max_cost", help: "US `dollars` at which a run on AWS ends",
		set: into(func(s *Settings) *float64 { return &s.MaxCost }, dollars)},
	{name: "max_requests_per_day",
		help: "`number` of requests that the source may make in a day, retries included; 0 is no limit",
		set:  into(func(s *Settings) *int { return &s.MaxRequestsPerDay }, count(0, maxCount))},
	{name: "region",
		set: into(func(s *Settings) *string { return &s.Region }, optional(region))},
}

func findKey(name string) *key {
	if i := slices.IndexFunc(keys, func(k key) bool { return k.name == name }); i >= 0 {
		return &keys[i]
	}
	return nil
}

// isGroup reports whether keys are nested under name.
func isGroup(name string) bool {
	return slices.ContainsFunc(keys, func(k key) bool { return strings.HasPrefix(k.name, name+".") })
}

func (k *key) flag() string {
	return strings.ReplaceAll(strings.TrimPrefix(k.name, "content."), "_", "-")
}

// into makes the set function of a key with a single value.
func into[T any](field func(*Settings) *T, parse func(string) (T, error)) func(*Settings, item) error {
	return func(s *Settings, v item) (err error) {
		*field(s), err = parse(strings.TrimSpace(v.text))
		return err
	}
}

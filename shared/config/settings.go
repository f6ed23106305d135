// Package config defines a source's settings and reads them from weft.yaml and from flags.
// It validates them once, so that the stages can trust what they receive.
// It imports nothing of weft.
package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"
)

// The values of Settings.Scope, from the narrowest to the widest.
const (
	ScopePrefix = "prefix"
	ScopeHost   = "host"
	ScopeDomain = "domain"
	ScopeWeb    = "web"
)

// The values of Settings.Nofollow.
const (
	NofollowObey   = "obey"
	NofollowIgnore = "ignore"
)

// The values of Settings.Render.
const (
	RenderNever  = "never"
	RenderAuto   = "auto"
	RenderAlways = "always"
)

// The values of Settings.Precheck.
const (
	PrecheckNone = "none"
	PrecheckHead = "head"
)

// The members of Settings.NotifyOn.
const (
	NotifyFailed  = "failed"
	NotifyEmpty   = "empty"
	NotifyOverdue = "overdue"
	NotifyChanged = "changed"
)

// Settings says how one source is crawled.
//
// Its JSON is part of a run's record, so it must stay readable: one object with the keys of
// weft.yaml, durations in nanoseconds and sizes in bytes. A missing key decodes to its default.
type Settings struct {
	Seeds           []string      `json:"-"` // as typed
	Scope           string        `json:"scope"`
	Include         []string      `json:"include,omitempty"`
	Exclude         []string      `json:"exclude,omitempty"`
	Types           []string      `json:"types"`
	Delay           time.Duration `json:"delay"`
	Timeout         time.Duration `json:"timeout"`
	Patience        time.Duration `json:"patience"`
	PerHost         int           `json:"per_host"`
	PerDomain       int           `json:"per_domain"`
	MaxPages        int           `json:"max_pages"`
	MaxPagesPerHost int           `json:"max_pages_per_host"`
	MaxDepth        int           `json:"max_depth"`
	MaxSize         int64         `json:"max_size"`
	UserAgent       string        `json:"user_agent"`
	Contact         string        `json:"contact,omitempty"`
	Sitemaps        bool          `json:"sitemaps"`
	Nofollow        string        `json:"nofollow"`
	CheckLinks      bool          `json:"check_links,omitzero"`
	AllowPrivate    bool          `json:"allow_private"`
	// OnlySeeds has no key. ForSeedsOnly sets it.
	OnlySeeds bool `json:"only_seeds,omitzero"`
	// SitemapsOnly follows the links of sitemaps and feeds, and none of a page. It has no key.
	SitemapsOnly bool `json:"sitemaps_only,omitzero"`

	Content   Content       `json:"content,omitzero"`
	Keep      bool          `json:"keep"`
	Pages     []PageRule    `json:"pages,omitempty"`
	Paginate  Paginate      `json:"paginate,omitzero"`
	Assets    bool          `json:"assets"`
	Render    string        `json:"render"`
	Retention time.Duration `json:"retention"` // longer than MaxAge

	Priority int           `json:"priority"` // from -10 to 10
	MinAge   time.Duration `json:"min_age"`  // at most MaxAge
	MaxAge   time.Duration `json:"max_age"`
	Precheck string        `json:"precheck"`
	Schedule string        `json:"schedule,omitempty"` // "" or what ParseSchedule takes

	Expect            Expect   `json:"expect,omitzero"`
	BlockedIf         string   `json:"blocked_if,omitempty"` // a regular expression
	NotifyOn          []string `json:"notify_on"`
	MaxCost           float64  `json:"max_cost"`                       // US dollars per run
	MaxRequestsPerDay int      `json:"max_requests_per_day,omitempty"` // 0 is no limit
	Region            string   `json:"region,omitempty"`               // "" is the stack's

	Credentials Credentials `json:"-"` // In JSON its keys are at the top level.
}

// Expect says what a healthy run yields.
type Expect struct {
	MinRows int `json:"min_rows,omitempty"`
}

// Default returns the settings of a crawl for which nothing was set.
func Default() Settings {
	return Settings{
		Scope:           ScopePrefix,
		Types:           []string{"html", "text", "pdf"},
		Delay:           time.Second,
		Timeout:         30 * time.Second,
		Patience:        2 * time.Minute,
		PerHost:         1,
		PerDomain:       8,
		MaxPages:        1_000_000,
		MaxPagesPerHost: 100_000,
		MaxDepth:        50,
		MaxSize:         20_000_000,
		UserAgent:       "weft/" + Version,
		Sitemaps:        true,
		Nofollow:        NofollowObey,
		Keep:            true,
		Paginate:        Paginate{Start: 1, Step: 1},
		Render:          RenderNever,
		Retention:       5 * year,
		MinAge:          time.Hour,
		MaxAge:          90 * day,
		Precheck:        PrecheckNone,
		NotifyOn:        []string{NotifyFailed, NotifyEmpty, NotifyOverdue},
		MaxCost:         25,
	}
}

// Agent returns the whole User-Agent header, with the contact.
func (s Settings) Agent() string {
	if s.Contact == "" {
		return s.UserAgent
	}
	return s.UserAgent + " (+" + s.Contact + ")"
}

// ForSeedsOnly returns the settings for getting single pages. The run follows redirects and an article's next pages,
// and no other link. Whoever names a page wants it, whatever its type, keep and the source's patterns.
func (s Settings) ForSeedsOnly() Settings {
	s.OnlySeeds, s.Sitemaps, s.Assets, s.Paginate.Param = true, false, false, ""
	s.Types, s.Include, s.Exclude, s.CheckLinks = []string{"all"}, nil, nil, false
	s.Keep, s.Pages = true, slices.Clone(s.Pages)
	for i := range s.Pages {
		s.Pages[i].Keep = nil
	}
	return s
}

// Wants reports whether types includes a kind: html, text, pdf, office, json, image or video. Any other
// kind, such as "", needs all.
func (s Settings) Wants(kind string) bool {
	return slices.Contains(s.Types, "all") || slices.Contains(s.Types, kind)
}

// fields is Settings without its JSON methods.
type fields Settings

// flat is the shape of Settings in JSON.
type flat struct {
	fields
	Credentials
}

// MarshalJSON writes the stored format.
func (s Settings) MarshalJSON() ([]byte, error) {
	return json.Marshal(flat{fields(s), s.Credentials})
}

// UnmarshalJSON starts from the defaults, so that a record written before a key existed still reads.
func (s *Settings) UnmarshalJSON(data []byte) error {
	read := flat{fields: fields(Default())}
	if err := json.Unmarshal(data, &read); err != nil {
		return err
	}
	*s = Settings(read.fields)
	s.Credentials = read.Credentials
	return nil
}

func (s Settings) clone() Settings {
	for _, list := range []*[]string{
		&s.Seeds, &s.Include, &s.Exclude, &s.Types, &s.NotifyOn, &s.Content.Remove, &s.Content.StopAt,
	} {
		*list = slices.Clone(*list)
	}
	s.Content.Fields, s.Pages = slices.Clone(s.Content.Fields), slices.Clone(s.Pages)
	s.Credentials.Headers, s.Credentials.Params = maps.Clone(s.Credentials.Headers), maps.Clone(s.Credentials.Params)
	return s
}

var sourceName = regexp.MustCompile(`^[A-Za-z0-9_-][A-Za-z0-9_.-]{0,63}$`)

// CheckSourceName refuses a name that would be unsafe in a bucket key, a path or a table key.
func CheckSourceName(name string) error {
	if !sourceName.MatchString(name) {
		return fmt.Errorf("source name %s: use 1 to 64 letters, digits, dashes, underscores or dots, with no dot first",
			quote(name))
	}
	return nil
}

package model

import (
	"cmp"
	"net/http"
	"slices"
	"time"
)

// Outcome is what became of a URL.
type Outcome string

// The outcomes. Duplicate is never stored: it is derived on reading, from the digests.
const (
	OK         Outcome = "ok"
	Duplicate  Outcome = "duplicate"
	Redirect   Outcome = "redirect"
	Missing    Outcome = "missing"
	Gone       Outcome = "gone"
	Disallowed Outcome = "disallowed"
	Blocked    Outcome = "blocked"
	Skipped    Outcome = "skipped"
	Failed     Outcome = "failed"
	Pending    Outcome = "pending"
	// Held appears only in a run's counts, for the results with RuleHeld.
	Held Outcome = "held"
)

// Dead reports whether the site says that there is no such page.
func (o Outcome) Dead() bool { return o == Missing || o == Gone }

// The rules that give the outcome skipped. Package extract has those for the limits of parsing.
const (
	RulePrivate = "private_address"
	RuleDenied  = "deny"
	RuleMaxSize = "max_size"
	RuleTypes   = "types"
	RuleListing = "sitemap"
	RuleAsset   = "asset"
	// RuleScope is for an attachment outside the scope that turns out to be no document.
	RuleScope  = "scope"
	RuleDetour = "detour"
	// RuleExclude and RuleInclude withdraw a page that was claimed under other settings.
	RuleExclude = "exclude"
	RuleInclude = "include"
	// RuleRemoved marks a tombstone: a row which says that a purge or a repair removed the URL's earlier rows.
	RuleRemoved = "removed"
)

// RuleSoft404 gives the outcome missing to a page that says so with status 200.
const RuleSoft404 = "soft_404"

// The rules of results that leave a page's stored content current.
const (
	RuleHeld   = "held"    // failed, as part of an outage
	RuleSignIn = "sign_in" // blocked
)

// RuleCrash fails a page that has been stored, and whose links then kill linkextract.
const RuleCrash = "crash"

// RuleLoop fails a URL whose redirects lead back to it, also with the cookies that they set.
const RuleLoop = "redirect_loop"

// Result is the result of one try at a URL.
type Result struct {
	Outcome Outcome `json:"outcome,omitzero"`
	Reason  string  `json:"reason,omitzero"`
	// Rule names the rule that decided the outcome, if one did.
	Rule        string    `json:"rule,omitzero"`
	Status      int       `json:"status,omitzero"`
	ContentType string    `json:"content_type,omitzero"`
	FetchedAt   time.Time `json:"fetched_at,omitzero"`
	Digest      string    `json:"digest,omitzero"`
	RedirectTo  string    `json:"redirect_to,omitzero"`
	// SetCookie is set on a redirect that changed a cookie.
	SetCookie bool `json:"set_cookie,omitzero"`
	// Unasked is set if the outcome was decided without requesting the URL. The next run decides again.
	Unasked bool `json:"unasked,omitzero"`
	// Fallback is set if the request went through fallback_proxy.
	Fallback bool `json:"fallback,omitzero"`
	// Kind is the number of the rule of pages that the URL matched, or 0. Unkept is set if keep is false there.
	Kind   int  `json:"kind,omitzero"`
	Unkept bool `json:"unkept,omitzero"`

	// Next is the article's next page. OptOuts holds the publisher's opt-out signals, such as ai-train=no.
	Next    string   `json:"next,omitzero"`
	OptOuts []string `json:"opt_outs,omitempty"`
}

// Definite reports whether the result says what is at the URL. An indefinite result, such as a failure, never
// replaces a definite one.
func (r Result) Definite() bool {
	switch r.Outcome {
	case "", Blocked, Pending:
		return false
	case Failed:
		// A loop replaces the redirect that began it. A probe has no content to lose, and its failure is the news.
		// A crash replaces a result whose links were never taken in, so that no 304 confirms it.
		return r.Rule == RuleLoop || r.Rule == RuleProbe || r.Rule == RuleCrash
	case Skipped:
		return !r.Unasked
	}
	return true
}

// Skip returns the result with the outcome skipped, for the named rule.
func (r Result) Skip(rule, detail string) Result {
	r.Outcome, r.Rule, r.Reason = Skipped, rule, rule+": "+detail
	return r
}

// ContentStatus is the status of the response that gave the content. Format 1 stored the 304 that confirmed it.
func (r Result) ContentStatus() int {
	if r.Outcome == OK && r.Status == http.StatusNotModified {
		return http.StatusOK
	}
	return r.Status
}

// Noindex reports whether the page asks to stay out of indexes.
func (r Result) Noindex() bool { return slices.Contains(r.OptOuts, "noindex") }

// Withdrawn reports whether the result records that include or exclude now refuses the URL.
func (r Result) Withdrawn() bool { return r.Rule == RuleExclude || r.Rule == RuleInclude }

// Yield sums up what a page gave, to be compared with what it gives next time.
type Yield struct {
	// Type is the page's content type, as package extract names it.
	Type string `json:"type,omitzero"`
	// ContentHash and RowHash come from Content.Hashes. Only a row stores RowHash.
	ContentHash string `json:"gist,omitzero"`
	RowHash     string `json:"-"`
	// Rows is the number of its records or, without content.each, 1 if it has any content and is kept.
	Rows  int `json:"rows,omitzero"`
	Links int `json:"links,omitzero"`
	// Unkept is the Result's.
	Unkept bool `json:"unkept,omitzero"`
	// Unmatched is the warning that content.select or content.each matched nothing, if it had one.
	Unmatched string `json:"unmatched,omitzero"`
}

// Ruled reports whether content rules apply to the page.
func (y Yield) Ruled() bool { return y.Type == "html" || y.Type == "json" }

// Validators make a request conditional.
type Validators struct {
	ETag         string `json:"etag,omitzero"`
	LastModified string `json:"last_modified,omitzero"`
	// OptOuts lists, with spaces between, those that the headers gave. A 304 may lift them.
	OptOuts string `json:"header_opt_outs,omitzero"`
}

// Conditional reports whether there is a validator to send.
func (v Validators) Conditional() bool { return v.ETag != "" || v.LastModified != "" }

// Freshened returns v with the values that a 304 has given in place of its own.
func (v Validators) Freshened(by Validators) Validators {
	return Validators{cmp.Or(by.ETag, v.ETag), cmp.Or(by.LastModified, v.LastModified), cmp.Or(by.OptOuts, v.OptOuts)}
}

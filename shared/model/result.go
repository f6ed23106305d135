package model

import (
	"net/http"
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
	// Held stands only in a run's counts, for the answers with RuleHeld.
	Held Outcome = "held"
)

// Dead reports whether the site says that there is no such page.
func (o Outcome) Dead() bool { return o == Missing || o == Gone }

// Rules behind the outcome skipped. Package extract names the limits of parsing.
const (
	RulePrivate = "private_address"
	RuleDenied  = "deny"
	RuleMaxSize = "max_size"
	RuleTypes   = "types"
	RuleListing = "sitemap"
	RuleAsset   = "asset"
	// RuleExclude and RuleInclude withdraw a page that was taken in under other settings.
	RuleExclude = "exclude"
	RuleInclude = "include"
	// RuleRemoved marks a tombstone: a row which says that a purge or a repair has removed the URL's earlier rows.
	RuleRemoved = "removed"
)

// Rules behind answers that leave a good page's content in place.
const (
	RuleHeld   = "held"    // failed, as part of an outage
	RuleSignIn = "sign_in" // blocked
)

// Result is the result of one try at a URL.
type Result struct {
	Outcome Outcome `json:"outcome,omitzero"`
	Reason  string  `json:"reason,omitzero"`
	// Rule names the rule behind the outcome skipped.
	Rule        string    `json:"rule,omitzero"`
	Status      int       `json:"status,omitzero"`
	ContentType string    `json:"content_type,omitzero"`
	FetchedAt   time.Time `json:"fetched_at,omitzero"`
	Digest      string    `json:"digest,omitzero"`
	RedirectTo  string    `json:"redirect_to,omitzero"`
	// Unasked is set when the outcome came without a request for the URL, so the next run looks again.
	Unasked bool `json:"unasked,omitzero"`
	// Fallback is set if the request went through fallback_proxy.
	Fallback bool `json:"fallback,omitzero"`

	// Next is the article's next page, and OptOuts what the publisher has asked for.
	Next    string   `json:"next,omitzero"`
	OptOuts []string `json:"opt_outs,omitempty"`
}

// Definite reports whether the answer says what is at the URL. One that does not never replaces one that does.
func (a Result) Definite() bool {
	switch a.Outcome {
	case "", Failed, Blocked, Pending:
		return false
	case Skipped:
		return !a.Unasked
	}
	return true
}

// Skip returns the result with the outcome skipped, for the named rule.
func (a Result) Skip(rule, detail string) Result {
	a.Outcome, a.Rule, a.Reason = Skipped, rule, rule+": "+detail
	return a
}

// ContentStatus is the status of the answer that gave the content. Format 1 stored the 304 that confirmed it.
func (a Result) ContentStatus() int {
	if a.Outcome == OK && a.Status == http.StatusNotModified {
		return http.StatusOK
	}
	return a.Status
}

// Withdrawn reports whether the answer stands for a URL that the user's patterns now refuse.
func (a Result) Withdrawn() bool { return a.Rule == RuleExclude || a.Rule == RuleInclude }

// Yield sums up what a page gave, to be compared with what it gives next time.
type Yield struct {
	// Type is the page's content type, as package extract names it.
	Type string `json:"type,omitzero"`
	// ContentHash and Whole come from Content.Hashes. Only a row keeps Whole.
	ContentHash string `json:"gist,omitzero"`
	RowHash     string `json:"-"`
	// Rows is the number of its records or, without content.each, 1 if it has any content.
	Rows  int `json:"rows,omitzero"`
	Links int `json:"links,omitzero"`
	// Unmatched is the warning that content.select or content.each matched nothing, if it had one.
	Unmatched string `json:"unmatched,omitzero"`
}

// Ruled reports whether content rules apply to the page.
func (y Yield) Ruled() bool { return y.Type == "html" || y.Type == "json" }

// Validators make a request conditional.
type Validators struct {
	ETag         string `json:"etag,omitzero"`
	LastModified string `json:"last_modified,omitzero"`
}

// Original records which answer holds the one stored copy of a body within a source, and which row
// holds its content.
type Original struct {
	Versioned
	Digest string `json:"-"`
	// Record is the ID of the WARC record.
	Record    string    `json:"record"`
	URL       string    `json:"url"`
	FetchedAt time.Time `json:"fetched_at"`
	// Holder names the row with the content, which Run derived under the rules with this hash. An
	// asset has none.
	Holder string `json:"holder,omitzero"`
	Run    int    `json:"run,omitzero"`
	Rules  string `json:"rules,omitzero"`
	// Shared is set once another URL has given the same body.
	Shared bool `json:"shared,omitzero"`
}

// Meet takes in a later offer of the same body, and reports whether that changes the record. The
// body is stored again if the run would soon lose it, and its content if that is out of date.
func (o *Original) Meet(offer Original, run *Run) bool {
	was := *o
	o.Shared = o.Shared || offer.Shared || o.URL != offer.URL
	renew := run.Kind != Reparse && !run.RenewAt(o.FetchedAt).After(offer.FetchedAt)
	if renew {
		o.Record, o.URL, o.FetchedAt = offer.Record, offer.URL, offer.FetchedAt
	}
	if renew || (offer.Holder != "" && (o.Rules != offer.Rules || (run.Kind == Reparse && o.Run < offer.Run))) {
		o.Holder, o.Run, o.Rules = offer.Holder, offer.Run, offer.Rules
	}
	return *o != was
}

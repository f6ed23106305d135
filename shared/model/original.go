package model

import "time"

// Original says which WARC record holds a source's one stored copy of a body, and which row holds its content.
type Original struct {
	Versioned
	Digest string `json:"-"`
	// Record is the ID of the WARC record.
	Record    string    `json:"record"`
	URL       string    `json:"url"`
	FetchedAt time.Time `json:"fetched_at"`
	// Holder names the row that has the content, Run the run that parsed it, and Rules the hash of the content rules
	// used. An asset has no such row.
	Holder string `json:"holder,omitzero"`
	Run    int    `json:"run,omitzero"`
	Rules  string `json:"rules,omitzero"`
	// Shared is set once another URL has given the same body.
	Shared bool `json:"shared,omitzero"`
}

// Meet merges a later fetch of the same body into the record, and reports whether that changed it. The later copy
// takes over if the stored body is about to expire. Its row takes over then too, and also if it was parsed under
// other rules or by a later reparse.
func (o *Original) Meet(offer Original, run *Run) bool {
	was := *o
	o.Shared = o.Shared || offer.Shared || o.URL != offer.URL
	renew := run.Kind != Reparse && !run.RenewAt(o.FetchedAt).After(offer.FetchedAt)
	if renew {
		o.Record, o.URL, o.FetchedAt = offer.Record, offer.URL, offer.FetchedAt
	}
	reparsed := o.Rules != offer.Rules || (run.Kind == Reparse && o.Run < offer.Run)
	if renew || (offer.Holder != "" && reparsed) {
		o.Holder, o.Run, o.Rules = offer.Holder, offer.Run, offer.Rules
	}
	return *o != was
}

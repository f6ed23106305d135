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
	// Rows is the key of the rows file that locates the record. The record itself can move, in a prune or a repair.
	Rows string `json:"rows,omitzero"`
	// Holder names the row that has the content, and Run the run that parsed it. An asset has no such row.
	Holder string `json:"holder,omitzero"`
	Run    int    `json:"run,omitzero"`
	Extraction
	// Shared is set once another URL has given the same body.
	Shared bool `json:"shared,omitzero"`
}

// Meet merges a later fetch of the same body into the record, and reports whether that changed it. The later copy
// takes over if the stored body is about to expire. Its row takes over then too, and also if it is of another
// extraction or of a later reparse.
func (o *Original) Meet(offer Original, run *Run) bool {
	was := *o
	o.Shared = o.Shared || offer.Shared || o.URL != offer.URL
	renew := run.Kind != Reparse && !run.RenewAt(o.FetchedAt).After(offer.FetchedAt)
	if renew {
		o.Record, o.URL, o.FetchedAt, o.Rows = offer.Record, offer.URL, offer.FetchedAt, offer.Rows
	}
	reparsed := o.Extraction != offer.Extraction || (run.Kind == Reparse && o.Run < offer.Run)
	if renew || (offer.Holder != "" && reparsed) {
		o.Holder, o.Run, o.Extraction = offer.Holder, offer.Run, offer.Extraction
	}
	return *o != was
}

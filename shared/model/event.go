package model

import "time"

// EventSource is the source of weft's events on EventBridge.
const EventSource = "weft"

// The types of event.
const (
	RowsStored = "Rows Stored"
	RunEnded   = "Run Ended"
)

// Event tells users' programs about a run. Its JSON is the detail of an event on EventBridge, and its names are stable.
type Event struct {
	// ID is a hash of the fields from RunID on, so two events with one ID say the same.
	ID string `json:"id"`
	// The adapter fills in Stack and Bucket.
	Stack  string `json:"stack,omitzero"`
	Bucket string `json:"bucket,omitzero"`
	RunID
	// Key names the rows file that has the content of the new and changed Pages.
	Key   string       `json:"key,omitzero"`
	Pages []PageChange `json:"pages,omitempty"`
	*RunReport
}

// Type returns RowsStored or RunEnded.
func (e Event) Type() string {
	if e.RunReport != nil {
		return RunEnded
	}
	return RowsStored
}

// The ways in which a page changes for an index.
const (
	ChangeNew     = "new"
	ChangeChanged = "changed"
	ChangeGone    = "gone"
)

// PageChange tells an index to store a URL, or to delete it.
type PageChange struct {
	URL       string    `json:"url"`
	Change    string    `json:"change"`
	FetchedAt time.Time `json:"fetched_at"`
	// Reason says why a page is gone: its outcome, or noindex.
	Reason string `json:"reason,omitzero"`
	// Partial is set on the first page of an article, whose content here lacks the other pages.
	Partial bool     `json:"partial,omitzero"`
	OptOuts []string `json:"opt_outs,omitempty"`
}

// RunReport sums up an ended run. It has only the names of the flags, since their details can quote a site.
type RunReport struct {
	Kind    Kind      `json:"kind"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended"`
	Ending  Ending    `json:"ending"`
	Result  RunResult `json:"result"`
	Flags   []string  `json:"flags"`
	Rows    int       `json:"rows"`
	New     int       `json:"new"`
	Changed int       `json:"changed"`
	Gone    int       `json:"gone"`
	Held    int       `json:"held"`
}

// EndEvent returns the event of an ended run, without its ID.
func (r *Run) EndEvent() Event {
	return Event{RunID: r.ID, RunReport: &RunReport{
		Kind: r.Kind, Started: ExportedTime(r.Started), Ended: ExportedTime(r.Ended), Ending: r.Ending, Result: r.Audit.Result,
		Flags: Map(r.Audit.Flags, func(f Flag) string { return f.Name }), Rows: r.Audit.Rows,
		New: r.Counts.New, Changed: r.Counts.Changed, Gone: r.Counts.Died, Held: r.Counts.Outcomes[Held],
	}}
}

// ExportedTime returns a time as events and exports give it.
func ExportedTime(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }

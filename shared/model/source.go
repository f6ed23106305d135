package model

import "time"

// Source is a named set of seeds. Its runs are numbered from 1, and only the last can be open.
type Source struct {
	Versioned
	Name string `json:"name"`
	Runs int    `json:"runs"`
	// Paused keeps any run from starting.
	Paused bool `json:"paused,omitzero"`
	// Overdue is the last run after which the source was reported overdue.
	Overdue int `json:"overdue,omitzero"`
	// Damage describes what a reader found wrong with the stored data. A repair clears it.
	Damage string `json:"damage,omitzero"`
	// Located is set once every Original has its Rows, which those of format 1 lack.
	Located bool `json:"located,omitzero"`
}

// LastRun names the source's newest run.
func (s *Source) LastRun() RunID { return RunID{Source: s.Name, Number: s.Runs} }

// SeedsFile records that one edition of a seeds file has been read, so that it is not read twice.
type SeedsFile struct {
	Versioned
	Name    string `json:"name"`
	Edition string `json:"edition"`
	Run     RunID  `json:"run,omitzero"`
	// Problem says why the file started no run.
	Problem string `json:"problem,omitzero"`
	// Reading is set from the first try at another edition until that has been read, or given up.
	Reading Reading `json:"reading,omitzero"`
}

// Reading is a function's lease on a seeds file, with the count of the tries at its edition.
type Reading struct {
	Edition string `json:"edition"`
	Tries   int    `json:"tries,omitzero"`
	// Until is when the last try must have ended or, if it has ended with Error, when the next may begin.
	Until time.Time `json:"until,omitzero"`
	Error string    `json:"error,omitzero"`
}

// Wants reports whether an edition of the file should be read now. A new upload waits for a function that is still
// reading the last, but not for the pause after an error.
func (f *SeedsFile) Wants(edition string, now time.Time) bool {
	r := f.Reading
	return f.Edition != edition && (!now.Before(r.Until) || (r.Error != "" && r.Edition != edition))
}

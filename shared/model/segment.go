package model

import "time"

// SegmentKind says where a segment's links come from.
type SegmentKind string

// The kinds of segment. Only pages pass through parse and dedup.
const (
	Pages       SegmentKind = "pages"       // the fetch results of visits, or stored ones to parse again
	Seeds       SegmentKind = "seeds"       // a seeds file, staged in parts
	Leftovers   SegmentKind = "leftovers"   // the known URLs that the run's kind asks for
	Refusals    SegmentKind = "refusals"    // links that earlier runs refused, under other settings
	Stored      SegmentKind = "stored"      // stored pages, staged in parts that each become a segment
	Due         SegmentKind = "due"         // the same as Leftovers, from the due lists
	Refill      SegmentKind = "refill"      // links from the backlogs of one host, or of all
	Withdrawals SegmentKind = "withdrawals" // the known URLs that include or exclude refuses
	Losses      SegmentKind = "losses"      // the results that were set aside, to get their hosts' verdicts
	Locating    SegmentKind = "locating"    // no links: finds the bodies of a source that is not Located
	Counting    SegmentKind = "census"      // no links: counts the source statistics, as the run's last step
	Tallying    SegmentKind = "tallying"    // no links: follows Counting if the source has backlogs, and counts those
	Closing     SegmentKind = "closing"     // no links: follows Counting, and ends the run
)

// Segment is a unit of work on its way through the stages. Its record exists while it is open.
type Segment struct {
	Versioned
	Indexed
	Run   RunID       `json:"run"`
	ID    string      `json:"id"`
	Kind  SegmentKind `json:"kind"`
	Stage Stage       `json:"stage"`
	// Due is when the sweep sends the segment to its stage again, and Resends how often it has.
	Due     time.Time `json:"due"`
	Resends int       `json:"resends,omitzero"`
	// Then lists the kinds that the segment takes next, each after the previous kind is done.
	Then []SegmentKind `json:"then,omitzero"`
	// Memory is an estimate of the most bytes that a step on the segment holds, or 0 if there is none.
	Memory int `json:"memory,omitzero"`
	// Host is set on a refill for one host.
	Host string `json:"host,omitzero"`
	// Parts is the number of staged parts of seeds or stored pages.
	Parts int `json:"parts,omitzero"`
	// Cursor is how far linkextract has come in a segment that takes it several steps.
	Cursor Cursor `json:"cursor,omitzero"`
	// Intent is a packed Intent, from before the first of its claims is written until the last is in a batch.
	Intent []byte `json:"intent,omitempty"`
	// Counts is what the segment has yet to add to its run.
	Counts      Counts       `json:"counts,omitzero"`
	SourceStats *SourceStats `json:"census,omitzero"`
	// Lists names the due lists that the segment reads, and Aside is its position among the losses.
	Lists []DueList `json:"lists,omitempty"`
	Aside Aside     `json:"aside,omitzero"`
	// Held is set while the segment's first message is kept back until Due.
	Held bool `json:"held,omitzero"`
	// Until is set while a step that began late holds the segment, to the time by which that step must have ended.
	Until time.Time `json:"until,omitzero"`
	// Crashes counts the steps of this stage that died while they held the segment: under the page that was the Suspect,
	// counted from 1, or else under 0. Screened is how many pages have been tried alone, to find a poison page.
	Crashes  map[int]int `json:"kills,omitzero"`
	Suspect  int         `json:"suspect,omitzero"`
	Screened int         `json:"screened,omitzero"`
}

// Aside is the progress of a round of verdicts. Chosen names the segments whose losses the next step sends through
// the stages again, and Sent those that the last step sent.
type Aside struct {
	Round  int      `json:"round,omitzero"`
	Chosen []string `json:"chosen,omitempty"`
	Sent   []string `json:"sent,omitempty"`
}

// Cursor is a position in a long list: a numbered part, and the last key read within it.
type Cursor struct {
	Part  int    `json:"part,omitzero"`
	After string `json:"after,omitzero"`
}

// Stuck reports whether the segment's stage has died on it.
func (s *Segment) Stuck() bool { return len(s.Crashes) > 0 }

// EndLease counts a crash if a step still holds the segment. The caller knows that the step is over.
func (s *Segment) EndLease() {
	if !s.Until.IsZero() {
		Tally(&s.Crashes, s.Suspect, 1)
	}
	s.Until, s.Suspect = time.Time{}, 0
}

// HandTo gives the segment to a stage.
func (s *Segment) HandTo(stage Stage, now time.Time, t Tuning) {
	s.Stage, s.Resends, s.Due = stage, 0, now.Add(t.ResendAfter(0))
	s.Held, s.Until, s.Crashes, s.Suspect, s.Screened = false, time.Time{}, nil, 0, 0
}

// Message returns the message that tells the segment's stage about it.
func (s *Segment) Message() Message { return Message{Stage: s.Stage, Run: s.Run, Segment: s.ID} }

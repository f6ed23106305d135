package model

import "time"

// Stage names a function.
type Stage string

// The stages that take messages.
const (
	Seed        Stage = "seed"
	Fetch       Stage = "fetch"
	Parse       Stage = "parse"
	Dedup       Stage = "dedup"
	LinkExtract Stage = "linkextract"
)

// Message is a hint to a stage that there is work in the tables. It may be lost or repeated.
type Message struct {
	Stage Stage `json:"stage"`

	// A ticket names a host, and the version of its record at the time of sending.
	Host    string `json:"host,omitzero"`
	Version int64  `json:"version,omitzero"`
	// At is set on the ticket of a parked host. A queue that can hold a ticket back delivers it
	// then; one that cannot drops it, and leaves the host to the sweep.
	At time.Time `json:"-"`
	// Routine is set when the wait until At is weft's own spacing, and no retry or Crawl-delay.
	Routine bool `json:"-"`

	// A message for parse, dedup or linkextract names a segment.
	Run     RunID  `json:"run,omitzero"`
	Segment string `json:"segment,omitzero"`

	// A message for seed names a seeds file in the bucket, or a source whose schedule has come round.
	File   string `json:"file,omitzero"`
	Source string `json:"source,omitzero"`
}

// Trouble is the last error that handling a message met, kept to explain it as a dead letter.
type Trouble struct {
	Versioned
	Error string    `json:"error"`
	At    time.Time `json:"at"`
}

// SegmentKind says where a segment's links come from.
type SegmentKind string

// The kinds of segment. Only pages pass through parse and dedup.
const (
	Pages       SegmentKind = "pages"       // the answers of visits, or stored ones to parse again
	Seeds       SegmentKind = "seeds"       // a seeds file, staged in parts
	Leftovers   SegmentKind = "leftovers"   // the known URLs that the run's kind asks for
	Refusals    SegmentKind = "refusals"    // links that earlier runs refused, under other settings
	Stored      SegmentKind = "stored"      // stored pages, staged in parts that each become a segment
	Due         SegmentKind = "due"         // the same as Leftovers, from the due lists
	Withdrawals SegmentKind = "withdrawals" // the known URLs that include or exclude refuses
	Losses      SegmentKind = "losses"      // the answers that were set aside, which get their hosts' verdicts
	Counting    SegmentKind = "census"      // no links: the run's last step
	Closing     SegmentKind = "closing"     // the end of the census
)

// Segment is a batch of work on its way through the stages. Its record exists while it is open.
type Segment struct {
	Versioned
	Run   RunID       `json:"run"`
	ID    string      `json:"id"`
	Kind  SegmentKind `json:"kind"`
	Stage Stage       `json:"stage"`
	// Due is when the sweep sends the segment to its stage again, and Resends how often it has.
	Due     time.Time `json:"due"`
	Resends int       `json:"resends,omitzero"`
	// Then lists the kinds that the segment goes on as, once it has no more links of its own.
	Then []SegmentKind `json:"then,omitzero"`
	// Memory is an estimate of the most bytes that a step on the segment holds, or 0 if there is none.
	Memory int `json:"memory,omitzero"`
	// Parts is the number of staged parts of seeds or stored pages.
	Parts int `json:"parts,omitzero"`
	// Cursor is how far linkextract has come in a segment that takes it several steps.
	Cursor Cursor `json:"cursor,omitzero"`
	// Counts is what the segment has yet to add to its run.
	Counts      Counts       `json:"counts,omitzero"`
	SourceStats *SourceStats `json:"census,omitzero"`
	// Lists names the due lists that the segment reads, and Aside is its place among the losses.
	Lists []DueList `json:"lists,omitempty"`
	Aside Aside     `json:"aside,omitzero"`
	// Suspect is the page, counted from 1, that parse began at SuspectAt and has not finished, and
	// Crashes how often that has happened to each. They are kept once a segment has been resent twice.
	Suspect   int         `json:"suspect,omitzero"`
	SuspectAt time.Time   `json:"suspect_at,omitzero"`
	Crashes   map[int]int `json:"kills,omitzero"`
}

// Aside names, by their segments, the pages of one round that are to get their verdict next, and those that just have.
type Aside struct {
	Round  int      `json:"round,omitzero"`
	Chosen []string `json:"chosen,omitempty"`
	Sent   []string `json:"sent,omitempty"`
}

// Cursor is a place in a long list: a numbered part, and the last key read within it.
type Cursor struct {
	Part  int    `json:"part,omitzero"`
	After string `json:"after,omitzero"`
}

// StuckResends is how often a segment is sent again before parse looks for a page that crashes it.
const StuckResends = 2

// Stuck reports whether the segment has been sent again that often.
func (s *Segment) Stuck() bool { return s.Resends >= StuckResends }

// HandTo gives the segment to a stage.
func (s *Segment) HandTo(stage Stage, now time.Time, p Tuning) {
	s.Stage, s.Resends, s.Due = stage, 0, now.Add(p.ResendAfter(0))
}

// Message returns the message that tells the segment's stage about it.
func (s *Segment) Message() Message { return Message{Stage: s.Stage, Run: s.Run, Segment: s.ID} }

package model

// Intent lists the claims that a step is about to write outside a transaction. While its segment holds it, any copy
// of the step can complete them.
type Intent struct {
	// ID is written into each claimed URL's record, to tell these claims from those of other steps.
	ID     string          `json:"id"`
	Claims []IntendedClaim `json:"claims"`
}

// IntendedClaim is a link whose URL may be claimed as long as its record has the given version.
type IntendedClaim struct {
	Link
	Version  int64   `json:"version,omitzero"`
	Rank     float32 `json:"rank,omitzero"`
	Promoted bool    `json:"promoted,omitzero"`
}

package neardup

import "encoding/hex"

const (
	sketchSlots = 16
	// Texts agree in minResemblance slots if they share a little over half of their shingles.
	minResemblance = 10
)

// Sketch returns the fingerprint's first slots as text: enough to tell an edit from a whole new text.
func (p Fingerprint) Sketch() string {
	if len(p) != fingerprintSize {
		return ""
	}
	return hex.EncodeToString(p[:sketchSlots/2])
}

// Resemble reports whether two sketches are of texts that have most of their shingles in common.
func Resemble(a, b string) bool {
	equal := 0
	for i := range min(len(a), len(b)) {
		if a[i] == b[i] {
			equal++
		}
	}
	return equal >= minResemblance
}

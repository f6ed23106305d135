package neardup

import "encoding/hex"

const (
	sketchSlots = 16
	// Texts agree in minResemblance slots if they share a little over half of their runs.
	minResemblance = 10
)

// Sketch returns the print's first slots as text: enough to tell an edit from a whole new text.
func (p Fingerprint) Sketch() string {
	if len(p) != printSize {
		return ""
	}
	return hex.EncodeToString(p[:sketchSlots/2])
}

// Resemble reports whether two sketches are of texts that have most of their runs in common.
func Resemble(a, b string) bool {
	equal := 0
	for i := range min(len(a), len(b)) {
		if a[i] == b[i] {
			equal++
		}
	}
	return equal >= minResemblance
}

package stage

import (
	"encoding/base64"
	"encoding/json"

	"github.com/zeebo/xxh3"
)

// Hash returns a short hash of the values' JSON. Such hashes are stored, so it must never change.
func Hash(values ...any) string {
	sum := xxh3.New()
	_ = json.NewEncoder(sum).Encode(values) // settings and parsed JSON always encode
	return base64.RawURLEncoding.EncodeToString(sum.Sum(nil))
}

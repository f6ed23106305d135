package jobs

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/json"
	"errors"

	"github.com/weftcrawl/weft/shared/config"
)

var errOtherKey = errors.New("the server has restarted with another key, and cannot read the job's headers; start the job again")

// credentials is what a job must not store in the clear.
type credentials struct {
	Site    config.Credentials `json:"site,omitzero"`
	Webhook map[string]string  `json:"webhook,omitempty"`
}

func newSealer(key string) cipher.AEAD {
	sum := sha256.Sum256([]byte("weft jobs\x00" + key))
	// Both fail only on a key of another size.
	block, _ := aes.NewCipher(sum[:])
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return sealer
}

// seal returns nil if there is nothing to keep, so that such a job needs no key.
func (c credentials) seal(with cipher.AEAD) ([]byte, error) {
	if s := c.Site; len(c.Webhook)+len(s.Headers)+len(s.Proxy)+len(s.FallbackProxy)+len(s.CAFile) == 0 {
		return nil, nil
	}
	text, err := json.Marshal(c)
	return with.Seal(nil, nil, text, nil), err
}

func unseal(with cipher.AEAD, sealed []byte) (c credentials, err error) {
	if len(sealed) == 0 {
		return c, nil
	}
	text, err := with.Open(nil, nil, sealed, nil)
	if err != nil {
		return c, errOtherKey
	}
	err = json.Unmarshal(text, &c)
	return c, err
}

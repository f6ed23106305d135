// Package warc writes and reads WARC 1.1 records. Each record is one gzip member, so that it can
// be read or copied alone by its offset, and records laid end to end are a .warc.gz file.
// It imports nothing of weft.
package warc

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/google/uuid"
)

// Response is an HTTP response as a record holds it.
type Response struct {
	ID        string // the record's, from ID
	URL       string
	Date      time.Time // when the request began
	IP        string    // the server's address, if it is known
	Status    int
	Header    http.Header
	Body      []byte // with no content or transfer encoding
	Digest    string // of Body; computed when encoding if empty
	Truncated bool   // Body was cut at a size limit
}

// Original names the response record that holds a duplicate's bytes.
type Original struct {
	ID, URL string
	Date    time.Time
}

// Digest returns the payload digest of body: "sha256:" and the hash in hex.
func Digest(body []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(body)) }

// DigestOf is Digest for a body that is not in memory. It also returns the body's size.
func DigestOf(body io.Reader) (digest string, size int, err error) {
	hash := sha256.New()
	n, err := io.Copy(hash, body)
	return fmt.Sprintf("sha256:%x", hash.Sum(nil)), int(n), err
}

// ID returns a record ID derived from name, so that repeating a stage gives the same bytes.
func ID(name string) string {
	return "<" + uuid.NewSHA1(uuid.NameSpaceURL, []byte(name)).URN() + ">"
}

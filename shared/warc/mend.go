package warc

import (
	"bytes"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
)

// MisspeltProfile is the profile in the revisit records of format 1, which also lack WARC-Truncated.
const MisspeltProfile = "http://netpreserve.org/warc/1.1/revisits/identical-payload-digest"

// MendRevisit returns a record with MisspeltProfile as EncodeRevisit writes it now.
func MendRevisit(record []byte) ([]byte, error) {
	var text []byte
	member, err := gzip.NewReader(bytes.NewReader(record))
	if err == nil {
		text, err = io.ReadAll(member)
	}
	if err != nil {
		return nil, fmt.Errorf("reading a WARC record: %w", err)
	}
	// The WARC fields come first, and no value holds a line break.
	wrong, right := field([]byte(crlf), "WARC-Profile", MisspeltProfile), profileFields([]byte(crlf))
	return deflate(bytes.Replace(bytes.TrimSuffix(text, []byte(crlf+crlf)), wrong, right, 1), nil), nil
}

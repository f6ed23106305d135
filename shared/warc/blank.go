package warc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"strconv"
	"time"
)

const (
	gzipHeader  = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"
	gzipTrailer = 8
	// A stored deflate block has a header of this size, and then its bytes as they are.
	blockHeader = 5
	maxBlock    = math.MaxUint16
)

// Blank returns a metadata record of spaces that is exactly size bytes long as a gzip member, so
// that it can take the place of any record that Encode or EncodeRevisit wrote and move no other.
func Blank(id string, at time.Time, size int) ([]byte, error) {
	deflated := size - len(gzipHeader) - gzipTrailer
	blocks := (deflated + blockHeader + maxBlock - 1) / (blockHeader + maxBlock)

	text := beginHead("metadata", id)
	text = field(text, "WARC-Date", date(at.Truncate(time.Second)))
	text = field(text, "Content-Type", "text/plain")
	// The length has a fixed width, or some sizes could not be reached.
	const lengthLine = "Content-Length: %0*d" + crlf + crlf
	width := len(strconv.Itoa(size))
	length := deflated - blocks*blockHeader - len(text) - len(fmt.Sprintf(lengthLine, width, 0)) - 2*len(crlf)
	if length < 0 {
		return nil, fmt.Errorf("no WARC record fits in %d bytes", size)
	}
	text = fmt.Appendf(text, lengthLine, width, length)
	text = append(append(text, bytes.Repeat([]byte{' '}, length)...), crlf+crlf...)

	member, rest := append(make([]byte, 0, size), gzipHeader...), text
	for left := blocks; left > 0; left-- {
		n, final := min(len(rest), maxBlock), byte(0)
		if left == 1 {
			final = 1
		}
		member = binary.LittleEndian.AppendUint16(append(member, final), uint16(n))
		member = binary.LittleEndian.AppendUint16(member, ^uint16(n))
		member, rest = append(member, rest[:n]...), rest[n:]
	}
	member = binary.LittleEndian.AppendUint32(member, crc32.ChecksumIEEE(text))
	return binary.LittleEndian.AppendUint32(member, uint32(len(text))), nil
}

package catalog

import (
	"encoding/binary"
	"time"
)

// These functions encode the parts of keys so that byte order matches the order of the values.

func number(n int) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }

// timeKey flips the sign bit, since a long retention reaches back before 1970.
func timeKey(t time.Time) string {
	return string(binary.BigEndian.AppendUint64(nil, uint64(t.UnixNano())^1<<63))
}

// terminated appends a NUL, so that more parts can follow a text that contains none, such as a URL.
func terminated(text string) string { return text + "\x00" }

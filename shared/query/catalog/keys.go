package catalog

import (
	"encoding/binary"
	"time"
)

// The parts of keys sort as the things that they stand for.

func number(n int) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }

// moment flips the sign bit, since a long retention reaches back before 1970.
func moment(t time.Time) string {
	return string(binary.BigEndian.AppendUint64(nil, uint64(t.UnixNano())^1<<63))
}

// ended lets more follow a text that holds no NUL, such as a URL.
func ended(text string) string { return text + "\x00" }

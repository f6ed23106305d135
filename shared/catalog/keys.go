package catalog

import (
	"encoding/binary"
	"time"
)

// The parts of keys sort as the things that they stand for.

func number(n int) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }

func moment(t time.Time) string {
	return string(binary.BigEndian.AppendUint64(nil, uint64(t.UnixNano())))
}

// ended lets more follow a text that holds no NUL, such as a URL.
func ended(text string) string { return text + "\x00" }

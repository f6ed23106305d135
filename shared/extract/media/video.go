// Package media reads the metadata of images, and of MP4, QuickTime, WebM and Matroska videos, from
// as much of a file's start as it is given. Of the project it may import only dom.
package media

import (
	"bytes"
	"slices"
)

// Video is a container's metadata. A field that lies past the given bytes is zero. The strings may
// not be valid UTF-8.
type Video struct {
	// Format is "mp4", "mov", "webm" or "matroska", or "" for another container.
	Format                 string
	Title                  string
	Width, Height          int
	Seconds                float64
	VideoCodec, AudioCodec string
}

// maxSeconds, at some thirty years, is above any true duration.
const maxSeconds = 1e9

// ReadVideo returns the metadata in the start of a file. It skips damaged parts.
func ReadVideo(start []byte) Video {
	var info Video
	switch {
	case bytes.HasPrefix(start, []byte("\x1a\x45\xdf\xa3")):
		info = readMatroska(start)
	case len(start) >= 8 && slices.Contains([]string{"ftyp", "moov", "mdat", "wide"}, string(start[4:8])):
		info = readMP4(start)
	}
	if known := info.Seconds > 0 && info.Seconds < maxSeconds; !known {
		info.Seconds = 0
	}
	return info
}

// number reads the big-endian number in b[at:at+size], or 0 if b is too short.
func number(b []byte, at, size int) uint64 {
	if at+size > len(b) {
		return 0
	}
	var n uint64
	for _, c := range b[at : at+size] {
		n = n<<8 | uint64(c)
	}
	return n
}

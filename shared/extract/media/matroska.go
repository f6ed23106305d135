package media

import (
	"bytes"
	"cmp"
	"iter"
	"math"
	"math/bits"
)

// The IDs of Matroska's elements.
const (
	idHeader         = 0x1a45dfa3
	idDocType        = 0x4282
	idSegment        = 0x18538067
	idInfo           = 0x1549a966
	idTimestampScale = 0x2ad7b1
	idDuration       = 0x4489
	idTitle          = 0x7ba9
	idTracks         = 0x1654ae6b
	idTrackType      = 0x83
	idCodec          = 0x86
	idVideo          = 0xe0
	idPixelWidth     = 0xb0
	idPixelHeight    = 0xba
)

// elements yields the ID and contents of each element in b. The last may be cut
// short, and one of unknown size takes all the rest.
func elements(b []byte) iter.Seq2[uint64, []byte] {
	return func(yield func(uint64, []byte) bool) {
		for len(b) > 0 {
			idLen := bits.LeadingZeros8(b[0]) + 1
			if idLen > 4 || idLen >= len(b) {
				return
			}
			sizeLen := bits.LeadingZeros8(b[idLen]) + 1
			if sizeLen > 8 || idLen+sizeLen > len(b) {
				return
			}
			id, rest, unknown := number(b, 0, idLen), b[idLen+sizeLen:], uint64(1)<<(7*sizeLen)-1
			size := number(b, idLen, sizeLen) & unknown
			if size == unknown || size > uint64(len(rest)) {
				size = uint64(len(rest))
			}
			if !yield(id, rest[:size]) {
				return
			}
			b = rest[size:]
		}
	}
}

func element(b []byte, want uint64) []byte {
	for id, contents := range elements(b) {
		if id == want {
			return contents
		}
	}
	return nil
}

func unsigned(b []byte, id uint64) uint64 {
	b = element(b, id)
	return number(b, 0, len(b))
}

func readMatroska(file []byte) Video {
	info := Video{Format: "matroska"}
	if bytes.HasPrefix(element(element(file, idHeader), idDocType), []byte("webm")) {
		info.Format = "webm"
	}
	segment := element(file, idSegment)
	about := element(segment, idInfo)
	info.Title = string(element(about, idTitle))
	nanoseconds := float64(cmp.Or(unsigned(about, idTimestampScale), 1e6))
	switch duration := element(about, idDuration); len(duration) {
	case 4:
		info.Seconds = float64(math.Float32frombits(uint32(number(duration, 0, 4)))) * nanoseconds / 1e9
	case 8:
		info.Seconds = math.Float64frombits(number(duration, 0, 8)) * nanoseconds / 1e9
	}
	const videoTrack, audioTrack = 1, 2
	for _, track := range elements(element(segment, idTracks)) {
		switch kind := unsigned(track, idTrackType); {
		case kind == videoTrack && info.VideoCodec == "":
			picture := element(track, idVideo)
			info.VideoCodec = string(element(track, idCodec))
			info.Width, info.Height = int(unsigned(picture, idPixelWidth)), int(unsigned(picture, idPixelHeight))
		case kind == audioTrack && info.AudioCodec == "":
			info.AudioCodec = string(element(track, idCodec))
		}
	}
	return info
}

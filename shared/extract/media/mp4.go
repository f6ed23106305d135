package media

import (
	"bytes"
	"iter"
)

// boxes yields the name and contents of each box in b. The last may be cut short.
func boxes(b []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for len(b) >= 8 {
			size, header := number(b, 0, 4), uint64(8)
			switch size {
			case 0:
				size = uint64(len(b))
			case 1:
				size, header = number(b, 8, 8), 16
			}
			size = min(size, uint64(len(b)))
			if size < header || !yield(string(b[4:8]), b[header:size]) {
				return
			}
			b = b[size:]
		}
	}
}

// box returns the contents of the first box down a path of names, or nil.
func box(b []byte, path ...string) []byte {
	if len(path) == 0 {
		return b
	}
	for name, contents := range boxes(b) {
		if name == path[0] {
			return box(contents, path[1:]...)
		}
	}
	return nil
}

func tail(b []byte, from int) []byte { return b[min(from, len(b)):] }

func readMP4(file []byte) Video {
	info := Video{Format: "mp4"}
	if bytes.HasPrefix(box(file, "ftyp"), []byte("qt")) {
		info.Format = "mov"
	}
	movie := box(file, "moov")
	header := box(movie, "mvhd")
	scale, duration := number(header, 12, 4), number(header, 16, 4)
	if number(header, 0, 1) == 1 { // the version with 64-bit times
		scale, duration = number(header, 20, 4), number(header, 24, 8)
	}
	if unknown := duration == 1<<32-1; !unknown && scale > 0 {
		info.Seconds = float64(duration) / float64(scale)
	}
	info.Title = string(tail(box(tail(box(movie, "udta", "meta"), 4), "ilst", "\xa9nam", "data"), 8))
	for name, track := range boxes(movie) {
		if name != "trak" {
			continue
		}
		handler := tail(box(track, "mdia", "hdlr"), 8)
		for codec, entry := range boxes(tail(box(track, "mdia", "minf", "stbl", "stsd"), 8)) {
			switch {
			case info.VideoCodec == "" && bytes.HasPrefix(handler, []byte("vide")):
				info.VideoCodec, info.Width, info.Height = codec, int(number(entry, 24, 2)), int(number(entry, 26, 2))
			case info.AudioCodec == "" && bytes.HasPrefix(handler, []byte("soun")):
				info.AudioCodec = codec
			}
		}
	}
	return info
}

package media

import (
	"math"
	"os"
	"path/filepath"
	"testing"
)

// The files in testdata are the first bytes of blank clips that FFmpeg wrote.
func samples(t testing.TB) map[Video][]byte {
	files := map[Video][]byte{}
	for name, info := range map[string]Video{
		"start.mp4":      {"mp4", "Quay", 64, 48, 2, "avc1", "mp4a"},
		"index-last.mov": {Format: "mov"},
		"start.webm":     {"webm", "Quay", 64, 48, 2, "V_VP9", "A_OPUS"},
		"start.mkv":      {"matroska", "Quay", 64, 48, 2, "V_MPEG4/ISO/AVC", ""},
	} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		files[info] = data
	}
	return files
}

func TestReadVideo(t *testing.T) {
	for want, data := range samples(t) {
		got := ReadVideo(data)
		got.Seconds = math.Round(got.Seconds)
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		for n := 64; n < len(data); n++ {
			if got := ReadVideo(data[:n]); got.Format != want.Format {
				t.Fatalf("cut at %d, %s gave %+v", n, want.Format, got)
			}
		}
	}
}

func FuzzReadVideo(f *testing.F) {
	for _, data := range samples(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if s := ReadVideo(data).Seconds; s < 0 || s > maxSeconds || math.IsNaN(s) {
			t.Fatalf("a duration of %v", s)
		}
	})
}

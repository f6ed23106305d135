package neardup

import (
	"runtime"
	"strings"
	"testing"
)

func BenchmarkFingerprint(b *testing.B) {
	for _, script := range []struct {
		name           string
		first, letters int
		gap            string
	}{{"Latin", 'a', 26, " "}, {"Cyrillic", 'а', 32, " "}, {"Han", 0x4e00, 2000, ""}} {
		r := seeded(8)
		var text strings.Builder
		for text.Len() < 10_000 {
			for range 1 + r.IntN(9) {
				text.WriteRune(rune(script.first + r.IntN(script.letters)))
			}
			text.WriteString(script.gap)
		}
		b.Run(script.name+"-10KB", func(b *testing.B) {
			for b.Loop() {
				Of(text.String())
			}
		})
	}
}

// BenchmarkBatch adds as many fingerprints as the catalog does at once, each of which takes a part of its slots from one template.
func BenchmarkBatch(b *testing.B) {
	for _, c := range []struct {
		name     string
		template float64
	}{{"different", 0}, {"template", 0.7}, {"alike", 0.97}} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				r, x, p := seeded(9), NewIndex(), make(Fingerprint, fingerprintSize)
				for range 1 << 15 {
					clear(p)
					for slot := range slots {
						if n := r.Uint64(); float64(n>>32) >= c.template*(1<<32) {
							p[slot/2] |= byte(n%16) << (slot % 2 * 4)
						}
					}
					x.Add(p)
				}
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB")
				b.ReportMetric(float64(len(x.originals)), "originals")
				runtime.KeepAlive(x)
			}
		})
	}
}

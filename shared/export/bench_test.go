package export

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/warc"
)

// BenchmarkFormats exports pages of 5 KB. The memory that a format holds should not grow with
// their number, but for the index of a WACZ.
func BenchmarkFormats(b *testing.B) {
	r := rand.New(rand.NewPCG(3, 4))
	var words strings.Builder
	for words.Len() < 1<<20 {
		fmt.Fprintf(&words, "w%x ", r.IntN(5000))
	}
	text := func() string { return words.String()[r.IntN(1<<19):][:5000] }
	record := warc.Encode(warc.Response{
		URL: "https://a.example/section/page", Date: noon(), Status: 200, Header: http.Header{"Content-Type": {"text/html"}}, Body: []byte(text()),
	})
	for _, format := range Formats() {
		for _, pages := range []int{5_000, 50_000} {
			b.Run(fmt.Sprint(format, "/", pages), func(b *testing.B) {
				var held uint64
				repeat := func(step func(i int) error) (err error) {
					for i := 0; i < pages && err == nil; i++ {
						if err = step(i); i%1000 == 999 {
							var memory runtime.MemStats
							runtime.GC()
							runtime.ReadMemStats(&memory)
							held = max(held, memory.HeapAlloc)
						}
					}
					return err
				}
				s := Source{
					Rows: func(emit func(query.Row) error) error {
						return repeat(func(i int) error {
							row := page(fmt.Sprintf("https://a.example/%d/%d", i/100, i), "Title")
							row.Text, row.Markdown = text(), text()
							return emit(row)
						})
					},
					WARC: func(each func(io.Reader) error) error {
						return repeat(func(int) error { return each(bytes.NewReader(record)) })
					},
				}
				path := ""
				if format == "markdown" {
					path = b.TempDir()
				}
				for b.Loop() {
					must(b, Write(format, path, io.Discard, s))
				}
				b.ReportMetric(float64(pages*b.N)/b.Elapsed().Seconds(), "pages/s")
				b.ReportMetric(float64(held)/1e6, "MB")
			})
		}
	}
}

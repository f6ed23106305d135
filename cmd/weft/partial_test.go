package main

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
)

func TestAnUnaskedPartIsTriedAgain(t *testing.T) {
	p := newProject(t)
	var tries atomic.Int32
	p.handle("@a/", func(w http.ResponseWriter, _ *http.Request) {
		if tries.Add(1) > 1 {
			fmt.Fprint(w, "<p>It began with rain, and ended well.</p>")
			return
		}
		w.Header().Set("Content-Range", "bytes 0-15/42")
		w.WriteHeader(http.StatusPartialContent)
		fmt.Fprint(w, "<p>It began with")
	})
	p.weft(0, "crawl @a/ --delay 0")
	row := p.export("")["@a/"]
	wantEqual(t, "the row", []any{row.Status, row.Text}, []any{200, "It began with rain, and ended well."})
}

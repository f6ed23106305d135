package main

import (
	"fmt"
	"net/http"
	"testing"
)

func TestAnOutageIsNamedUntilItIsAccepted(t *testing.T) {
	p := newProject(t)
	var links []string
	gone := map[string]string{}
	for i := range 12 {
		links = append(links, fmt.Sprint("p", i))
		p.page("@a/"+links[i], fmt.Sprint("About page ", i))
		gone["@a/"+links[i]] = "gone"
	}
	p.page("@a/", "The town.", links...)
	p.weft(0, "crawl @a/ --delay 0")
	for url := range gone {
		p.serve(url, http.StatusNotFound, "")
	}
	for _, line := range []string{"recrawl --all", "recrawl"} {
		_, said := p.weft(exitIncomplete, line)
		wantText(t, said, "12 of 13 good pages", "answer 404", "--accept-losses")
		p.wantRows("--since 1", map[string]string{})
		status, _ := p.weft(exitIncomplete, "status --check")
		wantText(t, status, "degraded", "answer 404")
	}
	explanation, _ := p.weft(0, "why @a/p3")
	wantText(t, explanation, "ok", "held back")

	p.weft(0, "recrawl --accept-losses")
	p.wantRows("--since 1", gone)
	p.weft(0, "status --check")
}

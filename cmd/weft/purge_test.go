package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestPurgeKeepsToItsPort(t *testing.T) {
	p := newProject(t)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!doctype html><p>The neighbour sells rope.")
	}))
	defer other.Close()
	neighbour := strings.Replace(other.URL, "127.0.0.1", "a.localhost", 1) + "/"
	p.page("@a/", "Quartermasters whisper.", "list")
	p.page("@a/list", "Zebrafish juggle.")
	p.weft(0, "crawl @a/ "+neighbour+" --delay 0 --assets")
	all := map[string]string{"@a/": "ok", "@a/list": "ok", neighbour: "ok"}

	preview, _ := p.weft(0, "deny @a/ --purge --dry-run")
	wantText(t, preview, "To be purged: URLs 2", p.port+" in source default: 2 URLs", "other ports")
	p.wantRows("", all)
	list, _ := p.weft(0, "deny --list")
	wantEqual(t, "the deny list after a dry run", list, "")

	p.weft(0, "deny @a/ --purge")
	wantText(t, p.stored(), "!Quartermasters", "!Zebrafish", "sells rope")
	p.wantRows("", map[string]string{neighbour: "ok"})
	p.wantRows("--since 1", map[string]string{"@a/": "gone", "@a/list": "gone"})
	status, _ := p.weft(0, "status --json")
	wantText(t, status, `"cause":"","rows":1,`)

	p.weft(0, "deny a.localhost --purge")
	wantText(t, p.stored(), "!sells rope")
}

func TestPurgeOfASeedWithAKey(t *testing.T) {
	p := newProject(t)
	const seed = "@a/fares?api_key=k9Xw27Qm41Zt85Lp"
	p.page(seed, "Quartermasters whisper.")
	p.weft(0, "crawl "+seed+" --delay 0")
	_, advice := p.weft(2, "deny "+seed+" --purge")
	for public := range p.export("") {
		wantText(t, advice, public, "!k9Xw")
		p.weft(0, "deny "+public+" --purge")
	}
	wantText(t, p.stored(), "!Quartermasters")
}

func TestPurgeTarget(t *testing.T) {
	for typed, anyPort := range map[string]bool{
		"example.org": true, "example.org/a:1/": true, "[::1]": true, "example.org/?to=http://b": true,
		"example.org:443": false, "[::1]:8080/a": false, "https://example.org/": false,
	} {
		wantEqual(t, typed, purgeTarget(typed, "").AnyPort, anyPort)
	}
}

package main

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"net/textproto"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
)

type warcRecord struct {
	textproto.MIMEHeader
	block string
}

// warcRecords reads the first run's WARC file, and returns its records by type and target.
func (p *project) warcRecords() map[string]warcRecord {
	p.t.Helper()
	must := func(err error) {
		if p.t.Helper(); err != nil {
			p.t.Fatal(err)
		}
	}
	files, err := filepath.Glob(filepath.Join(p.dir, "data/warc/*/*/*"))
	must(err)
	file, err := os.Open(files[0])
	must(err)
	defer file.Close()
	members, err := gzip.NewReader(file)
	must(err)
	records := map[string]warcRecord{}
	for text := textproto.NewReader(bufio.NewReader(members)); ; {
		if _, err := text.ReadLine(); errors.Is(err, io.EOF) {
			return records
		}
		fields, err := text.ReadMIMEHeader()
		must(err)
		length, err := strconv.Atoi(fields.Get("Content-Length"))
		must(err)
		block := make([]byte, length+4)
		_, err = io.ReadFull(text.R, block)
		must(err)
		if len(records) == 0 {
			wantEqual(p.t, "the first record", fields.Get("WARC-Type"), "warcinfo")
		}
		records[strings.TrimSpace(fields.Get("WARC-Type")+" "+p.shorten(fields.Get("WARC-Target-URI")))] = warcRecord{fields, string(block)}
	}
}

func TestWARCForAnArchive(t *testing.T) {
	p := newProject(t)
	p.write("weft.yaml", "defaults:\n  headers: {X-Pin: '4711'}\n")
	p.serve("@a/robots.txt", 301, "", "Location", "/rules")
	p.serve("@a/rules", 200, "User-agent: *\nDisallow: /staff")
	p.page("@a/", "The home page.", "/one", "/two", "/slow", "/robots.txt")
	p.page("@a/one", "The same.")
	p.page("@a/two", "The same.")
	arrived := make(chan time.Time, 1)
	p.handle("@a/slow", func(w http.ResponseWriter, _ *http.Request) {
		arrived <- time.Now()
		_, _ = io.WriteString(w, "In the end.")
	})
	p.weft(0, "crawl @a/ --delay 0 --assets")
	records := p.warcRecords()

	wantText(t, records["warcinfo"].block, "software: weft", "isPartOf: default")
	wantText(t, records["response @a/rules"].block, "Disallow: /staff")
	wantText(t, records["response @a/robots.txt"].block, "HTTP/1.1 301")
	wantText(t, records["request @a/slow"].block, "GET /slow HTTP/1.1\r\nHost: a.localhost:", "User-Agent: weft/", "X-Pin: *\r\n")
	for _, name := range []string{"response @a/rules", "response @a/slow", "revisit @a/two"} {
		result, request := records[name], records["request "+strings.Fields(name)[1]]
		wantEqual(t, name, []string{result.Get("WARC-IP-Address"), request.Get("WARC-Concurrent-To"), request.Get("WARC-Date")},
			[]string{"127.0.0.1", result.Get("WARC-Record-ID"), result.Get("WARC-Date")})
	}
	wantEqual(t, "the original's date", records["revisit @a/two"].Get("WARC-Refers-To-Date"), records["response @a/one"].Get("WARC-Date"))
	if date, err := time.Parse(time.RFC3339Nano, records["response @a/slow"].Get("WARC-Date")); err != nil || date.After(<-arrived) {
		t.Errorf("WARC-Date is %s, after the request arrived: %v", date, err)
	}
	// The link to robots.txt has its own answer.
	wantEqual(t, "the linked robots.txt", p.export("--all")["@a/robots.txt"].RedirectTo, "@a/rules")
}

func TestWARCWithoutAssets(t *testing.T) {
	p := newProject(t)
	p.serve("@a/robots.txt", 200, "User-agent: *")
	p.page("@a/", "The home page.")
	p.weft(0, "crawl @a/ --delay 0")
	records := p.warcRecords()
	wantEqual(t, "records", len(records), 2)
	wantEqual(t, "the address", records["response @a/"].Get("WARC-IP-Address"), "127.0.0.1")
}

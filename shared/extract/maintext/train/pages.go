package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"golang.org/x/net/publicsuffix"

	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/extract/maintext"
)

// A page is a labelled page, as truth.jsonl.gz gives it, and what has been measured of it.
type page struct {
	ID, URL, Type, Text string

	site   uint32 // a hash of its registrable domain
	layout *maintext.Layout
	traits []string
	blocks []block
}

// A block is an example with its label.
type block struct {
	maintext.Example
	words []string
	// content is the share of its words that are main content, and weight how much it counts in training.
	content, weight float32
}

// heldOut reports whether a page is of the third of the sites that training never sees.
func (p *page) heldOut() bool { return p.site%3 == 0 }

// fold puts the other sites into groups for cross-validation.
func (p *page) fold() int { return int(p.site / 3 % folds) }

// readPages reads the pages of a folder that are not held out.
func readPages(folder string) (pages []*page, err error) {
	truth, err := openGzip(filepath.Join(folder, "truth.jsonl.gz"))
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(truth); decoder.More(); {
		p := new(page)
		if err := decoder.Decode(p); err != nil {
			return nil, err
		}
		u, err := url.Parse(p.URL)
		if err != nil {
			return nil, err
		}
		domain, _ := publicsuffix.EffectiveTLDPlusOne(u.Hostname()) // hosts without one are a single site
		p.site = crc32.ChecksumIEEE([]byte(domain))
		if p.heldOut() {
			continue
		}
		file, err := openGzip(filepath.Join(folder, p.ID+".html.gz"))
		if err == nil {
			err = p.measure(file)
		}
		if err != nil {
			return nil, fmt.Errorf("page %s: %w", p.ID, err)
		}
		pages = append(pages, p)
	}
	return pages, nil
}

// manualPages is how many pages of each manual are read.
const manualPages = 8

// readManual samples a folder of HTML files. They have no labelled text, and teach only what a manual looks like.
func readManual(folder string) (pages []*page, err error) {
	var paths []string
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && filepath.Ext(path) == ".html" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		return nil, fmt.Errorf("find HTML files in %s: %w", folder, cmp.Or(err, fs.ErrNotExist))
	}
	for i := range manualPages {
		path := paths[(2*i+1)*len(paths)/(2*manualPages)]
		site := crc32.ChecksumIEEE([]byte(filepath.Base(folder)))
		p := &page{URL: "https://example.org/" + path, Type: "documentation", site: site}
		body, err := os.ReadFile(filepath.Join(folder, path))
		if err == nil {
			err = p.measure(bytes.NewReader(body))
		}
		if err != nil {
			return nil, err
		}
		pages = append(pages, p)
	}
	return pages, nil
}

func (p *page) measure(file io.Reader) error {
	body, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	parsed, err := extract.MainTextPage(extract.Input{URL: p.URL, ContentType: "text/html; charset=utf-8", Body: body})
	if err != nil {
		return err
	}
	p.layout = maintext.Measure(parsed)
	p.traits = p.layout.Traits()
	for _, example := range p.layout.Examples() {
		p.blocks = append(p.blocks, block{Example: example, words: wordsOf(example.Text)})
	}
	p.label()
	return nil
}

func openGzip(path string) (io.Reader, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return gzip.NewReader(bytes.NewReader(data))
}

package extract

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const versionPage = `<!doctype html><html lang=en><title>The river rises | Town News</title>
<meta name=description content="The bridge is shut."><link rel=canonical href=/flood>
<header><a href=/>Town News</a><nav><a href=/sport>Sport</a> <a href=/weather>Weather</a></nav></header>
<article><h1>The river rises</h1><p class=byline>By <a rel=author href=/ada>Ada Weaver</a>, 3 March 2026</p>
<p>The river rose by 10<sup>2</sup> cm overnight, and the council has <b>shut</b> the <a href=/bridge>old bridge</a>.
<figure><img src=/bridge.jpg alt="The bridge"><figcaption>The bridge at dawn.</figcaption></figure>
<h2>What to do</h2><ol start=3><li>Move your car.<li>Call <code>0123</code> for sandbags.</ol>
<table><tr><th>Day<th>Level<tr><td>Monday<td>1,772</table><blockquote>We have seen worse.</blockquote></article>
<aside><h2>Most read</h2><ul><li><a href=/a>A loaf costs more</a><li><a href=/b>The fair is back</a></ul></aside>
<footer>Copyright Town News</footer>`

// versionSamples returns, by name, a few responses and every file in the testdata folders of the parsers. A .txt file
// there holds cases of HTML, and the other types are sniffed.
func versionSamples(t *testing.T) map[string]Input {
	samples := map[string]Input{
		"page":     {ContentType: "text/html", Body: []byte(versionPage)},
		"text":     {ContentType: "text/plain", Body: []byte("Notes\n\n1. Buy *flour*.\n")},
		"markdown": {ContentType: "text/markdown", Body: []byte("# Notes\n\n1. Buy *flour* [here](/shop).\n")},
		"json":     {ContentType: "application/json", Body: []byte(`{"title": "Notes", "items": [1, 2.50]}`)},
	}
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.Contains(name, "testdata/") || path.Ext(name) == ".sums" {
			return err
		}
		body, err := os.ReadFile(name)
		samples[name] = Input{ContentType: map[string]string{".txt": "text/html"}[path.Ext(name)], Body: body}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return samples
}

// contentSum returns a hash of what a row would hold of a response.
func contentSum(in Input) string {
	in.URL = "https://town.example/news/flood"
	doc, err := Parse(in, Options{})
	if err != nil {
		return "refused"
	}
	data, _ := json.Marshal([]any{
		doc.Title, doc.Lang, doc.Text, doc.Markdown, doc.Fields, doc.Canonical, doc.Published, doc.Modified,
		doc.Author, doc.Description, doc.PageType,
	})
	return fmt.Sprintf("%.6x", sha256.Sum256(data))
}

// The file of sums has a line for each sample: its name, the hash of its bytes and the hash of its content. A sample
// that was added or edited since the file was made is not compared.
func TestOtherContentNeedsAnotherVersion(t *testing.T) {
	file := fmt.Sprintf("testdata/version-%d.sums", Version)
	stored, err := os.ReadFile(file)
	var lines []string
	for name, in := range versionSamples(t) {
		sample := fmt.Sprintf("%s %.6x ", name, sha256.Sum256(in.Body))
		line := sample + contentSum(in) + "\n"
		if strings.Contains(string(stored), sample) && !strings.Contains(string(stored), line) {
			t.Errorf("%s gives other content than it did; raise Version, and delete %s", name, file)
		}
		lines = append(lines, line)
	}
	if errors.Is(err, fs.ErrNotExist) {
		slices.Sort(lines)
		err = os.WriteFile(file, []byte(strings.Join(lines, "")), 0o600)
		t.Errorf("there was no %s; commit the one just made", file)
	}
	if err != nil {
		t.Fatal(err)
	}
}

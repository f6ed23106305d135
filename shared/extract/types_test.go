package extract

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/config"
)

const smallPDF = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 3 0 R>> endobj
3 0 obj <</Type/Pages/Count 1/Kids[<</Type/Page/Contents 2 0 R>>]>> endobj
4 0 obj <</Title(Sale\nlist)>> endobj
2 0 obj <<>> stream
BT /F 12 Tf (# Lot <1>) Tj ET
endstream endobj
trailer <</Root 1 0 R/Info 4 0 R>>`

func TestTypeOf(t *testing.T) {
	const gif, sitemap = "GIF89a\x01\x00\x01\x00", `<?xml version="1.0"?><urlset><url><loc>https://example.org/</loc></url></urlset>`
	for _, c := range [][3]string{
		{"Text/HTML; charset=utf-8", "hello", "html"},
		{"text/html", "", "html"},
		{"text/html", "BMW has a new car", "html"},
		{"", "\ufeff\n<!DOCTYPE html>", "html"},
		{"", `<?xml version="1.0"?><html xmlns="x">`, "html"},
		{"application/octet-stream", "<meta charset=utf-8>", "html"},
		{"application/pdf", "<html>Not found", "html"},
		{"text/plain", "<html>shown as source", "text"},
		{"", "hello", "text"},
		{"text/plain; charset=utf-16le", "h\x00i\x00", "text"},
		{"text/plain", "\x00\x01\x02", ""},
		{"text/html", "%PDF-1.7\n", "pdf"},
		{"application/force-download", "%PDF-2.0\n", "pdf"},
		{"application/ld+json", "{}", "json"},
		{"", ` [ {"a": 1}]`, "json"},
		{"text/html", gif, "image"},
		{"image/svg+xml", "<!-- logo --><svg>", "image"},
		{"", "\x00\x00\x00\x18ftypisom", "video"},
		{"", "\x00\x00\x00\x18ftypavif", "image"},
		{"text/html", sitemap, "sitemap"},
		{"text/plain", "https://example.org/a\nhttps://example.org/b\n", "sitemap"},
		{"text/html", "PK\x03\x04\x00", ""},
		{"text/css", "p {}", ""},
		{"application/xml", "<config/>", ""},
	} {
		if got := TypeOf(c[0], []byte(c[1])); got != c[2] {
			t.Errorf("TypeOf(%q, %q) = %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestTypesSettingAcceptsEveryType(t *testing.T) {
	for _, kind := range contentTypes {
		if kind.name == "sitemap" { // it has a setting of its own
			continue
		}
		file, err := config.Parse("weft.yaml", []byte("sources: {a: {types: "+kind.name+"}}"))
		if err == nil {
			_, err = file.Settings("a", config.Default(), nil)
		}
		if err != nil {
			t.Errorf("add %q to the words of the types setting in shared/config: %v", kind.name, err)
		}
	}
}

func TestContentTypes(t *testing.T) {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 30, 20))); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		contentType, body string
		want              Document
	}{
		{"text/plain", "1 < 2\r\n```\x1b\r\n", Document{Type: "text", Charset: "UTF-8", Text: "1 < 2\n```", Markdown: "````\n1 < 2\n```\n````"}},
		{"application/json", "\ufeff[1]", Document{Type: "json", Charset: "UTF-8", Text: "[1]", Markdown: "```json\n[1]\n```"}},
		{"application/json; charset=latin1", "[\"\xe9\"]",
			Document{Type: "json", Charset: "windows-1252", Text: `["é"]`, Markdown: "```json\n[\"é\"]\n```"}},
		{"application/pdf", smallPDF, Document{Type: "pdf", Title: "Sale list", Text: "# Lot <1>", Markdown: `\# Lot \<1>`, Fields: map[string]any{"pages": 1}}},
		{"image/jpeg", picture.String(), Document{Type: "image", Fields: map[string]any{"format": "png", "width": 30, "height": 20}}},
		{"image/svg+xml", `<?xml?><svg width="100%" viewBox="0 0 4 3"/>`, Document{Type: "image", Fields: map[string]any{"format": "svg", "width": 4, "height": 3}}},
		{"video/x-flv", "FLV\x01", Document{Type: "video", Fields: map[string]any{"format": "flv"}}},
		{"text/xml", "<sitemapindex><sitemap><loc>https://example.org/1.xml</loc></sitemap></sitemapindex>",
			Document{Type: "sitemap", Listing: true, Links: []Link{{URL: "https://example.org/1.xml", Kind: Sitemap}}}},
		{"text/xml", "<urlset><url><loc>https://example.org/a</loc><lastmod>2021-09-14</lastmod><priority>0.8</priority></url></urlset>",
			Document{Type: "sitemap", Listing: true, Links: []Link{{URL: "https://example.org/a", Kind: Entry, Modified: time.Date(2021, 9, 14, 0, 0, 0, 0, time.UTC), Priority: 0.8}}}},
		{"text/xml", "<rss><channel><title>News</title><item><link>https://example.org/a</link></item></channel></rss>",
			Document{Type: "sitemap", Title: "News", Listing: true, Links: []Link{{URL: "https://example.org/a", Kind: Entry}}}},
	} {
		if diff := cmp.Diff(&c.want, parse(t, Input{URL: pageURL, ContentType: c.contentType, Body: []byte(c.body)}, Options{})); diff != "" {
			t.Errorf("%s: %s", c.contentType, diff)
		}
	}
}

func TestDamagedFilesFail(t *testing.T) {
	for contentType, body := range map[string]string{"application/json": `{"a":`, "application/pdf": "%PDF-1.4\n", "image/png": "\x89PNG\r\n\x1a\n\x00", "text/css": "p {}"} {
		_, err := Parse(Input{URL: pageURL, ContentType: contentType, Body: []byte(body)}, Options{})
		if err == nil || errors.Is(err, ErrUnknownType) != (contentType == "text/css") {
			t.Errorf("%s: got %v", contentType, err)
		}
	}
}

func TestLongSitemapWarns(t *testing.T) {
	doc := parse(t, Input{URL: pageURL, ContentType: "text/plain", Body: []byte(fill("https://example.org/%d\n", 1_400_000))}, Options{})
	if len(doc.Links) != 50_000 || doc.Warnings[SitemapCut] != 1 {
		t.Errorf("%d links and %v", len(doc.Links), doc.Warnings)
	}
}

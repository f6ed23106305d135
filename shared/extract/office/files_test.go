package office_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weftcrawl/weft/shared/extract"
)

const fileURL = "https://example.org/files/a"

// pack zips parts, which are names and contents in turn.
func pack(parts ...string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for part := range slices.Chunk(parts, 2) {
		header := &zip.FileHeader{Name: part[0], Method: zip.Deflate}
		if part[0] == "mimetype" || part[1] == "" {
			header.Method = zip.Store
		}
		f, err := w.CreateHeader(header)
		if err == nil {
			_, err = io.WriteString(f, part[1])
		}
		if err != nil {
			panic(err)
		}
	}
	if err := w.Close(); err != nil {
		panic(err)
	}
	return out.Bytes()
}

// rels writes relationships, each given as "id type target".
func rels(list ...string) string {
	var b strings.Builder
	for _, item := range list {
		f, mode := strings.Fields(item), "Internal"
		if f[1] == "hyperlink" {
			mode = "External"
		}
		fmt.Fprintf(&b, `<Relationship Id=%q Type="http://x/%s" Target=%q TargetMode=%q/>`, f[0], f[1], f[2], mode)
	}
	return "<Relationships>" + b.String() + "</Relationships>"
}

func openXML(main, content string, parts ...string) []byte {
	top := rels("a officeDocument /"+main, "b core-properties docProps/core.xml")
	return pack(append([]string{"_rels/.rels", top, main, `<?xml version="1.0"?>` + "\n" + content}, parts...)...)
}

func docx(body string, parts ...string) []byte {
	return openXML("word/document.xml", "<w:document><w:body>"+body+"</w:body></w:document>", append(parts,
		"word/_rels/document.xml.rels", rels("s styles styles.xml", "n numbering numbering.xml", "f footnotes footnotes.xml",
			"d diagramData data.xml", "h hyperlink https://example.org/?a=1&amp;b=2"))...)
}

func xlsx(sheet string, parts ...string) []byte {
	return openXML("xl/workbook.xml", `<workbook><sheets><sheet name="Stock" r:id="1"/>
		<sheet name="Secret" state="hidden" r:id="1"/></sheets></workbook>`, append(parts,
		"xl/sheet.xml", "<worksheet>"+sheet+"</worksheet>",
		"xl/_rels/workbook.xml.rels", rels("1 worksheet sheet.xml", "2 styles styles.xml", "3 sharedStrings strings.xml"))...)
}

func odt(styles, body string, parts ...string) []byte {
	return pack(append([]string{
		"mimetype", "application/vnd.oasis.opendocument.text", "META-INF/manifest.xml", "<manifest/>",
		"content.xml", "<office:document-content><office:automatic-styles>" + styles + "</office:automatic-styles>" +
			"<office:body><office:text>" + body + "</office:text></office:body></office:document-content>",
	}, parts...)...)
}

// epub makes a book whose manifest has the chapters a and b.
func epub(metadata, spine string, parts ...string) []byte {
	return pack(append([]string{
		"mimetype", "application/epub+zip",
		"META-INF/container.xml", `<container><rootfiles><rootfile full-path="b/book.opf"/></rootfiles></container>`,
		"b/book.opf", "<package><metadata>" + metadata + `</metadata><manifest>
			<item id="a" href="a.xhtml" media-type="application/xhtml+xml"/>
			<item id="b" href="b%20b.xhtml" media-type="application/xhtml+xml"/></manifest><spine>` + spine + "</spine></package>",
	}, parts...)...)
}

func input(file []byte) extract.Input { return extract.Input{URL: fileURL, Body: file} }

func parse(t *testing.T, file []byte) *extract.Document {
	t.Helper()
	doc, err := extract.Parse(input(file), extract.Options{HTML: true})
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func wantMarkdown(t *testing.T, file []byte, want string) *extract.Document {
	t.Helper()
	doc := parse(t, file)
	if diff := cmp.Diff(want, doc.Markdown); diff != "" {
		t.Errorf("the Markdown is %q:\n%s", doc.Markdown, diff)
	}
	return doc
}

func wantLinks(t *testing.T, doc *extract.Document, want ...string) {
	t.Helper()
	var got []string
	for _, link := range doc.Links {
		got = append(got, link.URL)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the links are %q, want %q", got, want)
	}
}

func wantProperties(t *testing.T, doc *extract.Document, want ...string) {
	t.Helper()
	got := []string{doc.Title, doc.Author, doc.Description, doc.Lang, doc.Published, doc.Modified}
	if !slices.Equal(got, want) {
		t.Errorf("the properties are %q, want %q", got, want)
	}
}

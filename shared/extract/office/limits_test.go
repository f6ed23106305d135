package office_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/extract"
)

const wordType = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

func compound(stream string) []byte {
	return []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00" + strings.Join(strings.Split(stream, ""), "\x00") + "\x00\x00\x00")
}

func TestRecognition(t *testing.T) {
	for _, file := range [][]byte{docx(""), xlsx(""), odt("", ""), epub("", "")} {
		for _, header := range []string{"", "application/octet-stream", "application/zip", "application/msword", "text/html", wordType} {
			if got := extract.TypeOf(header, file[:100]); got != "office" {
				t.Errorf("%q served as %q has the type %q", file[30:50], header, got)
			}
		}
	}
	if got := extract.TypeOf(wordType, []byte("<!DOCTYPE html><title>Sign in</title>")); got != "html" {
		t.Errorf("a page served as DOCX has the type %q", got)
	}
	for name, file := range map[string][]byte{
		"a zip archive":     pack("notes.txt", "a", "word/document.xml", "<document/>"),
		"a NuGet package":   pack("_rels/.rels", rels("a manifest a.nuspec")),
		"an ODS file":       pack("mimetype", "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml", "<a/>"),
		"a Windows package": compound("Tables"),
	} {
		in := extract.Input{URL: fileURL, ContentType: "application/zip", Body: file}
		if _, err := extract.Parse(in, extract.Options{KeepUnreadable: true}); !errors.Is(err, extract.ErrUnknownType) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestUnreadableFilesNameTheCause(t *testing.T) {
	whole := docx(para("", "Hello"))
	for _, c := range []struct {
		cause string
		file  []byte
	}{
		{"password", compound("EncryptedPackage")},
		{"password", odt("", "", "META-INF/manifest.xml", "<manifest><file-entry><encryption-data/></file-entry></manifest>")},
		{"DRM", epub("", `<itemref idref="a"/>`, "META-INF/encryption.xml", `<encryption><CipherReference URI="b/a.xhtml"/></encryption>`)},
		{"legacy", compound("WordDocument")},
		{"truncated", whole[:len(whole)/2]},
		{"not well-formed", docx("<w:p>")},
		{`lacks the part "a.xml"`, pack("_rels/.rels", rels("a officeDocument a.xml"))},
		{"nesting", docx(strings.Repeat("<w:sdt>", 300))},
	} {
		if _, err := extract.Parse(input(c.file), extract.Options{}); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: the error is %v", c.cause, err)
		}
		doc, err := extract.Parse(input(c.file), extract.Options{KeepUnreadable: true})
		if err != nil || !strings.Contains(fmt.Sprint(doc.Fields["unreadable"]), c.cause) || doc.Warnings[extract.UnreadableOffice] != 1 {
			t.Errorf("%s: kept as %+v, %v", c.cause, doc, err)
		}
	}
}

func repeated(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i+1)
	}
	return b.String()
}

func TestLimits(t *testing.T) {
	const chapter = `<itemref idref="a"/>`
	table := func(row, cell string) []byte {
		return odt("", "<table:table><table:table-row "+row+"><table:table-cell "+cell+"/></table:table-row></table:table>")
	}
	for name, c := range map[string]struct {
		rule string
		file []byte
	}{
		"a zip bomb":         {"office_size", docx(strings.Repeat(" ", 65<<20))},
		"many entries":       {"office_parts", docx("", strings.Split(repeated("%d,,", 20_001), ",")[:40_002]...)},
		"deep nesting":       {"nesting", docx(strings.Repeat("<w:sdt>", 100_000))},
		"many attributes":    {"attributes", docx("<w:p" + repeated(` a%d=""`, 2000) + "/>")},
		"repeated rows":      {"office_size", table(`table:number-rows-repeated="99999999999999999999"`, "")},
		"repeated columns":   {"office_size", table(`table:number-rows-repeated="5000"`, `table:number-columns-repeated="5000"`)},
		"repeated spaces":    {"office_size", odt("", `<text:p><text:s text:c="2000000000"/></text:p>`)},
		"a long spine":       {"office_parts", epub("", strings.Repeat(chapter, 30_000), "b/a.xhtml", "a")},
		"a repeated chapter": {"office_size", epub("", strings.Repeat(chapter, 1000), "b/a.xhtml", strings.Repeat("word ", 20_000))},
		"slow formats": {"office_size", xlsx("<row>"+strings.Repeat("<c><v>1</v></c>", 4000)+"</row>", "xl/styles.xml",
			`<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$-409][$-409]`+strings.Repeat("dy", 120)+
				`"/></numFmts><cellXfs><xf numFmtId="164"/></cellXfs></styleSheet>`)},
		"a repeated string": {"office_size", xlsx("<sheetData>"+strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 1000)+"</sheetData>",
			"xl/strings.xml", "<sst><si><t>"+strings.Repeat("word ", 20_000)+"</t></si></sst>")},
	} {
		_, err := extract.Parse(input(c.file), extract.Options{})
		if over, ok := errors.AsType[*extract.LimitError](err); !ok || over.Rule != c.rule {
			t.Errorf("%s: got %v, want the rule %s", name, err, c.rule)
		}
	}
}

func TestMemoryGoesByTheUnpackedSize(t *testing.T) {
	file := docx(strings.Repeat(para("", strings.Repeat("word ", 200)), 5000))
	doc := parse(t, file)
	if got, held := extract.Memory(input(file)), 2*(len(doc.Text)+len(doc.Markdown)+len(doc.HTML)); got < held {
		t.Errorf("the estimate for a file of %d bytes is %d, but its renderings alone take %d", len(file), got, held)
	}
}

// An entry whose header understates its size must not unpack to more than it said.
func TestUnderstatedSize(t *testing.T) {
	file := docx(strings.Repeat(" ", 1<<20))
	header := bytes.LastIndex(file, []byte("word/document.xml")) - 46
	copy(file[header+24:], "\x10\x00\x00\x00")
	if _, err := extract.Parse(input(file), extract.Options{}); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}

// Whatever the formats' elements are put inside each other, and whatever their numbers, no reader panics.
func TestScrambledElements(t *testing.T) {
	names := strings.Fields(`p r t tbl tr tc pPr rPr numPr ilvl numId fldChar instrText hyperlink footnoteReference sym oMath
		f d e m nary rad drawing txbxContent AlternateContent Choice h list list-item table table-row table-cell s note note-body frame
		object math a row c v is col cols mergeCells mergeCell hyperlinks sp txBody buAutoNum`)
	attrs := strings.Fields("val id r s t c min max ref lvl hidden char font fldCharType outline-level start-value style-name href")
	values := strings.Fields("0 1 7 11 -1 99999999999 A1 B2:A1 A1:C3 s begin separate end L Symbol F0FF")
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(list []string) string { return list[random.IntN(len(list))] }
	var tree func(depth int) string
	tree = func(depth int) (out string) {
		for range random.IntN(depth + 1) {
			name := pick(names)
			out += fmt.Sprintf("<%s %s=%q %s=%q>1%s</%[1]s>", name, pick(attrs), pick(values), pick(attrs), pick(values), tree(depth-1))
		}
		return out
	}
	for range 100 {
		body := tree(6)
		for _, file := range [][]byte{
			docx("<p>"+body+"<r>"+body+"</r><oMath>"+body+"</oMath></p>"+body, "word/numbering.xml", wordNumbering),
			odt(odtStyles, body), xlsx("<row>" + body + "</row>" + body),
		} {
			_, err := extract.Parse(input(file), extract.Options{HTML: true})
			if _, limited := errors.AsType[*extract.LimitError](err); err != nil && !limited {
				t.Fatalf("%v in %s", err, body)
			}
		}
	}
}

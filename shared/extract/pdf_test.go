package extract

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weftcrawl/weft/shared/extract/pdf"
	_ "github.com/weftcrawl/weft/shared/extract/pdf/pdfium"
)

// pdfOf makes a file of one page. Its fonts are F, B (bold), M (monospaced), and TeX's T and S, with
// no names for their glyphs. more holds the objects from 5 on, and extra more entries of the page.
func pdfOf(content, extra string, more ...string) []byte {
	font := func(name string) string { return "<</Type/Font/Subtype/Type1/BaseFont/" + name + ">>" }
	page := "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R" + extra +
		"/Resources<</XObject<</X 5 0 R>>/Font<</F" + font("Helvetica") + "/B" + font("Helvetica-Bold") +
		"/M" + font("Courier") + "/T" + font("SFRM1000") + "/S" + font("CMSY10") + ">>>>>>"
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[3 0 R]/Count 1>>", page,
		pdfStream("", "BT /F 10 Tf 12 TL 72 720 Td "+content+" ET")}
	file := []byte("%PDF-1.7\n")
	for i, object := range append(objects, more...) {
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return append(file, "trailer <</Root 1 0 R/Info 5 0 R>>"...)
}

func pdfStream(entries, content string) string {
	var packed bytes.Buffer
	z := zlib.NewWriter(&packed)
	_, _ = z.Write([]byte(content)) // a buffer takes everything
	z.Close()
	return fmt.Sprintf("<<%s/Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream", entries, packed.Len(), &packed)
}

func pdfInput(body []byte) Input {
	return Input{URL: pageURL, ContentType: "application/pdf", Body: body}
}

func storedPDF(t *testing.T, name string) Input {
	body, err := os.ReadFile(filepath.Join("testdata", "pdf", name+".pdf"))
	if err != nil {
		t.Fatal(err)
	}
	return pdfInput(body)
}

func TestPDFMarkdown(t *testing.T) {
	for content, want := range map[string]string{
		`(The board agreed that the yearly main-) Tj (tenance is due.) '`: "The board agreed that the yearly maintenance is due.",
		`/B 10 Tf (Costs) Tj /F 10 Tf T* (They rose again this year.) '`:  "# Costs\n\nThey rose again this year.",
		`(Run this command:) Tj /M 10 Tf T* (if a:) ' (    b) '`:          "Run this command:\n\n```\nif a:\n    b\n```",
		`/T 10 Tf (e\036cient \014ne \015at) Tj`:                          "efficient fine flat",
		`[(Gr) (\310) 444 (un)] TJ`:                                       "Grün",
		`(a) Tj /S 10 Tf (0 6) Tj /F 10 Tf (= b) Tj`:                      "a′ ≠ b",
		`0 1 -1 0 300 300 Tm (Turned on) Tj ( its side) Tj`:               "Turned on its side",
		`([a]\(javascript:b\) <img>) Tj`:                                  `\[a\](javascript:b) \<img>`,
		// Distiller spaces all characters as widely as the columns, and pulls those of one number back together.
		`6 Tc [(1) 600 (,) 600 (7) 600 (7) 600 (21) 600 (,) 600 (7) 600 (9) 600 (6)] TJ`: "1,772 1,796",
	} {
		if got := parse(t, pdfInput(pdfOf(content, "")), Options{}).Markdown; got != want {
			t.Errorf("%s: got %q, want %q", content, got, want)
		}
	}
}

func TestPDFSuperscriptReadsAsInHTML(t *testing.T) {
	got := parse(t, pdfInput(pdfOf(`(There are 2) Tj /F 7 Tf 4 Ts (32) Tj /F 10 Tf 0 Ts ( keys.) Tj`, "")), Options{HTML: true})
	want := parse(t, htmlInput("<p>There are 2<sup>32</sup> keys."), Options{})
	if got.Text != want.Text || !strings.Contains(got.HTML, "2<sup>32</sup> keys") {
		t.Errorf("got %q and %q, want %q", got.Text, got.HTML, want.Text)
	}
}

// LibreOffice printed the file.
func TestPDFRightToLeft(t *testing.T) {
	got := parse(t, storedPDF(t, "right-to-left"), Options{}).Text
	for _, want := range []string{
		"בשנת 1948 מחיר Windows 10 הוא 1,299.50 (כולל 17% מס).",
		"بلغ السعر 1,772 دولارا (أي 25%) لدى Google Cloud، ولا يزال ٣٤٥ طنا.",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}

func TestPDFInformation(t *testing.T) {
	info := `<</Title<FEFF041F043E04400442>/Author(Ann\n Reed)/Subject(The year's accounts)` +
		`/CreationDate(D:20210914083000+02'00')/ModDate(D:20220101)>>`
	doc := parse(t, pdfInput(pdfOf("", "", info)), Options{})
	got := []string{doc.Title, doc.Author, doc.Description, doc.Published, doc.Modified}
	if want := []string{"Порт", "Ann Reed", "The year's accounts", "2021-09-14T08:30:00+02:00", "2022-01-01"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPDFLinks(t *testing.T) {
	annotations := ""
	for _, action := range []string{"/URI/URI(appendix#a)", "/URI/URI(https://example.com/)", "/URI/URI(appendix)",
		"/URI/URI(javascript:alert)", "/GoToR/F(../other.pdf)/D[0/Fit]", "/Launch/F(calc.exe)"} {
		annotations += "<</Subtype/Link/Rect[0 0 9 9]/A<</S" + action + ">>>>"
	}
	in := pdfInput(pdfOf("", "/Annots["+annotations+"]"))
	want := []string{"https://example.org/docs/appendix", "https://example.com/", "https://example.org/other.pdf"}
	if got := urlsOf(parse(t, in, Options{})); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	in.Header = http.Header{"X-Robots-Tag": {"nofollow"}}
	if doc := parse(t, in, Options{}); len(doc.Links) > 0 || !slices.Equal(targets(doc.Nofollow), want) {
		t.Errorf("with nofollow, got %v and %v", doc.Links, doc.Nofollow)
	}
}

// The files are one small PDF, as qpdf encrypts it. They are read at once, and outnumber the engine's turns.
func TestEncryptedPDFs(t *testing.T) {
	var all sync.WaitGroup
	for name, want := range map[string]error{"rc4-40": nil, "rc4-128": nil, "aes-128": nil, "aes-256": nil, "password": pdf.ErrPassword} {
		in := storedPDF(t, name)
		all.Go(func() {
			doc, err := Parse(in, Options{})
			if !errors.Is(err, want) || err == nil && (doc.Title != "Minutes" || doc.Text != "The crane is sold.") {
				t.Errorf("%s: got %+v, %v", name, doc, err)
			}
		})
	}
	all.Wait()
}

func TestDamagedPDFs(t *testing.T) {
	whole := pdfOf("(a) Tj", "")
	for name, body := range map[string][]byte{
		"cut short":      whole[:60],
		"a missing page": bytes.Replace(whole, []byte("[3 0 R]/Count 1"), []byte("[3 0 R 9 0 R]/Count 2"), 1),
	} {
		if _, err := Parse(pdfInput(body), Options{}); !errors.Is(err, pdf.ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestPDFsPastTheLimits(t *testing.T) {
	for name, body := range map[string][]byte{
		"memory": pdfOf(strings.Repeat("(a) Tj ", 1_000_000), ""),
		"glyphs": pdfOf(strings.Repeat("("+strings.Repeat("ab", 10_000)+") ' ", 13), ""),
		"links": pdfOf("", "/Annots["+strings.Repeat("5 0 R ", 1000)+"]",
			"<</Subtype/Link/A<</S/URI/URI("+strings.Repeat("a", 10_000)+")>>>>"),
	} {
		if _, err := Parse(pdfInput(body), Options{}); limitOf(err) != "pdf_size" {
			t.Errorf("%s: got %v", name, err)
		}
		if got := parse(t, pdfInput(pdfOf("(next) Tj", "")), Options{}).Text; got != "next" {
			t.Errorf("after %s: got %q", name, got)
		}
	}
}

func TestAnEndlessPDFIsStopped(t *testing.T) {
	// The form is parsed each time that it is drawn, which would take hours and little memory.
	endless := pdfOf(strings.Repeat("/X Do ", 20_000), "", pdfStream("/Subtype/Form", strings.Repeat("q Q ", 250_000)))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	reader, stopped := startPDF(ctx), make(chan error, 1)
	_, err := parseWithTimeout(func(in Input, opt Options) (*Document, error) {
		doc, err := reader(in, opt)
		stopped <- err
		return doc, err
	}, pdfInput(endless), Options{}, parseTimeout/100)
	stop()
	if cause := <-stopped; limitOf(err) != RuleParseTime || !errors.Is(cause, context.Canceled) {
		t.Errorf("got %v, and the engine ended with %v", err, cause)
	}
	if got := parse(t, pdfInput(pdfOf("(next) Tj", "")), Options{}).Text; got != "next" {
		t.Errorf("the next file gave %q", got)
	}
}

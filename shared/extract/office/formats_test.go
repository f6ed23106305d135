package office_test

import (
	"fmt"
	"strings"
	"testing"
)

func shape(placeholder, paragraphs string) string {
	return "<p:sp><p:nvSpPr><p:nvPr>" + placeholder + "</p:nvPr></p:nvSpPr><p:txBody>" + paragraphs + "</p:txBody></p:sp>"
}

func line(properties, text string) string {
	return "<a:p>" + properties + "<a:r><a:t>" + text + "</a:t></a:r></a:p>"
}

func slide(attrs, shapes string) string {
	return "<p:sld" + attrs + "><p:cSld><p:spTree>" + shapes + "</p:spTree></p:cSld></p:sld>"
}

func TestPPTX(t *testing.T) {
	const title, numbered = `<p:ph type="title"/>`, `<a:pPr><a:buAutoNum type="arabicPeriod" startAt="3"/></a:pPr>`
	tc := func(attrs, text string) string {
		return "<a:tc" + attrs + "><a:txBody>" + line("", text) + "</a:txBody></a:tc>"
	}
	doc := wantMarkdown(t, openXML("ppt/presentation.xml",
		`<p:presentation><p:sldIdLst><p:sldId id="a" r:id="c"/><p:sldId id="c" r:id="b"/><p:sldId id="b" r:id="a"/></p:sldIdLst></p:presentation>`,
		"ppt/_rels/presentation.xml.rels", rels("a slide 1.xml", "b slide 2.xml", "c slide 3.xml"),
		"ppt/3.xml", slide("", shape(`<p:ph idx="1"/>`, line("", "Lift")+line(`<a:pPr lvl="1"/>`, "Slowly"))+
			shape(title, line("", "First"))+shape(`<p:ph type="sldNum"/>`, line("", "1"))+
			shape("", `<a:p><a:r><a:rPr><a:hlinkClick r:id="h"/></a:rPr><a:t>More</a:t></a:r></a:p>`)),
		"ppt/_rels/3.xml.rels", rels("n notesSlide notes.xml", "h hyperlink https://example.org/more"),
		"ppt/notes.xml", "<p:notes>"+shape(`<p:ph type="body"/>`, line("", "Smile."))+shape(`<p:ph type="sldNum"/>`, line("", "1"))+"</p:notes>",
		"ppt/2.xml", slide(` show="0"`, shape(title, line("", "Hidden"))),
		"ppt/1.xml", slide("", "<p:grpSp>"+shape("", line(numbered, "c")+line(numbered, "d"))+"</p:grpSp>"+
			`<p:graphicFrame><a:graphic><a:graphicData><a:tbl><a:tr>`+tc(` gridSpan="2"`, "Both")+tc(` hMerge="1"`, "covered")+
			"</a:tr><a:tr>"+tc("", "1")+tc("", "2")+"</a:tr></a:tbl></a:graphicData></a:graphic></p:graphicFrame>")),
		"## First\n\n- Lift\n  - Slowly\n\n[More](https://example.org/more)\n\n> Smile.\n\n* * *\n\n3. c\n4. d\n\n"+
			"| Both |  |\n| --- | --- |\n| 1 | 2 |")
	wantLinks(t, doc, "https://example.org/more")
	if doc.Title != "First" {
		t.Errorf("the title is %q", doc.Title)
	}
}

func TestXLSXValues(t *testing.T) {
	for _, c := range []struct {
		id                int
		code, cell, shown string
	}{
		{0, "", "><v>0.30000000000000004</v>", "0.3"},
		{0, "", "><f>A2*2</f><v>1234567890123</v>", "1234567890123"},
		{0, "", `t="b"><v>1</v>`, "TRUE"},
		{0, "", `t="e"><v>#N/A</v>`, "#N/A"},
		{0, "", `t="inlineStr"><is><t>a_x000D_b</t><rPh><t>guide</t></rPh></is>`, "a b"},
		{2, "", `t="str"><f>A2</f><v>007</v>`, "007"},
		{4, "", "><v>-1234.567</v>", "-1,234.57"},
		{10, "", "><v>0.256</v>", "25.60%"},
		{14, "", "><v>44260</v>", "2021-03-05"},
		{164, "d mmm yyyy hh:mm", "><v>44260.75</v>", "5 Mar 2021 18:00"},
		{164, "[$€-407] #,##0.00", "><v>9.5</v>", "€ 9.50"},
		{22, "", "><v>44260.375</v>", "2021-03-05 9:00"},
		{46, "", "><v>1.5</v>", "36:00:00"},
		{164, "0.0 &quot;days&quot;;[Red](0.0)", "><v>2</v>", "2.0 days"},
		{164, "0.0 &quot;days&quot;;[Red](0.0)", "><v>-2</v>", "(2.0)"},
		{164, "0.00E+00", "><v>12345</v>", "1.23E+04"},
		{164, "[$-407]d. mmmm yyyy", "><v>44260</v>", "5. März 2021"},
		{164, "[$-F800]dddd, mmmm dd, yyyy", "><v>44260</v>", "Friday, March 05, 2021"},
		{164, "00000", "><v>501</v>", "00501"},
		{164, "[&gt;999999]0,,&quot;M&quot;;0", "><v>12</v>", "12"},
	} {
		styles := fmt.Sprintf(`<styleSheet><numFmts><numFmt numFmtId="164" formatCode="%s"/></numFmts>
			<cellXfs><xf numFmtId="%d"/></cellXfs></styleSheet>`, c.code, c.id)
		doc := parse(t, xlsx("<sheetData><row><c "+c.cell+"</c></row></sheetData>", "xl/styles.xml", styles))
		if got := strings.TrimPrefix(doc.Text, "Stock\n\n"); got != c.shown {
			t.Errorf("%s in format %d %s shows %q, want %q", c.cell, c.id, c.code, got, c.shown)
		}
	}
}

func TestXLSXLayout(t *testing.T) {
	doc := wantMarkdown(t, xlsx(`<dimension ref="A1:XFD1048576"/><cols><col min="3" max="3" hidden="1"/></cols><sheetData>
		<row r="1"><c r="B1" t="s"><v>0</v></c><c r="D1"><v>99</v></c></row>
		<row r="3"><c r="B3" t="s"><v>1</v></c><c r="C3"><v>98</v></c><c r="XFD3" t="s"><v>2</v></c></row>
		<row r="4" hidden="1"><c r="B4"><v>97</v></c></row>
		<row r="1048576"><c r="XFD1048576"><v>7</v></c></row></sheetData>
		<mergeCells><mergeCell ref="B1:XFD2"/></mergeCells><hyperlinks><hyperlink ref="B3" r:id="h"/></hyperlinks>`,
		"xl/_rels/sheet.xml.rels", rels("h hyperlink https://example.org/parts"),
		"xl/strings.xml", "<sst><si><t>In March</t></si><si><r><t>Pa</t></r><r><t>rt</t></r></si><si><t>a|b</t></si></sst>"),
		"## Stock\n\nIn March\n\n| [Part](https://example.org/parts) | a\\|b |\n| --- | --- |\n|  | 7 |")
	wantLinks(t, doc, "https://example.org/parts")
}

const odtStyles = `<style:style style:name="B" style:family="text"><style:text-properties fo:font-weight="bold"/></style:style>
	<style:style style:name="H" style:family="text"><style:text-properties text:display="none"/></style:style>
	<style:style style:name="Up" style:family="text"><style:text-properties style:text-position="super 58%"/></style:style>
	<text:outline-style><text:outline-level-style text:level="1" style:num-format="1"/>
	<text:outline-level-style text:level="2" style:num-format="1" text:display-levels="2"/></text:outline-style>
	<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>
	<text:list-level-style-number text:level="2" style:num-format="i" style:num-prefix="(" style:num-suffix=")"/></text:list-style>`

func TestODT(t *testing.T) {
	for name, c := range map[string][2]string{
		"headings": {`<text:h text:outline-level="1">A</text:h><text:h text:outline-level="2">B</text:h>`, "# 1 A\n\n## 1.1 B"},
		"unseen text": {`<text:tracked-changes><text:deletion><text:p>10</text:p></text:deletion></text:tracked-changes>
			<text:p>1<text:s/>2<text:span text:style-name="H">3</text:span><office:annotation><text:p>4</text:p></office:annotation>
			<text:span text:style-name="B">5</text:span></text:p><text:section text:display="none"><text:p>6</text:p></text:section>`, "1 2 **5**"},
		"lists": {`<text:list text:style-name="L"><text:list-item><text:p>a</text:p><text:list><text:list-item><text:p>b</text:p>
			</text:list-item></text:list></text:list-item></text:list><text:p>Then</text:p>
			<text:list text:style-name="L" text:continue-numbering="true"><text:list-item><text:p>c</text:p></text:list-item></text:list>`,
			"1. a\n   - (i) b\n\nThen\n\n2. c"},
		"a table": {`<table:table><table:table-row><table:table-cell table:number-columns-spanned="2"><text:p>a</text:p></table:table-cell>
			<table:covered-table-cell><text:p>covered</text:p></table:covered-table-cell></table:table-row>
			<table:table-row table:number-rows-repeated="2"><table:table-cell table:number-columns-repeated="2"><text:p>1</text:p>
			</table:table-cell></table:table-row></table:table>`, "| a |  |\n| --- | --- |\n| 1 | 1 |\n| 1 | 1 |"},
		"a note and a frame": {`<text:p>9<text:note><text:note-citation>2</text:note-citation><text:note-body><text:p>Note</text:p>
			</text:note-body></text:note><draw:frame><draw:text-box><text:p>Boxed</text:p></draw:text-box></draw:frame></text:p>`,
			"9\\[2\\]\n\nBoxed\n\n* * *\n\n\\[2\\] Note"},
		"a link": {`<text:p><text:a xlink:href="../b.odt">b</text:a></text:p>`, "[b](https://example.org/files/b.odt)"},
	} {
		t.Run(name, func(t *testing.T) { wantMarkdown(t, odt(odtStyles, c[0]), c[1]) })
	}
	wantProperties(t, parse(t, odt("", "", "meta.xml", `<office:document-meta><office:meta><dc:title>Log</dc:title>
		<dc:creator>Bo</dc:creator><meta:initial-creator>Ann</meta:initial-creator><dc:date>2021-02-03T04:05:06.7</dc:date>
		<meta:creation-date>2020-01-02T03:04:05</meta:creation-date></office:meta></office:document-meta>`)),
		"Log", "Ann", "", "", "2020-01-02", "2021-02-03")
}

func TestRaisedTextAndEquations(t *testing.T) {
	const up = `<w:vertAlign w:val="superscript"/>`
	const mathML = "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>"
	term := func(name, text string) string {
		return fmt.Sprintf("<m:%s><m:r><m:t>%s</m:t></m:r></m:%[1]s>", name, text)
	}
	equation := func(content string) []byte {
		return docx("<w:p>" + run("", "5") + "<m:oMath>" + content + "</m:oMath>" + run("", "7") + "</w:p>")
	}
	for i, c := range []struct {
		want string
		file []byte
	}{
		{"2^32", docx("<w:p>" + run("", "2") + run(up, "3") + run(up+"<w:b/>", "2") + "</w:p>")},
		{"H₂O", docx("<w:p>" + run("", "H") + run(`<w:vertAlign w:val="subscript"/>`, "2") + run("", "O") + "</w:p>")},
		{"1990", docx("<w:p>" + run("", "19") + run("<w:b/>", "9") + run("<w:i/>", "0") + "</w:p>")},
		{"2^32", odt(odtStyles, `<text:p>2<text:span text:style-name="Up">32</text:span></text:p>`)},
		{"2^32", xlsx(`<row><c t="inlineStr"><is><r><t>2</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>32</t></r></is></c></row>`)},
		{"2^32", openXML("p.xml", `<p:presentation><p:sldIdLst><p:sldId r:id="a"/></p:sldIdLst></p:presentation>`,
			"_rels/p.xml.rels", rels("a slide 1.xml"),
			"1.xml", slide("", shape("", `<a:p><a:r><a:t>2</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>32</a:t></a:r></a:p>`)))},
		{"1990[1]", epub("", `<itemref idref="a"/>`, "b/a.xhtml", `<p>1990<a epub:type="noteref" href="notes.xhtml#n1">1</a></p>`)},
		{`$\frac{1}{2}$`, epub("", `<itemref idref="a"/>`, "b/a.xhtml", mathML)},
		{`$\frac{1}{2}$`, odt("", `<text:p><draw:frame><draw:object xlink:href="./F"/></draw:frame></text:p>`, "F/content.xml", mathML)},
		{`5$\frac{1}{2}$7`, equation("<m:f>" + term("num", "1") + term("den", "2") + "</m:f>")},
		{`5$2^{32}$7`, equation("<m:sSup>" + term("e", "2") + term("sup", "32") + "</m:sSup>")},
		{`5$\sqrt{2}$7`, equation("<m:rad><m:deg/>" + term("e", "2") + "</m:rad>")},
		{`5$\hat{x}$7`, equation(`<m:acc><m:accPr><m:chr m:val="&#x302;"/></m:accPr>` + term("e", "x") + "</m:acc>")},
		{`5$(1|2)$7`, equation("<m:d>" + term("e", "1") + term("e", "2") + "</m:d>")},
		{`5$12.5$7`, equation("<m:r><m:t>1</m:t></m:r><m:r><m:t>2.5</m:t></m:r>")},
	} {
		if got := strings.TrimPrefix(parse(t, c.file).Text, "Stock\n\n"); got != c.want {
			t.Errorf("file %d says %q, want %q", i, got, c.want)
		}
	}
}

func TestEPUB(t *testing.T) {
	doc := wantMarkdown(t, epub(`<dc:title>Mill</dc:title><dc:creator>Ann</dc:creator><dc:creator>Bo</dc:creator>
		<dc:language>fr</dc:language><dc:date>1999-12-31</dc:date><meta property="dcterms:modified">2020-01-02T03:04:05Z</meta>`,
		`<itemref idref="b"/><itemref idref="a"/>`,
		"META-INF/encryption.xml", `<encryption><CipherReference URI="b/font.otf"/></encryption>`,
		"b/a.xhtml", `<html><body><p><a href="https://example.org/x">Out</a> and <a href="b%20b.xhtml">back</a><img src="a.png"/></p></body></html>`,
		"b/b b.xhtml", `<html><head><title/></head><body><h1>Café</h1><p><b/>In 19<span epub:type="pagebreak">7</span>90<br/>it fell.</p>
			<p hidden="">No</p></body></html>`),
		"# Café\n\nIn 1990  \nit fell.\n\n[Out](https://example.org/x) and back")
	wantLinks(t, doc, "https://example.org/x")
	wantProperties(t, doc, "Mill", "Ann, Bo", "", "fr", "1999-12-31", "2020-01-02T03:04:05Z")
}

package office_test

import (
	"fmt"
	"testing"
)

func run(properties, text string) string {
	return "<w:r><w:rPr>" + properties + "</w:rPr><w:t>" + text + "</w:t></w:r>"
}

func para(properties, text string) string {
	return "<w:p><w:pPr>" + properties + "</w:pPr>" + run("", text) + "</w:p>"
}

func item(list, level int, text string) string {
	return para(fmt.Sprintf(`<w:numPr><w:ilvl w:val="%d"/><w:numId w:val="%d"/></w:numPr>`, level, list), text)
}

func field(code, result string) string {
	const mark = `<w:r><w:fldChar w:fldCharType="%s"/></w:r>`
	return fmt.Sprintf(mark+"%s"+mark+"%s"+mark, "begin", code, "separate", result, "end")
}

func instruction(code string) string { return "<w:r><w:instrText>" + code + "</w:instrText></w:r>" }

func cell(properties, text string) string {
	return "<w:tc><w:tcPr>" + properties + "</w:tcPr>" + para("", text) + "</w:tc>"
}

const wordStyles = `<w:styles>
	<w:style w:styleId="berschrift2"><w:name w:val="heading 2"/><w:rPr><w:b/></w:rPr></w:style>
	<w:style w:styleId="Clause"><w:basedOn w:val="berschrift2"/><w:pPr><w:numPr><w:numId w:val="3"/></w:numPr></w:pPr></w:style>
	<w:style w:styleId="Src"><w:name w:val="Source Code"/></w:style>
	<w:style w:styleId="Secret"><w:basedOn w:val="Secret"/><w:rPr><w:vanish/></w:rPr></w:style></w:styles>`

const wordNumbering = `<w:numbering><w:abstractNum w:abstractNumId="0">
	<w:lvl w:ilvl="0"><w:start w:val="4"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>
	<w:lvl w:ilvl="1"><w:start w:val="1"/><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%1(%2)"/></w:lvl>
	<w:lvl w:ilvl="2"><w:numFmt w:val="bullet"/><w:lvlText w:val="o"/></w:lvl></w:abstractNum>
	<w:abstractNum w:abstractNumId="1">
	<w:lvl w:ilvl="0"><w:start w:val="14"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="Article %1"/></w:lvl></w:abstractNum>
	<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
	<w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>
	<w:num w:numId="3"><w:abstractNumId w:val="1"/></w:num></w:numbering>`

func TestDOCX(t *testing.T) {
	box := "<w:txbxContent>" + para("", "Boxed") + "</w:txbxContent>"
	for name, c := range map[string][2]string{
		"headings": {para(`<w:pStyle w:val="berschrift2"/>`, "Aims") + para(`<w:pStyle w:val="Clause"/>`, "Pay") +
			para(`<w:outlineLvl w:val="2"/>`, "Late"), "## Aims\n\n## Article XIV Pay\n\n### Late"},
		"emphasis": {"<w:p>" + run("<w:b/>", "bo") + run("<w:b/>", "ld ") + run(`<w:b w:val="0"/><w:i/>`, "lean") + run("", " ") +
			run("<w:strike/>", "ten") + "</w:p>", "**bold** *lean* ~~ten~~"},
		"changes": {"<w:p>" + run("", "Pay ") + "<w:del>" + run("", "10") + "</w:del><w:ins>" + run("", "20") + "</w:ins>" +
			run("<w:vanish/>", "30") + run(`<w:rStyle w:val="Secret"/>`, "40") + "<w:moveFrom>" + run("", "50") + "</w:moveFrom></w:p>", "Pay 20"},
		"a deleted item takes no number": {item(1, 0, "a") + `<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr>
			<w:rPr><w:del/></w:rPr></w:pPr></w:p>` + item(1, 0, "b"), "4. a\n5. b"},
		"lists": {item(1, 0, "a") + item(1, 1, "b") + item(1, 2, "c") + item(1, 1, "d") + para("", "Then") + item(1, 0, "e") +
			item(1, 1, "f") + para("", "Anew") + item(2, 0, "g"),
			"4. a\n   - 4(a) b\n     - c\n   - 4(b) d\n\nThen\n\n5. e\n   - 5(a) f\n\nAnew\n\n1. g"},
		"fields": {"<w:p>" + field(instruction("IF ")+field(instruction("PAGE"), run("", "7"))+instruction(" = 7"), run("", "yes")) +
			"</w:p>", "yes"},
		"a text box": {"<w:p>" + run("", "See") + "<w:r><mc:AlternateContent><mc:Choice><w:drawing>" + box +
			"</w:drawing></mc:Choice><mc:Fallback><w:pict>" + box + "</w:pict></mc:Fallback></mc:AlternateContent></w:r></w:p>", "See\n\nBoxed"},
		"a diagram": {`<w:p><w:r><w:drawing><dgm:relIds r:dm="d"/></w:drawing></w:r></w:p>`, "- Plan"},
		"merged cells": {"<w:tbl><w:tr>" + cell(`<w:vMerge w:val="restart"/>`, "a") + cell(`<w:gridSpan w:val="2"/>`, "b") + "</w:tr><w:tr>" +
			cell("<w:vMerge/>", "covered") + cell("", "1") + cell("", "2") + "</w:tr><w:tr><w:trPr><w:del/></w:trPr>" + cell("", "gone") +
			"</w:tr></w:tbl>", "| a | b | |\n| --- | --- | --- |\n|  | 1 | 2 |"},
		"a footnote": {"<w:p>" + run("", "In 1990") + `<w:r><w:footnoteReference w:id="7"/></w:r></w:p>`,
			"In 1990\\[1\\]\n\n* * *\n\n\\[1\\] Or later."},
		"symbols": {"<w:p>" + run("", "5 ") + run(`<w:rFonts w:ascii="Symbol"/>`, "m") + run("", "g ") +
			`<w:r><w:sym w:font="Symbol" w:char="F0B3"/><w:t> 1</w:t><w:noBreakHyphen/><w:t>2</w:t><w:tab/><w:t>3</w:t>
			<w:sym w:font="Symbol" w:char="F0E5"/></w:r></w:p>`, "5 μg ≥ 1-2 3∑"},
		"code":         {para(`<w:pStyle w:val="Src"/>`, "if a:") + para(`<w:pStyle w:val="Src"/>`, "  b()"), "```\nif a:\n  b()\n```"},
		"inert markup": {para("", "# &lt;b&gt;[a](b)"), `\# \<b>\[a\](b)`},
	} {
		t.Run(name, func(t *testing.T) {
			wantMarkdown(t, docx(c[0], "word/styles.xml", wordStyles, "word/numbering.xml", wordNumbering,
				"word/data.xml", "<dgm:dataModel><dgm:pt><dgm:t><a:p><a:r><a:t>Plan</a:t></a:r></a:p></dgm:t></dgm:pt></dgm:dataModel>",
				"word/footnotes.xml", `<w:footnotes><w:footnote w:id="7">`+para("", "Or later.")+
					`<w:p><w:r><w:footnoteReference w:id="7"/></w:r></w:p></w:footnote></w:footnotes>`), c[1])
		})
	}
}

func TestDOCXLinks(t *testing.T) {
	doc := wantMarkdown(t, docx(`<w:p><w:hyperlink r:id="h">`+run("", "one")+"</w:hyperlink>"+run("", " ")+
		field(instruction(` HYPERLINK "b.d`)+instruction(`ocx" \l "top"`), run("", "two"))+
		`<w:hyperlink w:anchor="here">`+run("", " three ")+"</w:hyperlink>"+
		field(instruction(`HYPERLINK "javascript:go()"`), run("", "four"))+"</w:p>"),
		"[one](https://example.org/?a=1&b=2) [two](https://example.org/files/b.docx#top) three four")
	wantLinks(t, doc, "https://example.org/?a=1&b=2", "https://example.org/files/b.docx")
}

func TestOpenXMLProperties(t *testing.T) {
	body := para(`<w:outlineLvl w:val="0"/>`, "Agenda")
	wantProperties(t, parse(t, docx(body, "docProps/core.xml", "\ufeff"+`<cp:coreProperties><dc:title>Crane
		log</dc:title><dc:creator>Ann Lee</dc:creator><dc:description>Lifts</dc:description><dc:language>en-gb</dc:language>
		<dcterms:created>2020-01-02T03:04:05Z</dcterms:created><dcterms:modified>2021-02-03</dcterms:modified></cp:coreProperties>`)),
		"Crane log", "Ann Lee", "Lifts", "en-GB", "2020-01-02T03:04:05Z", "2021-02-03")
	wantProperties(t, parse(t, docx(body, "docProps/core.xml", `<cp:coreProperties><dc:creator>Microsoft Office User</dc:creator>
		<dcterms:created>1601-01-01T00:00:00Z</dcterms:created></cp:coreProperties>`)), "Agenda", "", "", "", "", "")
}

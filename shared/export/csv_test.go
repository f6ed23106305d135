package export

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
)

func readCSV(t *testing.T, s Source) (lines []map[string]string) {
	t.Helper()
	text, marked := strings.CutPrefix(string(exported(t, "csv", s)), "\ufeff")
	if !marked {
		t.Error("no byte order mark")
	}
	expectInert(t, strings.ReplaceAll(text, "\r\n", "\n"))
	table, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	must(t, err)
	for _, cells := range table[1:] {
		line := map[string]string{}
		for i, name := range table[0] {
			line[name] = cells[i]
		}
		lines = append(lines, line)
	}
	return lines
}

func TestCSVColumnsAreStable(t *testing.T) {
	s := rowsOf(fullRow(), query.Row{URL: "https://a.example/later", Outcome: model.Pending})
	s.FieldNames = []string{"tags", "price", "url"}
	equal(t, "rows", strings.Split(string(exported(t, "csv", s)), "\r\n"), []string{
		"\ufeffurl,source,run,depth,via,outcome,reason,status,content_type,fetched_at,digest,duplicate_of,redirect_to,near_duplicate_of," +
			"partial,opt_outs,change,title,lang,canonical,published,modified,text,markdown,fields,fields.tags,fields.price,fields.url," +
			"author,description,page_type",
		`https://a.example/,news,2,3,https://a.example/via,ok,why,200,text/html,2026-03-04T12:00:00.25Z,sha256:00,https://a.example/same,` +
			`https://a.example/to,https://a.example/near,true,"[""noindex"",""ai-train=no""]",new,Title,en,https://a.example/own,2026-01-02,2026-01-03,` +
			`Text,"# Text","{""price"":-1.5,""tags"":[""a"",""b""]}","[""a"",""b""]",-1.5,,Ada,About,article`,
		"https://a.example/later,,0,0,,pending,,,,,,,,,false,,,,,,,,,,,,,,,,", "",
	})
	equal(t, "records", readCSV(t, Source{Records: each(fullRecord()), FieldNames: []string{"title"}}), []map[string]string{{
		"url": "https://a.example/", "source": "jobs", "run": "1", "fetched_at": "2026-03-04T12:00:00.25Z", "key": "7", "change": "new",
		"fields": "", "fields.title": "'=cook",
	}})
}

func TestCSVCellsStayText(t *testing.T) {
	long := strings.Repeat("x", maxCell)
	cases := map[string]string{
		"a=b": "a=b", "-12.5": "-12.5", "\r=1": "'=1", "\u202e=1": "'=1", "\x00=1": "\ufffd=1", "bad\xff": "bad\ufffd",
		"say \"a\",\r\nthen b": "say \"a\",\nthen b", long: long, long + "y": long[1:] + "…", "=" + long[1:]: "'=" + long[3:] + "…",
		strings.Repeat("🚢", 20_000): strings.Repeat("🚢", maxCell/2) + "…", strings.Repeat("é", maxCell): strings.Repeat("é", maxCell),
	}
	for _, start := range []string{"", " ", "\t", "\n ", "\u00a0", "\u3000", "\u200b", "\ufeff"} {
		for _, formula := range []string{"=1+1", "+1", "-1+1", "-", "-1.2.3", "@SUM(A1)", "＝1", "＋1", "－A1", "＠x", "﹦1", "−A1", "=cmd|' /c calc'!A0"} {
			cases[start+formula] = "'" + start + formula
		}
	}
	for text, want := range cases {
		s := rowsOf(page(text, text))
		s.FieldNames = []string{"author"}
		line := readCSV(t, s)[0]
		for _, name := range []string{"url", "title", "text", "markdown", "fields.author"} {
			if line[name] != want {
				t.Errorf("%s %.30q gives %.30q (%d bytes)", name, text, line[name], len(line[name]))
			}
		}
	}
	equal(t, "lines", len(readCSV(t, rowsOf(hostileRows()...))), len(hostileRows()))
}

func TestCSVQuotesOtherSeparators(t *testing.T) {
	for _, text := range []string{"a;=1+1", "a\t=1+1", "a =1+1", "a|=1+1"} {
		if out := string(exported(t, "csv", rowsOf(page("u", text)))); !strings.Contains(out, `,"`+text+`",`) {
			t.Errorf("%q is not quoted", text)
		}
	}
}

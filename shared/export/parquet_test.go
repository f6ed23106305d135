package export

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/weftcrawl/weft/shared/query"
)

func TestParquetValues(t *testing.T) {
	type row struct {
		URL     string   `parquet:"url,optional"`
		Status  *int32   `parquet:"status,optional"`
		OptOuts []string `parquet:"opt_outs,list"`
		Title   *string  `parquet:"title,optional"`
	}
	file := exported(t, "parquet", rowsOf(fullRow(), query.Row{URL: "bad\xff"}))
	got, err := parquet.Read[row](bytes.NewReader(file), int64(len(file)))
	must(t, err)
	equal(t, "rows", got, []row{{"https://a.example/", new(int32(200)), []string{"noindex", "ai-train=no"}, new("Title")}, {URL: "bad\ufffd", OptOuts: []string{}}})
}

func TestParquetRowGroupsAreBounded(t *testing.T) {
	for _, c := range []struct {
		rows, size int
		want       []int64
	}{{0, 0, nil}, {groupRows + 1, 1, []int64{groupRows, 1}}, {9, groupBytes / 16, []int64{4, 4, 1}}} {
		data := exported(t, "parquet", rowsOf(slices.Repeat([]query.Row{page("u", strings.Repeat("x", c.size))}, c.rows)...))
		file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
		must(t, err)
		var got []int64
		for _, group := range file.RowGroups() {
			got = append(got, group.NumRows())
		}
		equal(t, "rows in each group", got, c.want)
		if len(data) > 1<<20 {
			t.Errorf("%d bytes: text is stored outside the compressed pages", len(data))
		}
	}
}

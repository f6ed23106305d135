package export

import (
	"bytes"
	"io"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
)

// A row group is held in memory until it reaches either limit.
const (
	groupRows  = 50_000
	groupBytes = 32 << 20
)

func writeParquet(out io.Writer, s Source) error {
	w := parquet.NewWriter(out, parquetOptions(s.header())...)
	var encoder jsonEncoder
	held := 0
	err := s.eachLine(func(cells []cell) error {
		row, err := parquetRow(cells, &encoder)
		if err != nil {
			return err
		}
		if _, err := w.WriteRows([]parquet.Row{row}); err != nil {
			return err
		}
		for _, value := range row {
			if value.Kind() == parquet.ByteArray {
				held += len(value.ByteArray())
			}
		}
		if held < groupBytes {
			return nil
		}
		held = 0
		return w.Flush()
	})
	if err != nil {
		return err
	}
	return w.Close()
}

func parquetOptions(header []cell) []parquet.WriterOption {
	// Statistics and bounds would copy whole texts, uncompressed, into page headers and the footer.
	options := []parquet.WriterOption{
		parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(groupRows), parquet.DataPageStatistics(false),
	}
	var columns orderedGroup
	for _, c := range header {
		column := parquet.Group{c.name: parquet.Optional(parquetTypes[c.kind])}
		columns.fields = append(columns.fields, column.Fields()...)
		if c.kind == textKind || c.kind == objectKind {
			options = append(options, parquet.SkipPageBounds(c.name))
		}
	}
	return append(options, parquet.NewSchema("row", columns))
}

var parquetTypes = map[kind]parquet.Node{
	textKind:   parquet.String(),
	numberKind: parquet.Int(32),
	flagKind:   parquet.Leaf(parquet.BooleanType),
	timeKind:   parquet.Timestamp(parquet.Millisecond),
	listKind:   parquet.List(parquet.String()),
	objectKind: parquet.JSON(),
}

func parquetRow(cells []cell, encoder *jsonEncoder) (parquet.Row, error) {
	row := make(parquet.Row, 0, len(cells))
	for i, c := range cells {
		switch v := c.value.(type) {
		case nil:
			row = append(row, parquet.NullValue().Level(0, 0, i))
		case string:
			row = append(row, parquetText(v).Level(0, 1, i))
		case int:
			row = append(row, parquet.Int32Value(int32(v)).Level(0, 1, i))
		case bool:
			row = append(row, parquet.BooleanValue(v).Level(0, 1, i))
		case time.Time:
			row = append(row, parquet.Int64Value(v.UnixMilli()).Level(0, 1, i))
		case []string:
			for n, item := range v {
				row = append(row, parquetText(item).Level(min(n, 1), 2, i))
			}
		default:
			text, err := encoder.encode(v)
			if err != nil {
				return nil, err
			}
			row = append(row, parquet.ByteArrayValue(bytes.Clone(text)).Level(0, 1, i))
		}
	}
	return row, nil
}

// parquetText repairs UTF-8, since readers refuse a whole file for one bad byte.
func parquetText(text string) parquet.Value {
	return parquet.ByteArrayValue([]byte(strings.ToValidUTF8(text, "\ufffd")))
}

// orderedGroup keeps its fields in their given order, where a parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/weftcrawl/weft/shared/query"
)

func writeJSONL(out io.Writer, s Source) error {
	var encoder jsonEncoder
	switch s.unit() {
	case Records:
		return s.Records(func(r query.Record) error { return encoder.line(out, r) })
	case Chunks:
		return s.Chunks(func(c query.Chunk) error { return encoder.line(out, c) })
	}
	return s.Rows(func(r query.Row) error { return encoder.line(out, r) })
}

// jsonEncoder makes JSON that is safe to show in a terminal. It reuses its buffers.
type jsonEncoder struct {
	plain bytes.Buffer
	safe  []byte
}

func (e *jsonEncoder) line(out io.Writer, v any) error {
	text, err := e.encode(v)
	if err == nil {
		_, err = out.Write(append(text, '\n'))
	}
	return err
}

// encode returns v on one line, in bytes that are valid until the next call.
func (e *jsonEncoder) encode(v any) ([]byte, error) {
	e.plain.Reset()
	encoder := json.NewEncoder(&e.plain)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return nil, err
	}
	text, copied := e.plain.Bytes()[:e.plain.Len()-1], 0
	e.safe = e.safe[:0]
	for i, c := range text {
		// encoding/json has escaped what is below DEL.
		if c < 0x7f {
			continue
		}
		// YAML, which reads this JSON in front matter, refuses the two noncharacters.
		r, size := utf8.DecodeRune(text[i:])
		if isControl(r) || isBidi(r) || r == 0xfeff || r == 0xfffe || r == 0xffff {
			e.safe = fmt.Appendf(append(e.safe, text[copied:i]...), `\u%04x`, r)
			copied = i + size
		}
	}
	if copied == 0 {
		return text, nil
	}
	e.safe = append(e.safe, text[copied:]...)
	return e.safe, nil
}

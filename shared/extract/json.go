package extract

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/weftcrawl/weft/shared/extract/charset"
)

func isJSON(mime string, _ []byte) bool {
	return mime == "application/json" || mime == "text/json" || strings.HasSuffix(mime, "+json") || isJSONLines(mime)
}

func isJSONLines(mime string) bool {
	return strings.HasSuffix(mime, "ndjson") || strings.HasSuffix(mime, "jsonl") || strings.HasSuffix(mime, "jsonlines")
}

// parseJSON reads JSON, and texts that have a JSON value on each line.
func parseJSON(in Input, opt Options) (*Document, error) {
	source, cs := charset.DecodeDeclared(in.Body, in.ContentType)
	doc, err := plainDocument(source, cs, "json", opt)
	if err != nil {
		return nil, err
	}
	apply := opt.Rules.JSON
	// Valid keeps nothing in memory, and Unmarshal says what is wrong.
	switch text := []byte(doc.Text); {
	case isJSONLines(essence(in.ContentType)):
		apply = opt.Rules.JSONLines
	case json.Valid(text):
	case startsWithJSONLine(doc.Text):
		apply = opt.Rules.JSONLines
	default:
		return nil, fmt.Errorf("not valid JSON: %w", json.Unmarshal(text, &struct{}{}))
	}
	if opt.Rules == nil {
		return doc, nil
	}
	result, err := apply(in.URL, doc.Text)
	doc.setResult(result)
	return doc, err
}

func startsWithJSONLine(text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	return hasAnyPrefix(first, "{", "[") && json.Valid([]byte(first))
}

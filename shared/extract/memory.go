package extract

import (
	"bytes"
	"unicode/utf8"

	"github.com/weftcrawl/weft/shared/extract/office"
	"github.com/weftcrawl/weft/shared/extract/pdf"
)

// The bytes that parsing holds, and the most that the limits allow it.
const (
	memoryPerByte = 10
	memoryPerTag  = 600
	memoryPerAttr = 64
	// A gzipped sitemap is inflated first, and JSON becomes a tree of maps.
	memoryPerPackedByte = 60
	maxMemory           = 320 << 20
)

// Memory estimates the most bytes that Parse holds at once, with the body and the Document.
func Memory(in Input) int {
	t := typeOf(in.ContentType, in.Body)
	total := t.memory * len(in.Body)
	switch {
	case t.name == "office":
		total = len(in.Body) + office.Memory(in.Body)
	case t.name == "pdf":
		return pdf.Memory(len(in.Body))
	case t.memory == 0:
		return len(in.Body)
	case t.name == "html":
		total += memoryPerTag*bytes.Count(in.Body, []byte("<")) + memoryPerAttr*bytes.Count(in.Body, []byte("="))
		if !utf8.Valid(in.Body) { // text in a legacy encoding is about twice as long once it is decoded
			total += memoryPerByte * len(in.Body)
		}
	case t.name == "text" && isMarkdown(in): // it becomes two trees
		total = memoryPerPackedByte * len(in.Body)
	case t.name == "sitemap" && bytes.HasPrefix(in.Body, []byte("\x1f\x8b")):
		total = memoryPerPackedByte * len(in.Body)
	}
	return min(total, maxMemory)
}

// MemoryBySize is Memory for a body of which only the size is known.
func MemoryBySize(size int) int { return min(memoryPerByte*size, maxMemory) }

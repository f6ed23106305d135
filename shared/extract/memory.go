package extract

import "bytes"

// What parsing takes for each byte of a body and for each tag and attribute, and what the limits let it take at most.
const (
	memoryPerByte = 10
	memoryPerTag  = 600
	memoryPerAttr = 64
	// A PDF or a gzipped sitemap is inflated first, and JSON becomes a tree of maps.
	memoryPerPackedByte = 60
	memoryMost          = 320 << 20
)

// Memory estimates the most bytes that Parse holds at once, with the body and the Document.
func Memory(in Input) int {
	size := len(in.Body)
	switch kind := TypeOf(in.ContentType, in.Body); {
	case kind == "html":
		tags, attrs := bytes.Count(in.Body, []byte("<")), bytes.Count(in.Body, []byte("="))
		return min(memoryPerByte*size+memoryPerTag*tags+memoryPerAttr*attrs, memoryMost)
	case kind == "pdf", kind == "json", kind == "sitemap" && bytes.HasPrefix(in.Body, []byte("\x1f\x8b")):
		return min(memoryPerPackedByte*size, memoryMost)
	case kind == "text", kind == "sitemap":
		return MemoryBySize(size)
	}
	return size
}

// MemoryBySize is Memory for a body of which only the size is known.
func MemoryBySize(size int) int { return min(memoryPerByte*size, memoryMost) }

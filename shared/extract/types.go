package extract

import (
	"context"

	"github.com/weftcrawl/weft/shared/extract/sitemap"
)

// A parser reads one content type.
type parser func(in Input, opt Options) (*Document, error)

type contentType struct {
	name string
	// claims reports whether a body is of this type. mime is a lower-case media type, already
	// corrected by sniffing. body may be only the start of the file.
	claims func(mime string, body []byte) bool
	parse  parser
	// start stands in for parse if the parser must be waited for, which the time limit does not count.
	// The parser stops when ctx ends.
	start  func(ctx context.Context) parser
	prose  bool // its language is detected
	memory int  // bytes that parsing holds for each byte of the body
}

// contentTypes lists the types in the order in which they may claim a body. The types setting must
// accept each name but sitemap, which TestTypesSettingAcceptsEveryType checks.
var contentTypes = []contentType{
	{name: "sitemap", claims: sitemap.Is, parse: parseSitemap, memory: memoryPerByte},
	{name: "html", claims: isHTML, parse: parseHTML, prose: true, memory: memoryPerByte},
	{name: "text", claims: isText, parse: parseText, prose: true, memory: memoryPerByte},
	{name: "pdf", claims: isPDF, start: startPDF, prose: true},
	{name: "json", claims: isJSON, parse: parseJSON, memory: memoryPerPackedByte},
	{name: "image", claims: isImage, parse: parseImage},
	{name: "video", claims: isVideo, parse: parseVideo},
	{name: "office", claims: isOffice, parse: parseOffice, prose: true},
}

// TypeOf names the content type of a response, such as "html" or "pdf", or returns "" if no parser
// claims it. The first 1,024 bytes of the body are enough.
func TypeOf(contentType string, head []byte) string { return typeOf(contentType, head).name }

func typeOf(header string, body []byte) contentType {
	mime := mediaType(header, body)
	for _, t := range contentTypes {
		if t.claims(mime, body) {
			return t
		}
	}
	return contentType{}
}

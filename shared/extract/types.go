package extract

// A parser reads one content type.
type parser interface {
	// claims reports whether a body is of this type. mime is a lower-case media type, already
	// corrected by sniffing. body may be only the start of the file.
	claims(mime string, body []byte) bool
	parse(in Input, opt Options) (*Document, error)
}

type contentType struct {
	name   string
	parser parser
	prose  bool // its language is detected
	memory int  // bytes that parsing holds for each byte of the body
}

// contentTypes lists the types in the order in which they may claim a body. The types setting must
// accept each name but sitemap, which TestTypesSettingAcceptsEveryType checks.
var contentTypes = []contentType{
	{name: "sitemap", parser: sitemapParser{}, memory: memoryPerByte},
	{name: "html", parser: htmlParser{}, prose: true, memory: memoryPerByte},
	{name: "text", parser: textParser{}, prose: true, memory: memoryPerByte},
	{name: "pdf", parser: pdfParser{}, prose: true, memory: memoryPerPackedByte},
	{name: "json", parser: jsonParser{}, memory: memoryPerPackedByte},
	{name: "image", parser: imageParser{}},
	{name: "video", parser: videoParser{}},
}

// TypeOf names the content type of a response, such as "html" or "pdf", or returns "" if no parser
// claims it. The first 1,024 bytes of the body are enough.
func TypeOf(contentType string, head []byte) string { return typeOf(contentType, head).name }

func typeOf(header string, body []byte) contentType {
	mime := mediaType(header, body)
	for _, t := range contentTypes {
		if t.parser.claims(mime, body) {
			return t
		}
	}
	return contentType{}
}

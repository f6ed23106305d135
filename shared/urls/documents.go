package urls

import "strings"

// DocumentType returns pdf or office if u names such a file, in its path or as in download.php?file=a.pdf.
// Otherwise it returns "".
func DocumentType(u string) string {
	path, query, _ := strings.Cut(PathQuery(u), "?")
	ext := extension(lastSegment(path))
	// A static page with a file among its parameters is a viewer.
	if kind := documentType(ext); kind != "" || query == "" || ext == "html" {
		return kind
	}
	for pair := range strings.SplitSeq(query, "&") {
		if key, value, _ := strings.Cut(pair, "="); key == "file" || key == "filename" {
			return documentType(extension(value))
		}
	}
	return ""
}

func documentType(ext string) string {
	if kind := extensionTypes[ext]; kind == "pdf" || kind == "office" {
		return kind
	}
	return ""
}

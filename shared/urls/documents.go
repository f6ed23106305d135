package urls

import "strings"

// DocumentType returns pdf or office if u names such a file, in its path or as in download.php?file=a.pdf.
// Otherwise it returns "".
func DocumentType(u string) string {
	path, query, _ := strings.Cut(PathQuery(u), "?")
	name := lastSegment(path)
	for pair := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(pair, "=")
		// A static page with such a parameter is a viewer.
		if (key == "file" || key == "filename") && extension(name) != "html" {
			name = value
		}
	}
	if kind := extensionTypes[extension(name)]; kind == "pdf" || kind == "office" {
		return kind
	}
	return ""
}

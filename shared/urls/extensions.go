package urls

import (
	"slices"
	"strings"
)

// extensionTypes gives the type that a crawl must want for each extension. Names of source files
// (.c, .py, .js, .css) are absent: they are as often text, or a page about node.js.
var extensionTypes = func() map[string]string {
	byExtension := map[string]string{}
	for kind, extensions := range map[string]string{
		"text":   "txt",
		"pdf":    "pdf",
		"office": "docx epub odt pptx xlsx",
		"json":   "json jsonld",
		"image":  "apng avif bmp gif heic ico jpeg jpg jxl png svg svgz tif tiff webp",
		"video":  "3gp avi flv m4v mkv mov mp4 mpeg mpg ogv webm wmv",
		"all": `aac flac m4a mp3 oga ogg opus wav wma
			7z bz2 gz rar tar tbz2 tgz xz zip zst
			apk deb dmg exe iso jar msi rpm swf whl
			doc odg odp ods ppt psd xls
			eot otf ttf woff woff2`,
	} {
		for ext := range strings.FieldsSeq(extensions) {
			byExtension[ext] = kind
		}
	}
	return byExtension
}()

// viewerFolders hold pages that are named after the file they show.
var viewerFolders = []string{"/blob/", "/blame/", "/commits/", "/src/branch/"}

func unwantedExtension(c candidate) string {
	name := lastSegment(c.path)
	ext := extension(name)
	kind := extensionTypes[ext]
	if strings.HasSuffix(name, ".min.js") || strings.HasSuffix(name, ".min.css") {
		kind = "all"
	}
	if kind == "" || slices.Contains(c.types, kind) || slices.Contains(c.types, "all") {
		return ""
	}
	name = strings.ToLower(unescape(name))
	wikiPage := strings.Contains(name, ":") || strings.HasSuffix(c.path[:strings.LastIndexByte(c.path, '/')], "/wiki")
	sitemap := strings.HasSuffix(name, ".xml.gz") ||
		(ext == "gz" || ext == "txt") && strings.Contains(strings.ToLower(c.path), "sitemap")
	if wikiPage || sitemap || containsAny(c.path, viewerFolders) {
		return ""
	}
	return "." + ext + " needs type " + kind
}

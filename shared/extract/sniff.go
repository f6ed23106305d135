package extract

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/extract/dom"
	"github.com/weftcrawl/weft/shared/extract/office"
)

// sniffLen is how much of a body decides its media type.
const sniffLen = 1024

// mediaType returns the header's media type, or the sniffed one if that is missing, generic or plainly wrong.
func mediaType(header string, body []byte) string {
	declared, head := essence(header), body[:min(len(body), sniffLen)]
	if len(head) == 0 || declared == "text/html" && head[0] == '<' {
		return declared
	}
	sniffed := sniff(head)
	binary := !strings.HasPrefix(sniffed, "text/") && sniffed != "application/json"
	switch {
	case isGeneric(declared):
		return sniffed
	case sniffed == "application/octet-stream":
		// Old servers call every unknown file text/plain. UTF-16 looks binary too.
		if declared == "text/plain" && !strings.Contains(strings.ToLower(header), "utf-16") {
			return sniffed
		}
	case binary && (isSigned(declared) || strings.HasPrefix(declared, "text/")):
		// A few signatures, such as "BM", are also how a sentence may start.
		if sniffed == "application/pdf" || bytes.ContainsFunc(head, isBinaryByte) {
			return sniffed
		}
	case sniffed == "text/html" && isSigned(declared):
		return sniffed
	case office.IsMediaType(declared) && (sniffed == "text/html" || sniffed == "application/pdf"):
		return sniffed
	}
	return declared
}

// essence returns the lower-case media type of a Content-Type, without its parameters.
func essence(header string) string {
	if i := strings.IndexAny(header, ";,"); i >= 0 {
		header = header[:i]
	}
	mime, _, _ := strings.Cut(strings.TrimSpace(header), " ")
	return strings.ToLower(mime)
}

func isGeneric(mime string) bool {
	switch mime {
	case "application/octet-stream", "binary/octet-stream", "application/binary", "application/unknown",
		"unknown/unknown", "*/*", "application/download", "application/x-download", "application/force-download":
		return true
	}
	return !strings.Contains(mime, "/")
}

// isSigned reports whether files of a media type start with a signature, so
// that another signature, or HTML, proves the header wrong.
func isSigned(mime string) bool {
	return mime == "application/pdf" || strings.HasPrefix(mime, "video/") ||
		strings.HasPrefix(mime, "image/") && mime != "image/svg+xml"
}

func isBinaryByte(r rune) bool {
	return r < ' ' && !strings.ContainsRune("\t\n\f\r\x1b", r)
}

// sniff is the WHATWG algorithm, with the formats that it lacks.
func sniff(head []byte) string {
	if len(head) >= 12 && head[0] == 0 && string(head[4:8]) == "ftyp" {
		switch string(head[8:12]) {
		case "avif", "avis":
			return "image/avif"
		case "heic", "heix", "mif1":
			return "image/heic"
		case "M4A ", "M4B ":
			return "audio/mp4"
		}
		return "video/mp4"
	}
	start := bytes.TrimLeft(bytes.TrimPrefix(head, []byte("\ufeff")), " \t\r\n")
	if bytes.HasPrefix(start, []byte("%PDF-")) {
		return "application/pdf"
	}
	mime := essence(http.DetectContentType(start))
	if mime != "text/plain" && mime != "text/xml" {
		return mime
	}
	lower := string(bytes.ToLower(start))
	switch {
	case strings.HasPrefix(lower, "<") && dom.ContainsAny(lower, "<html", "<!doctype html"),
		hasAnyPrefix(lower, "<meta ", "<link ", "<base ", "<frameset"):
		return "text/html"
	case hasAnyPrefix(strings.Join(strings.Fields(lower), ""), `{"`, `[{`, `["`):
		return "application/json"
	}
	return mime
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

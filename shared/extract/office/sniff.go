package office

import (
	"bytes"
	"slices"
	"strings"
)

// IsMediaType reports whether a lower-case media type is that of one of the formats, or of its
// templates and its variants with macros.
func IsMediaType(mime string) bool {
	return hasAnyPrefix(mime, "application/vnd.openxmlformats-officedocument.", "application/epub+zip", odtMediaType) ||
		strings.HasPrefix(mime, "application/vnd.ms-") && strings.HasSuffix(mime, ".macroenabled.12")
}

// Sniff reports whether a file starts as the formats do. A zip archive lists its entries at its end, so
// the start shows only the first of them, and Read may still return ErrOther.
func Sniff(head []byte) bool {
	const nameOffset = 30
	if len(head) < nameOffset || string(head[:4]) != "PK\x03\x04" {
		return isCompound(head)
	}
	entry := string(head[nameOffset:min(len(head), 128)])
	if mime, stored := strings.CutPrefix(entry, "mimetypeapplication/"); stored {
		return IsMediaType("application/" + mime)
	}
	return hasAnyPrefix(entry, "[Content_Types].xml", "_rels/", "docProps/", "customXml/", "[trash]/", "word/", "ppt/",
		"xl/", "mimetype", "content.xml", "meta.xml", "styles.xml", "Configurations2/", "META-INF/manifest.xml",
		epubContainer, "OEBPS/", "EPUB/")
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// isCompound recognises the container of Office's legacy formats, and of its encrypted files.
func isCompound(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"))
}

// compoundError says why a compound file cannot be read, by the names of its streams.
func compoundError(data []byte) error {
	has := func(stream string) bool {
		utf16 := strings.Join(strings.Split(stream, ""), "\x00") + "\x00\x00\x00"
		return bytes.Contains(data, []byte(utf16))
	}
	switch {
	case has("DRMEncryptedTransform"):
		return errDRM
	case has("EncryptedPackage"):
		return errPassword
	case has("WordDocument"), has("Workbook"), has("Book"), has("PowerPoint Document"):
		return errLegacy
	}
	return ErrOther
}

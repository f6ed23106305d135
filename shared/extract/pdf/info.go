package pdf

import (
	"path"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Info is what a file says of itself, without the placeholders that programs leave there.
type Info struct {
	Title, Author, Description string
	// Published and Modified are RFC 3339 times, or dates if the file names no zone.
	Published, Modified string
}

// These are in lower case, and placeholders have no number at their end.
var (
	placeholders = []string{
		"", "untitled", "untitled document", "no title", "title", "document", "presentation", "book", "slide",
		"powerpoint presentation", "unknown", "unspecified", "anonymous", "none", "null", "author", "subject",
		"user", "admin", "administrator", "owner", "microsoft office user", "windows user", "about:blank",
	}
	printJobs      = []string{"microsoft word - ", "microsoft powerpoint - ", "microsoft excel - ", "file:"}
	fileExtensions = []string{
		".doc", ".docx", ".rtf", ".odt", ".txt", ".wpd", ".xls", ".xlsx", ".ppt", ".pptx", ".pdf", ".ps", ".eps",
		".dvi", ".tex", ".indd", ".qxd", ".qxp", ".pmd", ".fm", ".ai", ".cdr", ".htm", ".html", ".tif", ".jpg",
		".exe", ".tmp",
	}
)

func infoOf(entries map[string]string) Info {
	return Info{
		Title: meant(entries["Title"]), Author: meant(entries["Author"]), Description: meant(entries["Subject"]),
		Published: dateOf(entries["CreationDate"]), Modified: dateOf(entries["ModDate"]),
	}
}

// meant returns a value unless it is a placeholder or the name of a file.
func meant(value string) string {
	value = strings.TrimSpace(value)
	lower := strings.ToLower(value)
	bare := strings.TrimFunc(lower, func(r rune) bool { return !unicode.IsLetter(r) })
	if bare == "" && strings.ContainsFunc(value, unicode.IsDigit) {
		return value
	}
	isFile := slices.Contains(fileExtensions, path.Ext(lower)) ||
		strings.Count(lower, "_") > 1 && !strings.Contains(lower, " ")
	if isFile || slices.Contains(placeholders, bare) ||
		slices.ContainsFunc(printJobs, func(job string) bool { return strings.HasPrefix(lower, job) }) {
		return ""
	}
	return value
}

// dateOf reads a date such as D:20210914083000+02'00'. One of 1970 or before comes from an unset clock.
func dateOf(value string) string {
	value = strings.ReplaceAll(strings.TrimPrefix(strings.TrimSpace(value), "D:"), "'", "")
	if utc := strings.IndexByte(value, 'Z'); utc >= 0 {
		value = value[:utc+1]
	}
	day, err := time.Parse("20060102", value[:min(len(value), 8)])
	if err != nil || day.Year() <= 1970 {
		return ""
	}
	if t, err := time.Parse("20060102150405Z0700", value); err == nil {
		return t.Format(time.RFC3339)
	}
	return day.Format(time.DateOnly)
}

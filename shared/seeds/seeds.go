// Package seeds reads start URLs as people type them and save them: as lists and as spreadsheets.
// It is pure, and of weft it imports only config and urls.
package seeds

import (
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

var errEncoding = errors.New(`not valid UTF-8; save the file as UTF-8 ("CSV UTF-8" in a spreadsheet)`)

// Read calls yield with the canonical URL of each seed in r, in order, and bad for each line that
// has none. It streams, so repeats are yielded again. name is the file's name for messages; if it
// ends in .csv or .tsv, it also settles whether "http://a.example/x,y" is one cell or two.
//
// It returns yield's first error as it is, or an error if r is not text or cannot be read to its end.
func Read(r io.Reader, name string, yield func(url string) error, bad func(Problem)) error {
	text, err := decode(r)
	if err != nil {
		return fmt.Errorf("read seeds from %s: %w", printable(name), err)
	}
	in := &lines{r: text}
	ext := path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
	form := detectLayout(in.sample(), ext == ".csv" || ext == ".tsv")
	for l, ok := in.next(); ok; l, ok = in.next() {
		texts, err := form.seeds(l, in)
		if err != nil {
			bad(Problem{File: name, Line: l.number, Text: redact(strings.Join(texts, " ")), Cause: err.Error()})
			continue
		}
		for _, text := range texts {
			u, err := Parse(text)
			if !utf8.ValidString(text) {
				err = errEncoding
			}
			if err != nil {
				bad(Problem{File: name, Line: l.number, Text: redact(text), Cause: err.Error()})
			} else if err := yield(u); err != nil {
				return err
			}
		}
	}
	if !errors.Is(in.err, io.EOF) {
		return fmt.Errorf("read seeds from %s, after line %d: %w", printable(name), in.count, in.err)
	}
	return nil
}

// seeds returns the texts in the row that starts at l that are meant as seeds. With an error, it
// returns the text to show. That never comes from another column, which may hold private data.
func (f layout) seeds(l line, in *lines) ([]string, error) {
	switch {
	case l.tooLong:
		return nil, fmt.Errorf("the line is longer than %d MB", maxLine>>20)
	case isBlank(l.text) || l.number == f.header || l.number == f.sepLine:
		return nil, nil
	case f.sep == "":
		return f.fromLine(l)
	}
	row := cells(l.text, f.sep, in)
	listed := slices.DeleteFunc(slices.Clone(row), func(cell string) bool { return !hasScheme(cell) })
	filled := countFilled(row)
	cell := at(row, f.column)
	switch {
	case filled == 0 || strings.HasPrefix(row[0], "#") && len(listed) == 0 || headerRank(cell) > 0:
		return nil, nil
	case l.number < f.header && len(listed) > 0:
		return listed[:1], errors.New("it is above the header row")
	case l.number < f.start:
		return nil, nil
	case f.header == 0 && len(listed) == filled:
		return listed, nil
	case len(row) != f.width && !hasScheme(cell) && len(listed) == 1:
		return listed, nil // A separator too many or too few has moved the URL.
	case cell == "":
		return nil, errors.New("the url column is empty")
	case f.column == f.width-1 && len(row) > f.width && row[len(row)-1] != "":
		// The last column holds a URL with the separator in it, and no quotes.
		if whole := strings.Join(row[f.column:], f.sep); strings.HasSuffix(trim(l.text), whole) && isWhole(whole) {
			return []string{whole}, nil
		}
	}
	return []string{trailingComment.ReplaceAllString(cell, "")}, nil
}

var (
	trailingComment = regexp.MustCompile(`[\s\p{Zs}]#.*`)
	// spacedPath is a URL whose spaces are clearly within it, as in "http://a.example/annual report.pdf".
	spacedPath = regexp.MustCompile(`^\S+://\S+/\S*[^\s/,;]( [^\s:]+)* [^\s:]*[./=]\w[^\s:]*$`)
)

// fromLine reads a line of a plain list, where commas and semicolons belong to the URL.
func (f layout) fromLine(l line) ([]string, error) {
	text := trim(l.text)
	if strings.Contains(text, "#") {
		text = trim(trailingComment.ReplaceAllString(text, ""))
	}
	words := strings.Fields(text)
	switch inner := unquote(text); {
	case isBlank(inner) || headerRank(inner) > 0 || strings.Trim(inner, separators+`"`) == "":
		return nil, nil
	case l.number < f.header && !hasScheme(inner):
		return nil, nil
	case len(words) > 1 && !slices.ContainsFunc(words, func(w string) bool { return !hasScheme(unquote(w)) }):
		for i := range words {
			words[i] = strings.TrimRight(words[i], ",;")
		}
		return words, nil
	case len(words) > 1 && inner == text && hasScheme(text) && !spacedPath.MatchString(text):
		return []string{text}, errors.New("text follows the URL; put # before a note, or %20 for a space")
	}
	return []string{text}, nil
}

// isBlank reports whether a line is empty or a comment.
func isBlank(text string) bool {
	text = trim(text)
	return text == "" || text[0] == '#'
}

func countFilled(row []string) int {
	return len(slices.DeleteFunc(slices.Clone(row), func(cell string) bool { return cell == "" }))
}

func at(row []string, column int) string {
	if column < len(row) {
		return row[column]
	}
	return ""
}

// Listed returns a function that passes on canonical URLs, as Read does for a file.
func Listed(list []string) func(yield func(string) error, bad func(Problem)) error {
	return func(yield func(string) error, _ func(Problem)) error {
		for _, url := range list {
			if err := yield(url); err != nil {
				return err
			}
		}
		return nil
	}
}

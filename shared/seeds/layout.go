package seeds

import (
	"io"
	"regexp"
	"slices"
	"strings"
)

// separators are the column separators that are tried. A sep= line may name any other.
const separators = "\t,;|\x1f\x01^~ "

// layout says where a file has its seeds. Line numbers start at 1, and 0 means none.
type layout struct {
	sep           string // empty for a plain list
	column, width int
	sepLine       int
	header        int
	start         int // the first line below the titles
}

// record is a row of the sample.
type record struct {
	line
	cells []string
}

var sepDeclaration = regexp.MustCompile(`^"?(?i:sep)=(.)"?[,;\t ]*$`)

// detectLayout finds the layout from a file's first lines.
func detectLayout(sample []line, namedTable bool) layout {
	candidates, sepLine := strings.Split(separators, ""), 0
	if len(sample) > 0 {
		if m := sepDeclaration.FindStringSubmatch(sample[0].text); m != nil {
			candidates, sepLine, sample, namedTable = m[1:], sample[0].number, sample[1:], true
		}
	}
	var best layout
	bestScore := 0
	for _, sep := range candidates {
		rows := records(sample, sep)
		found, score := byHeader(rows, sep)
		// Spaces are in every title and note, so they separate only under a header, and if nothing else does.
		if sep == " " && sepLine == 0 && (found.sep == "" || bestScore > 0) {
			continue
		}
		if score == 0 {
			found, score = byContent(rows, sep, namedTable)
		}
		if score > bestScore {
			best, bestScore = found, score
		}
	}
	best.sepLine = sepLine
	return best
}

func records(sample []line, sep string) []record {
	var rows []record
	in := &lines{ahead: sample, err: io.EOF}
	for l, ok := in.next(); ok; l, ok = in.next() {
		// A spreadsheet's first column may be headed "#".
		if !isBlank(l.text) || strings.HasPrefix(l.text, "#"+sep) {
			if row := cells(l.text, sep, in); countFilled(row) > 0 {
				rows = append(rows, record{l, row})
			}
		}
	}
	return rows
}

// headerRank is 2 for "url", 1 for the other names of such a column, and otherwise 0.
func headerRank(cell string) int {
	switch strings.ToLower(cell) {
	case "url":
		return 2
	case "urls", "uri", "link", "links", "seed", "seeds", "website", "web address", "homepage", "domain":
		return 1
	}
	return 0
}

// byHeader looks for a cell that names the url column and has seeds below it. Its score is above
// any of byContent's, and higher for a table than for a list under a title.
func byHeader(rows []record, sep string) (best layout, score int) {
	var seedless [maxColumns]bool // A column with no seed below one row has none below a later one.
	for i, row := range rows {
		if slices.ContainsFunc(row.cells, hasScheme) {
			if len(row.cells) == 1 {
				break // The list has begun.
			}
			continue
		}
		for column, cell := range row.cells[:min(len(row.cells), maxColumns)] {
			rank := headerRank(cell)
			s := (2*rank + min(len(row.cells), 2)) * sampleLines
			if rank == 0 || s <= score || seedless[column] {
				continue
			}
			below := rows[i+1:]
			if len(below) == 0 && score == 0 ||
				slices.ContainsFunc(below, func(r record) bool { return isSeed(at(r.cells, column)) }) {
				best, score = layout{column: column, width: len(row.cells), header: row.number, start: row.number}, s
				if best.width > 1 {
					best.sep = sep
				}
			} else {
				seedless[column] = true
			}
		}
	}
	return best, score
}

// maxColumns is how far to the right the url column is looked for.
const maxColumns = 1000

// byContent takes the column with the most URLs, if most rows have the separator. As URLs may hold
// commas and semicolons themselves, it also needs the file's name or a row that cannot be one URL.
func byContent(rows []record, sep string, namedTable bool) (found layout, score int) {
	var votes [maxColumns]int
	for _, row := range rows {
		for column, cell := range row.cells[:min(len(row.cells), maxColumns)] {
			switch {
			case hasScheme(cell):
				votes[column] += 2
			case isSeed(cell):
				votes[column]++
			}
		}
	}
	found = layout{sep: sep, column: slices.Index(votes[:], slices.Max(votes[:]))}
	seeds, split, certain := 0, 0, 0
	for _, row := range rows {
		cell := at(row.cells, found.column)
		if !isSeed(cell) && !strings.Contains(cell, ":/") && !slices.ContainsFunc(row.cells, hasScheme) {
			continue
		}
		seeds++
		if seeds == 1 {
			found.start = row.number
		}
		if len(row.cells) == 1 {
			continue
		}
		split++
		found.width = max(found.width, len(row.cells))
		text := trim(trailingComment.ReplaceAllString(row.text, ""))
		twoURLs := hasScheme(row.cells[1]) && !strings.Contains(row.cells[0], "?")
		if twoURLs || !isWhole(text) || strings.HasSuffix(text, sep) {
			certain++
		}
	}
	if certain*2 >= split && split*2 >= seeds || split == seeds && (namedTable || certain > 0) {
		return found, split
	}
	return layout{}, 0
}

// isSeed takes bytes that are not UTF-8 for letters, so that such a URL is reported and not skipped as a title.
func isSeed(text string) bool {
	_, err := Parse(strings.ToValidUTF8(text, "x"))
	return err == nil
}

// isWhole reports whether text, with no quotes or spaces, is one seed.
func isWhole(text string) bool {
	return !strings.ContainsAny(text, "\" \t\x1f\x01") && isSeed(text)
}

package metadata

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

const (
	// authorLabels stand before an author's name.
	authorLabels vocabulary = " by author authors von autor autorin par auteur por di autore door av af автор "
	// writingVerbs may stand before such a label. Any other word there, as in "Reviewed by", credits someone else.
	writingVerbs vocabulary = " written posted published authored words story text article recipe started created " +
		"submitted asked discussion the about geschrieben veröffentlicht verfasst écrit publié rédigé " +
		"escrito publicado scritto geschreven am pm ago read "
	conjunctions vocabulary = " , & and und et y e en och og и "
	// particles are the parts of a name that are in lower case.
	particles vocabulary = " de del della der den di da dos du la le van von bin al el ten ter "
	// jobs are words of job titles and of degrees.
	jobs vocabulary = " editor writer reporter correspondent contributor columnist journalist manager director " +
		"founder ceo cto cmo coo president head lead senior chief specialist engineer analyst expert consultant " +
		"officer strategist marketer developer designer professor producer associate advocate intern staff phd md "
	// nonNames are placeholders, and words of the buttons and labels in a byline.
	nonNames vocabulary = " author authors unknown anonymous none null undefined default user guest by posted " +
		"written updated published minutes share follow subscribe comment comments reply posts profile bio view more " +
		"about log login sign privacy contact home email website twitter linkedin facebook instagram youtube "
	// maxName is the most words in a name, which may be that of an institution.
	maxName = 7
)

// A label is what the words before a name say of it.
type label uint8

const (
	noLabel     label = iota
	authorLabel       // "By" or "Author:"
	otherLabel        // "Photo by" or "Reviewed by"
)

// cutLabel returns the first label in a text, and the text after it.
func cutLabel(text string) (label, string) {
	for _, prefix := range []string{"作者", "著者", "執筆者", "文：", "글쓴이", "작성자"} {
		if _, name, ok := strings.Cut(text, prefix); ok {
			return authorLabel, strings.TrimLeft(name, " :：")
		}
	}
	fields := strings.Fields(text)
	for i, field := range fields {
		word := strings.ToLower(strings.TrimSuffix(field, ":"))
		if !authorLabels.has(word) {
			continue
		}
		previous := ""
		if i > 0 {
			previous = letters(fields[i-1])
		}
		switch rest := strings.Join(fields[i+1:], " "); {
		case i == 0 && len(fields) == 2 && field != word && particles.has(word):
			// "Di Reed" is a name.
		case i > 1 && previous == "post" && strings.EqualFold(fields[i-2], "last"):
			return otherLabel, rest
		case previous == "" || writingVerbs.has(previous) || isDigit(rune(previous[len(previous)-1])):
			return authorLabel, rest
		case word == "by":
			return otherLabel, rest
		}
	}
	return noLabel, text
}

// trimCredit returns a credit without its label, and without the date or the job title that follows the names.
func trimCredit(credit string) string {
	label, rest := cutLabel(credit)
	labelled := label == authorLabel
	if labelled {
		credit = rest
	}
	_, credit, _ = findDate(credit, dayFirst)
	if before, rest, ok := strings.Cut(credit, "("); ok {
		_, after, _ := strings.Cut(rest, ")")
		credit = strings.TrimSpace(before) + after
	}
	for _, end := range []string{"|", "·", "•", "»", " - ", " – ", "—", " / "} {
		credit, _, _ = strings.Cut(credit+" ", end)
	}
	// These lead to a date or a category, unless they are part of a name such as "Made in Leeds".
	for _, end := range []string{" on ", " in ", " at ", " am ", " le "} {
		if name, rest, _ := strings.Cut(credit+" ", end); labelled || isPerson(name) || strings.TrimSpace(rest) == "" {
			credit = name
		}
	}
	fields := strings.Fields(credit)
	job := slices.IndexFunc(fields, func(field string) bool { return jobs.has(strings.ToLower(field)) })
	if job > 0 && isPerson(strings.Join(fields[:job], " ")) && !hasSuffix(strings.ToLower(fields[len(fields)-1]), "staff") {
		fields = fields[:job]
	}
	// A full stop after a word that is too long for an abbreviation ends a sentence.
	if last := len(fields) - 1; last >= 0 && len(fields[last]) > len("Ph.D.") {
		fields[last] = strings.TrimSuffix(fields[last], ".")
	}
	return strings.Trim(strings.Join(fields, " "), " ,;:-–/")
}

// splitNames returns the names in a credit.
func splitNames(credit string) []string {
	credit = trimCredit(credit)
	parts, hasComma := splitList(credit), strings.Contains(credit, ",")
	if len(parts) == 2 && hasComma && !strings.Contains(parts[0], " ") && isPerson(parts[1]+" "+parts[0]) {
		return []string{parts[1] + " " + parts[0]}
	}
	// The name of an institution may have an "and" of its own.
	if len(parts) > 1 && isPerson(parts[0]) && (hasComma || isPerson(parts[1])) {
		parts = append(parts[:1], slices.DeleteFunc(parts[1:], isDegree)...)
		// What follows a job title is the employer.
		if end := slices.IndexFunc(parts, func(part string) bool { return !isPerson(part) }); end > 0 {
			return parts[:end]
		}
		return parts
	}
	if !isName(credit) {
		return nil
	}
	return []string{credit}
}

// splitList cuts a text at commas, semicolons and conjunctions.
func splitList(text string) (parts []string) {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;、，", r) }) {
		for fields := strings.Fields(part); len(fields) > 0; {
			end := slices.IndexFunc(fields, conjunctions.has)
			if end < 0 {
				end = len(fields)
			}
			if end > 0 {
				parts = append(parts, strings.Join(fields[:end], " "))
			}
			fields = fields[min(end+1, len(fields)):]
		}
	}
	return parts
}

// isDegree reports whether a text is an abbreviation such as "PhD".
func isDegree(text string) bool {
	return len(text) <= 6 && strings.LastIndexFunc(text, unicode.IsUpper) > 0 && !strings.Contains(text, " ")
}

// isName reports whether a text could be the name of a person, of a team or of an account.
func isName(text string) bool {
	words := wordsOf(text)
	return len(words) <= maxName && len(text) > 1 && len(text) <= 80 && strings.ContainsFunc(text, unicode.IsLetter) &&
		!dom.ContainsAny(text, "@", "://", "www.", ".com", "{", "<", "©", "?", ":") && !nonNames.hasAny(words)
}

// isPerson reports whether a text has the form of a person's full name.
func isPerson(text string) bool {
	fields := strings.Fields(text)
	if !isName(text) || strings.ContainsFunc(text, isDigit) || jobs.hasAny(wordsOf(text)) {
		return false
	}
	if first, _ := utf8.DecodeRuneInString(text); unicode.Is(unicode.Lo, first) {
		return len(fields) <= 3 && utf8.RuneCountInString(text) <= 20
	}
	return len(fields) >= 2 && len(fields) <= 5 && !slices.ContainsFunc(fields, func(field string) bool {
		return !strings.ContainsFunc(field, unicode.IsUpper) && !particles.has(field)
	})
}

package pdf

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// bullets ends with the private codes of the bullets in Word's fonts, Symbol and Wingdings.
const bullets = "•◦▪▫‣⁃●○■□◆►▶➢・\uf0b7\uf0a7\uf0d8\uf076"

// dashes start an item only before a space, and at the start of a wrapped line they are part of a sentence.
const dashes = "-–*∗·"

// cutBullet returns a text without its bullet.
func cutBullet(text string) (rest string, found bool) {
	first, size := utf8.DecodeRuneInString(text)
	rest, spaced := strings.CutPrefix(text[size:], " ")
	// A dash may also be a minus, or part of a rule.
	isSign := rest != "" && (unicode.IsDigit(rune(rest[0])) || strings.HasPrefix(rest, text[:size]))
	isDash := spaced && !isSign && strings.ContainsRune(dashes, first)
	return rest, rest != "" && (isDash || strings.ContainsRune(bullets, first))
}

// cutNumber returns a text without a number such as "3. ", or 0 if it has none.
func cutNumber(text string) (rest string, number int) {
	digits, rest, found := strings.Cut(text, ". ")
	number, err := strconv.Atoi(digits)
	if !found || err != nil || number > 999 || digits[0] < '1' {
		return text, 0
	}
	return rest, number
}

// isCounter reports whether a word is such as "3.", "b)", "(iv)" or "[12]".
func isCounter(word string) bool {
	core := strings.TrimLeft(strings.TrimRight(word, ".)]"), "([")
	return core != "" && len(core) <= 4 && !strings.HasSuffix(word, core) &&
		(len(core) == 1 || strings.Trim(core, "0123456789") == "" || strings.Trim(core, "ivx") == "")
}

// isLabel reports whether a line's first cell is the bullet, counter or section number of the second.
func isLabel(first, second string) bool {
	if _, found := cutBullet(first + " " + second); found && utf8.RuneCountInString(first) == 1 {
		return true
	}
	letter, _ := utf8.DecodeRuneInString(second)
	isSection := strings.Contains(first, ".") && strings.Trim(first[1:], "0123456789.") == "" && len(first) < 10
	return isCounter(first) || isSection && unicode.IsLetter(letter)
}

// startsItem reports whether l starts an item of a list or a footnote, and is not wrapped from b.
func startsItem(b *block, l *line) bool {
	text := l.text()
	word, _, _ := strings.Cut(text, " ")
	first, _ := utf8.DecodeRuneInString(text)
	_, bulleted := cutBullet(text)
	if bulleted && strings.ContainsRune(bullets, first) {
		return true
	}
	hangsOut := l.left() < b.last().left()-l.Size/2
	_, number := cutNumber(text)
	_, above := cutNumber(b.lines[0].cells[0].text)
	return above > 0 && number == above+1 ||
		(bulleted || isCounter(word) || first == superscript) && (!b.full || hangsOut || endsSentence(b.text))
}

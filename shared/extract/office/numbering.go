package office

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weftcrawl/weft/shared/extract/markdown"
)

const (
	maxLevels = 10
	// maxPattern is the length past which a label's pattern is taken for a bullet.
	maxPattern = 100
	// blankBullet is how converters mark the later paragraphs of an item.
	blankBullet = " "
)

// A listLevel says how one level of a list is labelled.
type listLevel struct {
	// numerals is how the first number is written: "1", "01", "a", "A", "i", "I", "一" or "①". It is empty if none is.
	numerals string
	// pattern is the label, in which %1 stands for the number of the first level. A bullet has none.
	pattern string
	start   int
	// legal writes the numbers of all levels in digits.
	legal bool
}

type listLevels [maxLevels]listLevel

// A counter holds the number that each level of a list has reached.
type counter struct {
	values  [maxLevels]int
	started [maxLevels]bool
}

// restart makes n the next number of a level.
func (c *counter) restart(level, n int) { c.values[level], c.started[level] = n-1, true }

// next counts an item, and returns its label.
func (c *counter) next(levels *listLevels, level int) string {
	c.values[level]++
	for i := range level + 1 {
		if !c.started[i] {
			c.values[i], c.started[i] = levels[i].start, true
		}
	}
	clear(c.started[level+1:])
	label := levels[level].pattern
	if len(label) > maxPattern {
		return ""
	}
	for i := level; i >= 0 && strings.Contains(label, "%"); i-- {
		numerals := levels[i].numerals
		if levels[level].legal {
			numerals = "1"
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), numeral(c.values[i], numerals))
	}
	return strings.TrimSpace(label)
}

// numeral writes n in the given numerals, or in digits if they cannot express it.
func numeral(n int, numerals string) string {
	switch {
	case numerals == "":
		return ""
	case numerals == "01":
		return fmt.Sprintf("%02d", n)
	case n < 1:
	case (numerals == "a" || numerals == "A") && n <= 26*10:
		return strings.Repeat(string(rune(numerals[0])+rune((n-1)%26)), (n-1)/26+1)
	case numerals == "I" && n < 4000:
		return markdown.Roman(n)
	case numerals == "i" && n < 4000:
		return strings.ToLower(markdown.Roman(n))
	case numerals == "①" && n <= 20:
		return string('①' + rune(n-1))
	case numerals == "一" && n < 100:
		digits := strings.Split(",一,二,三,四,五,六,七,八,九", ",")
		if n < 10 {
			return digits[n]
		}
		return strings.TrimPrefix(digits[n/10], "一") + "十" + digits[n%10]
	}
	return strconv.Itoa(n)
}

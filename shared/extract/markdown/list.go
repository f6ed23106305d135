package markdown

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// maxNumber keeps an item's number within the nine digits that Markdown allows.
const maxNumber = 999_000_000

func isList(a atom.Atom) bool { return a == atom.Ul || a == atom.Ol || a == atom.Menu || a == atom.Dir }

// canInterrupt reports whether a list can start on the line after text, which a numbered one can only with 1.
func canInterrupt(list *html.Node) bool {
	for c := range list.ChildNodes() {
		if c.DataAtom == atom.Li {
			first, _ := numbering(list)
			return numberOr(c, "value", first) == 1 && c.FirstChild != nil
		}
	}
	return true
}

// numbering returns the number of a list's first item, and what each item adds to it.
func numbering(list *html.Node) (first, step int) {
	if !dom.HasAttr(list, "reversed") {
		return numberOr(list, "start", 1), 1
	}
	for c := range list.ChildNodes() {
		if c.DataAtom == atom.Li {
			first++
		}
	}
	return numberOr(list, "start", first), -1
}

func numberOr(n *html.Node, key string, otherwise int) int {
	if value := dom.Attr(n, key); value != "" {
		if number, err := strconv.Atoi(strings.TrimSpace(value)); err == nil && max(number, -number) <= maxNumber {
			return number
		}
	}
	return otherwise
}

func writeList(w *writer, list *html.Node) {
	number, step := numbering(list)
	kind := dom.Attr(list, "type")
	// A reader numbers a list on from its first item. Another delimiter starts a new list, and so a new count.
	delimiter, other, last, started := ". ", ") ", 0, false
	for c := list.FirstChild; c != nil; c = c.NextSibling {
		written := len(w.md)
		if c.DataAtom != atom.Li || list.DataAtom != atom.Ol {
			// A numbered item cannot interrupt stray text.
			writeNode(w, c)
			if len(w.md) > written && c.DataAtom != atom.Li {
				w.addGap(paragraphGap)
			}
			continue
		}
		number = numberOr(c, "value", number)
		if started && number != last+1 {
			delimiter, other, started = other, delimiter, false
		}
		label := itemLabel(number, kind)
		item := indent{first: label + delimiter, rest: "           "[:min(len(label), 9)+2], label: label + ". "}
		if digits(label) < len(label) {
			item.first, item.rest = "- "+item.label, "  "
			item.inline = true
		}
		w.addGap(lineGap)
		w.indented(item, func() { writeChildren(w, c) })
		w.addGap(lineGap)
		if len(w.md) > written {
			last, started = number, true
		}
		number += step
	}
}

// itemLabel writes a number as the type attribute of its list asks.
func itemLabel(number int, kind string) (label string) {
	const maxRoman = 3999
	switch {
	case number > 0 && (kind == "a" || kind == "A"):
		for ; number > 0; number = (number - 1) / 26 {
			label = string(rune(kind[0])+rune((number-1)%26)) + label
		}
		return label
	case number > 0 && number <= maxRoman && kind == "I":
		return Roman(number)
	case number > 0 && number <= maxRoman && kind == "i":
		return strings.ToLower(Roman(number))
	}
	return strconv.Itoa(number)
}

// Roman writes a number from 1 to 3,999 in Roman numerals.
func Roman(number int) (label string) {
	values := [...]int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
	for i, letters := range [...]string{"M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"} {
		label += strings.Repeat(letters, number/values[i])
		number %= values[i]
	}
	return label
}

// writeDefinitions writes each term as a list item that holds its definitions, which
// every dialect of Markdown can show.
func writeDefinitions(w *writer, dl *html.Node) {
	for c := dl.FirstChild; c != nil; {
		switch c.DataAtom {
		case atom.Dt:
			w.addGap(lineGap)
			w.indented(bullet, func() {
				writeChildren(w, c)
				for c = c.NextSibling; c != nil && c.DataAtom != atom.Dt; c = c.NextSibling {
					writeNode(w, c)
				}
			})
			continue
		case atom.Div:
			w.addGap(paragraphGap)
			writeDefinitions(w, c)
			w.addGap(paragraphGap)
		default:
			writeNode(w, c)
		}
		c = c.NextSibling
	}
}

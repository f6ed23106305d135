package model

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// ShortText makes a header's value or an error's text fit for a row.
func ShortText(value string) string { return Clip(value, 200) }

// Clip returns the beginning of a text as valid UTF-8, on one line.
func Clip(value string, size int) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, value[:min(len(value), size)])
}

// Union returns the strings of both lists, sorted and each once.
func Union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Plural returns a number with its noun, such as "1 page" or "2 pages".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Map returns f of each item.
func Map[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

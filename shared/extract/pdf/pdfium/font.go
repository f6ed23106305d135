package pdfium

import (
	"slices"
	"strings"
	"unicode"
)

// forceBold is a flag of a font's descriptor.
const forceBold = 1 << 18

// Fonts seldom declare what they are, but their names say so.
var (
	boldNames = []string{"bold", "black", "heavy", "demi", "-medi", "cmbx", "sfbx", "sfsx", "cmssbx", "-bd"}
	monoNames = []string{
		"mono", "courier", "consol", "menlo", "monaco", "typewriter", "code", "nimbusmon",
		"cmtt", "cmsltt", "sftt", "txtt", "t1xtt",
	}
	symbolNames    = []string{"cmsy", "lmmathsymbols"}
	extensionNames = []string{"cmex", "lmmathextension"}
)

// PDFium does not know the names of some glyphs in TeX's fonts of symbols and of large operators, and
// gives their codes. A prime would read as 0, and the parts of a tall bracket as other digits.
const (
	symbolCodes, symbols       = "0bcdehikp", "′⌊⌋⌈⌉⟨⟩‖√"
	extensionCodes, extensions = "PXQYRZSTpqrs", "∑∑∏∏∫∫⋃⋂√√√√"
)

type font struct {
	bold, mono bool
	// symbols and extension mark TeX's two fonts.
	symbols, extension bool
}

func readFont(in *instance, handle uint64) font {
	name := strings.ToLower(in.text("FPDFFont_GetBaseFontName", handle))
	named := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	return font{
		bold:    named(boldNames...) || in.count("FPDFFont_GetFlags", handle)&forceBold != 0,
		mono:    named(monoNames...) && !named("unicode", "monotype"),
		symbols: named(symbolNames...), extension: named(extensionNames...),
	}
}

// meaning returns what a character of the font stands for, which may be unknownGlyph.
func (f font) meaning(char rune) rune {
	switch {
	case f.symbols && char == '6':
		return '\u0338' // the stroke through the next sign
	case f.symbols && (unicode.IsDigit(char) || char >= 'a' && char <= 'z'):
		return lookUp(char, symbolCodes, symbols)
	case f.extension && char <= unicode.MaxASCII && !strings.ContainsRune("()[]{}|", char):
		return lookUp(char, extensionCodes, extensions)
	}
	return char
}

func lookUp(char rune, codes, meanings string) rune {
	if at := strings.IndexRune(codes, char); at >= 0 {
		return []rune(meanings)[at]
	}
	return unknownGlyph
}

package pdfium

import (
	"math"
	"slices"
	"unicode"
	"unicode/utf16"

	"github.com/weftcrawl/weft/shared/extract/pdf"
)

const (
	// maxGlyphs bounds the characters of one page.
	maxGlyphs = 250_000
	// lineEndHyphen is what PDFium puts in the place of a hyphen that ends a line.
	lineEndHyphen = 2
	// unknownGlyph is what it puts in the place of some glyphs that have no meaning.
	unknownGlyph = 0xfffe
)

// A glyphReader reads the characters of a page. A call into PDFium costs as much as its own work on a
// character, so a style is read only where it may change.
type glyphReader struct {
	*instance
	textPage uint64
	fonts    map[uint64]font
	// object is the text object that font, style, cos and sin are of.
	object   uint64
	font     font
	style    pdf.Style
	cos, sin float64
	// top and bottom are those of the last glyph.
	top, bottom float64
}

func readGlyphs(in *instance, page uint64, glyphs []pdf.Glyph) ([]pdf.Glyph, error) {
	r := glyphReader{instance: in, textPage: in.call("FPDFText_LoadPage", page), fonts: map[uint64]font{}}
	defer in.call("FPDFText_ClosePage", r.textPage)
	count := in.count("FPDFText_CountChars", r.textPage)
	if count > maxGlyphs {
		return nil, pdf.ErrTooLarge
	}
	glyphs = slices.Grow(glyphs, int(count))
	spaced := true
	for i := uint64(0); i < count; i++ {
		char := rune(in.call("FPDFText_GetUnicode", r.textPage, i))
		switch {
		case char == lineEndHyphen && in.count("FPDFText_IsHyphen", r.textPage, i) == 1:
			char = '-'
		case utf16.IsSurrogate(char):
			i++
			char = utf16.DecodeRune(char, rune(in.call("FPDFText_GetUnicode", r.textPage, i)))
		case char == '\v' || char == '\f' || char == '\r' && in.count("FPDFText_IsGenerated", r.textPage, i) == 0:
			// These are ligatures in TeX's fonts.
		case unicode.IsSpace(char):
			spaced = true
			continue
		}
		if g := r.glyph(i, char, spaced); g.Size > 0 && g.Rune != unicode.ReplacementChar && g.Rune != unknownGlyph {
			glyphs, spaced = append(glyphs, g), false
		}
	}
	return glyphs, nil
}

func (r *glyphReader) glyph(i uint64, char rune, spaced bool) pdf.Glyph {
	r.call("FPDFText_GetLooseCharBox", r.textPage, i, r.scratch)
	left, top, right, bottom := r.float(0), r.float(1), r.float(2), r.float(3)
	if spaced || top != r.top || bottom != r.bottom {
		// In vertical writing, one object has many baselines.
		if object := r.call("FPDFText_GetTextObject", r.textPage, i); object != r.object || top < r.bottom+r.style.Size/2 {
			r.object = object
			r.readStyle(i, top-bottom)
		}
	}
	r.top, r.bottom = top, bottom
	middle := (left+right)/2*r.cos + (top+bottom)/2*r.sin
	half := (math.Abs((right-left)*r.cos) + math.Abs((top-bottom)*r.sin)) / 2
	return pdf.Glyph{Rune: r.font.meaning(char), Spaced: spaced, Left: middle - half, Right: middle + half, Style: r.style}
}

func (r *glyphReader) readStyle(i uint64, height float64) {
	handle := r.call("FPDFTextObj_GetFont", r.object)
	if _, known := r.fonts[handle]; !known {
		r.fonts[handle] = readFont(r.instance, handle)
	}
	r.font = r.fonts[handle]
	r.style.Bold, r.style.Mono = r.font.bold, r.font.mono
	size := finite(math.Float64frombits(r.call64("FPDFText_GetFontSize", r.textPage, i)))
	r.call("FPDFText_GetMatrix", r.textPage, i, r.scratch)
	a, b, c, d := r.float(0), r.float(1), r.float(2), r.float(3)
	if size < 0 {
		a, b = -a, -b
	}
	angle := math.Atan2(b, a)
	r.sin, r.cos = math.Sincos(angle)
	r.style.Angle = int16(math.Round(angle * 180 / math.Pi))
	r.style.Size = math.Abs(size * (d*r.cos - c*r.sin))
	// The size of a Type 3 font may be in any unit.
	if r.style.Angle == 0 && r.style.Size < height/4 {
		r.style.Size = height
	}
	r.call("FPDFText_GetCharOrigin", r.textPage, i, r.scratch, r.scratch+8)
	r.style.Baseline = r.double(1)*r.cos - r.double(0)*r.sin
}

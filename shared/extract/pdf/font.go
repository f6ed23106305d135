package pdf

import (
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
)

const (
	maxCode  = 0xffff
	codeCost = 64 // bytes kept for one code's text or width
)

// A font maps the codes in a page's strings to text and to widths.
type font struct {
	wide         bool // codes have two bytes
	unicode      bool // codes are UTF-16
	text         map[int]string
	widths       map[int]float64 // in thousandths of the font's size
	defaultWidth float64
}

func (d *document) font(v any) *font {
	id, shared := v.(ref)
	if f := d.fonts[id]; shared && f != nil {
		return f
	}
	spec := d.dict(v)
	f := &font{text: map[int]string{}, widths: map[int]float64{}, defaultWidth: 500}
	if d.name(spec["Subtype"]) == "Type0" {
		encoding := string(d.name(spec["Encoding"]))
		f.wide, f.unicode = true, strings.Contains(encoding, "UCS2") || strings.Contains(encoding, "UTF16")
		if descendants := d.array(spec["DescendantFonts"]); len(descendants) > 0 {
			d.wideWidths(f, d.dict(descendants[0]))
		}
	} else {
		d.simpleFont(f, spec)
	}
	d.toUnicode(f, d.stream(spec["ToUnicode"]))
	cost := (len(f.text) + len(f.widths) + 1) * codeCost
	d.work -= cost / 4
	if shared {
		d.fonts[id] = f
		d.held -= cost
	}
	return f
}

func (d *document) simpleFont(f *font, spec dict) {
	encoding, base := d.dict(spec["Encoding"]), charmap.Windows1252
	if d.name(spec["Encoding"]) == "MacRomanEncoding" || d.name(encoding["BaseEncoding"]) == "MacRomanEncoding" {
		base = charmap.Macintosh
	}
	for code := ' '; code <= 0xff; code++ {
		f.text[int(code)] = string(base.DecodeByte(byte(code)))
	}
	code := 0
	for _, item := range d.array(encoding["Differences"]) {
		if glyph, ok := item.(name); !ok {
			code = clamp(d.number(item), 0xff)
		} else if code <= 0xff {
			if text := glyphText(string(glyph)); text != "" {
				f.text[code] = text
			}
			code++
			d.work -= 128
		}
	}
	unit := 1.0
	if m := d.array(spec["FontMatrix"]); len(m) > 0 {
		unit = d.number(m[0]) * 1000
	}
	first := clamp(d.number(spec["FirstChar"]), 0xff)
	for i, width := range d.array(spec["Widths"]) {
		f.widths[(first+i)&0xff] = d.number(width) * unit
	}
}

// wideWidths reads a list of "first [width ...]" and "first last width".
func (d *document) wideWidths(f *font, spec dict) {
	f.defaultWidth = d.number(spec["DW"])
	if f.defaultWidth == 0 {
		f.defaultWidth = 1000
	}
	for items := d.array(spec["W"]); len(items) >= 2 && !d.spent(); items = items[2:] {
		first := clamp(d.number(items[0]), maxCode)
		if last, isRange := d.resolve(items[1]).(float64); isRange && len(items) > 2 {
			for code := first; code <= clamp(last, maxCode); code++ {
				f.widths[code] = d.number(items[2])
				d.work -= 16
			}
			items = items[1:]
			continue
		}
		for i, width := range d.array(items[1]) {
			f.widths[(first+i)&maxCode] = d.number(width)
		}
	}
}

// toUnicode reads a character map, which overrides the font's encoding.
func (d *document) toUnicode(f *font, cmap []byte) {
	utf16 := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	set := func(code int, target any, offset int) {
		s, _ := target.(string)
		decoded, _ := utf16.String(s[:min(len(s), 32)&^1]) // whole code units; bad ones are replaced
		if text := []rune(decoded); len(text) > 0 {
			text[len(text)-1] += rune(offset)
			f.text[code&maxCode] = string(text)
		}
		d.work -= 64
	}
	var operands []any
	arity := 0
	for l := (lexer{budget: &d.budget, data: cmap}); !l.done(); {
		v := l.next()
		if word, ok := v.(keyword); ok {
			arity, operands = map[keyword]int{"beginbfchar": 2, "beginbfrange": 3}[word], nil
			continue
		}
		operands = append(operands, v)
		if len(operands) < arity {
			continue
		}
		first := codeOf(operands[0])
		switch targets, isList := v.([]any); {
		case arity == 2:
			set(first, v, 0)
		case arity == 3 && isList:
			for i, target := range targets {
				set(first+i, target, 0)
			}
		case arity == 3:
			for i := range codeOf(operands[1]) - first + 1 {
				set(first+i, v, i)
			}
		}
		operands = operands[:0]
	}
}

func codeOf(v any) (code int) {
	s, _ := v.(string)
	for _, c := range []byte(s) {
		code = (code<<8 | int(c)) & maxCode
	}
	return code
}

// glyphText knows the names of the common glyphs of Latin text. For any other it
// returns "", and the code keeps its usual meaning.
func glyphText(glyph string) string {
	if len(glyph) > 32 {
		return ""
	}
	glyph, _, _ = strings.Cut(glyph, ".")
	if digits, ok := strings.CutPrefix(glyph, "uni"); ok {
		if code, err := strconv.ParseUint(digits, 16, 16); err == nil {
			return string(rune(code))
		}
	}
	switch joined := strings.ReplaceAll(glyph, "_", ""); {
	case len(glyph) <= 1, joined != glyph, joined == "ff", joined == "fi", joined == "fl", joined == "ffi", joined == "ffl":
		return joined
	}
	const accents = " acute\u0301 grave\u0300 circumflex\u0302 tilde\u0303 dieresis\u0308 ring\u030a cedilla\u0327" +
		" caron\u030c breve\u0306 macron\u0304 ogonek\u0328 dotaccent\u0307 hungarumlaut\u030b "
	const signs = " space\u00a0 quoteleft‘ quoteright’ quotedblleft“ quotedblright” quotedblbase„ quotesingle'" +
		" endash– emdash— bullet• ellipsis… minus− hyphen- period. comma, germandblsß aeæ AEÆ oeœ OEŒ oslashø" +
		" OslashØ lslashł LslashŁ dotlessiı Euro€ zero0 one1 two2 three3 four4 five5 six6 seven7 eight8 nine9" +
		" guillemotleft« guillemotright» dagger† trademark™ "
	if accent := lookup(accents, glyph[1:]); accent != "" {
		return norm.NFC.String(glyph[:1] + accent)
	}
	return lookup(signs, glyph)
}

// lookup finds key in a list of words that are each a key and one character.
func lookup(table, key string) string {
	for entry := range strings.SplitSeq(table, " ") {
		if value, ok := strings.CutPrefix(entry, key); ok && len([]rune(value)) == 1 {
			return value
		}
	}
	return ""
}

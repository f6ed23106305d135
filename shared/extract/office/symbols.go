package office

import (
	"strconv"
	"strings"
	"sync"
)

// symbolGlyphs holds what the font Symbol shows for the codes from 0x20 to 0x7e, and then from 0xa1 to 0xe5.
var symbolGlyphs = sync.OnceValue(func() []rune {
	return []rune(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼" +
		"ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑")
})

// privateCodes is where Office puts the codes of a font of symbols, in Unicode's private use area.
const privateCodes = 0xf000

// fromSymbolFont returns the character that the font Symbol shows for r. Without it 5 μg would read as 5 mg.
func fromSymbolFont(r rune) rune {
	switch c := r &^ privateCodes; {
	case r != c && r != c|privateCodes:
	case 0x20 <= c && c <= 0x7e:
		return symbolGlyphs()[c-0x20]
	case 0xa1 <= c && c <= 0xe5:
		return symbolGlyphs()[c-0xa1+0x7f-0x20]
	}
	return r
}

// symbol returns the character that a font shows for a code in hexadecimal, or a space if that is not known.
func symbol(font, hex string) string {
	n, _ := strconv.ParseUint(hex, 16, 21)
	r := rune(n)
	switch {
	case font == "Symbol":
		return string(fromSymbolFont(r))
	case font == "Wingdings":
		if i := strings.IndexByte("\x6f\xa8\xfe\x78\xfd\xfc\xfb\xdf\xe0", byte(r)); i >= 0 {
			return string([]rune("☐☐☑☒☒✓✗←→")[i])
		}
	case r&^0xff != privateCodes && r > 0xff:
		return string(r)
	}
	return " "
}

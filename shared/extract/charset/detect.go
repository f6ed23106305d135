package charset

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gogs/chardet"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

const sampleLen = 4 << 10

// detect guesses the encoding of a text that names none.
func detect(body []byte, isHTML bool) Charset {
	label := utf8Name
	switch {
	case bytes.Contains(body, []byte("\x1b$B")):
		label = "iso-2022-jp"
	case !mostlyUTF8(body):
		label = guess(sample(body, isHTML))
	}
	c, _ := byLabel(label)
	return c
}

// mostlyUTF8 allows a stray byte, or a character cut in half. Legacy text
// forms valid sequences only by chance, and far fewer than invalid ones.
func mostlyUTF8(body []byte) bool {
	if utf8.Valid(body) {
		return true
	}
	valid, invalid := 0, 0
	for len(body) > 0 {
		r, size := utf8.DecodeRune(body)
		if size > 1 {
			valid++
		} else if r == utf8.RuneError {
			invalid++
		}
		body = body[size:]
	}
	return valid >= 4*invalid
}

// sample gathers the runs of text that are not plain ASCII, since markup and
// English distort the statistics of the rest.
func sample(body []byte, isHTML bool) []byte {
	var out []byte
	add := func(run []byte) {
		if i := slices.IndexFunc(run, func(c byte) bool { return c >= utf8.RuneSelf }); i >= 0 {
			run = run[max(0, i-80):]
			out = append(append(out, run[:min(len(run), sampleLen)]...), ' ')
		}
	}
	for at := 0; isHTML && at < len(body) && len(out) < sampleLen; {
		t, _ := dom.NextTag(body, at)
		add(body[at:t.Start])
		at = t.End
	}
	if len(out) == 0 {
		add(body)
	}
	return out
}

// guess takes the detector's most confident encoding among those that read the
// sample best. The detector alone is often wrong on a few sentences.
func guess(sample []byte) string {
	confidence := map[string]int{}
	results, _ := chardet.NewTextDetector().DetectAll(sample) // its only error is "no idea"
	for _, r := range results {
		if c, ok := byLabel(r.Charset); ok {
			confidence[c.Name] = max(confidence[c.Name], r.Confidence)
		}
	}
	confidence["windows-1250"] = confidence["ISO-8859-2"] + confidence["windows-1250"]
	best, bestScore := "", math.MinInt
	for _, name := range []string{
		"windows-1252", "windows-1251", "Shift_JIS", "EUC-KR", "EUC-JP", "gb18030", "Big5", "KOI8-R", "IBM866",
		"ISO-8859-2", "windows-1250", "windows-1254", "ISO-8859-7", "windows-1253", "ISO-8859-8-I", "windows-1255",
		"windows-1256", "ISO-8859-5",
	} {
		c, _ := byLabel(name)
		text, _ := c.Encoding.NewDecoder().Bytes(sample)
		if score := confidence[name] + plausibility(name, string(text)); score > bestScore {
			best, bestScore = name, score
		}
	}
	return best
}

// plausibility scores a decoded sample from -300 to 100 by how its non-ASCII
// characters behave: a wrong decoding gives controls, capitals inside words,
// and letters of two scripts side by side.
func plausibility(name, text string) int {
	total, score, prev := 0, 0, ' '
	for _, r := range text {
		if r >= utf8.RuneSelf {
			total++
			score += scoreRune(name, prev, r)
		}
		prev = r
	}
	return score / max(total, 1)
}

func scoreRune(name string, prev, r rune) int {
	latin := func(r rune) bool { return unicode.Is(unicode.Latin, r) }
	switch {
	case !unicode.IsGraphic(r) || r == utf8.RuneError || unicode.IsUpper(r) && unicode.IsLower(prev):
		return -300
	case 0xff61 <= r && r <= 0xff9f: // half-width katakana, which any lone byte makes
		return -50
	case strings.ContainsRune("£€©°«", r) && prev < utf8.RuneSelf && !latin(prev):
		return 50
	case !unicode.IsLetter(r):
		return 0
	case latin(r) && prev >= utf8.RuneSelf && latin(prev):
		return -30
	case !latin(r) && latin(prev):
		return -50
	case unicode.In(r, unicode.Hiragana, unicode.Katakana) && (name == "Shift_JIS" || name == "EUC-JP"):
		return 100
	case unicode.Is(unicode.Hangul, r):
		return 70
	case unicode.Is(unicode.Han, r) && name == "EUC-KR":
		return -50
	case unicode.IsUpper(r):
		return 20
	}
	return 50
}

package neardup

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

// madeUp returns n words, nearly all different.
func madeUp(r *rand.Rand, n int) []string {
	words := make([]string, n)
	for i := range words {
		words[i] = fmt.Sprintf("w%x", r.Uint32())
	}
	return words
}

func printOf(parts ...[]string) Fingerprint {
	return Of(strings.Join(slices.Concat(parts...), " "))
}

func near(a, b Fingerprint) bool {
	x := NewIndex()
	x.Add(a)
	_, found := x.Add(b)
	return found
}

func TestStoredFingerprintsKeepTheirMeaning(t *testing.T) {
	const text = "The ferry left at 6:40, an hour LATE. Паром ушёл. 渡し船は一時間遅れて出発しました。เรือข้ามฟากออกช้าไปหนึ่งชั่วโมง"
	const want = "a969e101e5ef5164"
	if got := fmt.Sprintf("%.8x", sha256.Sum256(Of(text))); got != want {
		t.Errorf("the fingerprint hashes to %s, and stored fingerprints of this text to %s", got, want)
	}
}

func TestShortTextsAreNotJudged(t *testing.T) {
	x := NewIndex()
	for _, text := range []string{"", "", "Page not found", "Page not found", strings.Repeat("la ", 5000), strings.Repeat("\xff-", 500)} {
		p := Of(text)
		if _, found := x.Add(p); found || len(p) != 0 {
			t.Errorf("%.20q: a fingerprint of %d bytes, found %v", text, len(p), found)
		}
	}
	if other := make(Fingerprint, 64); near(other, other) {
		t.Error("fingerprints of another format were judged")
	}
}

func TestCaseAndPunctuationDoNotCount(t *testing.T) {
	text := strings.Join(madeUp(seeded(1), 50), " ") + " école паром"
	if !bytes.Equal(Of(text), Of(strings.ToUpper(strings.ReplaceAll(text, " ", ",\u00a0“\n")))) {
		t.Error("the fingerprints differ")
	}
}

func TestTheShortcutAgreesWithUnicode(t *testing.T) {
	for r := range rune(unicode.MaxRune) {
		if common(r) && (!unicode.In(r, unicode.L, unicode.M) || unicode.ToLower(r) != r) {
			t.Errorf("%U is not a letter in lower case", r)
		}
	}
}

func TestAgreementEstimatesTheSharedPart(t *testing.T) {
	r := seeded(2)
	for _, n := range []int{40, 400, 4000} {
		const trials = 100
		var sum, squares float64
		for range trials {
			shared := madeUp(r, n*3/4)
			a, b := printOf(shared, madeUp(r, n/4)), printOf(shared, madeUp(r, n/4))
			miss := (float64(agreement((*[fingerprintSize]byte)(a), (*[fingerprintSize]byte)(b)))/slots*16-1)/15 - 0.6
			sum, squares = sum+miss, squares+miss*miss
		}
		if bias, spread := sum/trials, math.Sqrt(squares/trials); math.Abs(bias) > 0.015 || spread > 0.05 {
			t.Errorf("%d words: bias %.3f, spread %.3f", n, bias, spread)
		}
	}
}

func TestScriptsWithoutSpaces(t *testing.T) {
	for name, script := range map[string]struct{ first, size int }{"Han": {0x4e00, 2000}, "Thai": {0x0e01, 20}, "Hiragana": {0x3041, 20}} {
		r := seeded(3)
		text := func(n int) string {
			letters := make([]rune, n)
			for i := range letters {
				letters[i] = rune(script.first + r.IntN(script.size))
			}
			return string(letters)
		}
		head, tail := text(300), text(300)
		if !near(Of(head+tail), Of(text(1)+head+text(7)+tail)) {
			t.Errorf("%s: two insertions hide a copy", name)
		}
		if near(Of(text(50_000)), Of(text(50_000))) {
			t.Errorf("%s: two different long texts are near-duplicates", name)
		}
	}
}

func TestTextsOfOnePatternAndFewWordsStayApart(t *testing.T) {
	r := seeded(4)
	goods, acts := madeUp(r, 40), madeUp(r, 12)
	for _, lines := range []int{9, 60} {
		x := NewIndex()
		for page := range 300 {
			var text []string
			for range lines {
				good, act := func() string { return goods[r.IntN(40)] }, func() string { return acts[r.IntN(12)] }
				text = append(text, fmt.Sprintf("Our %s %s our %s beside our %s, so one %s %s them with our %s.", good(), act(), good(), good(), good(), act(), good()))
			}
			if of, found := x.Add(printOf(text, []string{"Read 12 times."})); found {
				t.Fatalf("%d lines: page %d is taken for a copy of %d", lines, page, of/2)
			}
			if of, found := x.Add(printOf(text, []string{"Updated last Friday."})); !found || of != 2*page {
				t.Fatalf("%d lines: the copy of page %d gives %d, %v", lines, page, of/2, found)
			}
		}
	}
}

func TestAnOriginalIsNotACopy(t *testing.T) {
	r := seeded(5)
	text, x, copies := madeUp(r, 400), NewIndex(), map[int]bool{}
	x.Add(nil)
	for page := 1; page <= 200; page++ {
		text = append(text[10:], madeUp(r, 10)...)
		of, found := x.Add(printOf(text))
		if copies[page] = found; found && (copies[of] || of < 1 || of >= page || page-of > 14) {
			t.Fatalf("page %d is a copy of %d", page, of)
		}
	}
	if len(x.originals) < 15 || len(x.originals) > 45 {
		t.Errorf("a text that drifts by a fortieth on each of 200 pages has %d originals", len(x.originals))
	}
}

func TestASharedTemplateHidesNoCopyAndBoundsTheWork(t *testing.T) {
	r := seeded(6)
	template, x := madeUp(r, 120), NewIndex()
	var own [][]string
	for page := range 5000 {
		own = append(own, madeUp(r, 80))
		if of, found := x.Add(printOf(template, own[page])); found {
			t.Fatalf("page %d is taken for a copy of %d", page, of)
		}
	}
	for page := 0; page < len(own); page += 7 {
		p := printOf(template, own[page], madeUp(r, 5))
		if of, found := x.Add(p); !found || of != page {
			t.Fatalf("the copy of page %d gives %d, %v", page, of, found)
		}
		for band := range p.Bands() {
			if listed := slices.Collect(x.listed(band)); len(listed) > Crowd {
				t.Fatalf("band %d of page %d leads to %d comparisons", band>>32, page, len(listed))
			}
		}
	}
}

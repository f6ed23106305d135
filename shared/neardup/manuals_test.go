package neardup

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/zeebo/xxh3"

	"github.com/weftcrawl/weft/shared/extract"
)

type manualPage struct{ path, text string }

// manuals returns the main texts of the manuals that Debian's documentation packages install.
// It leaves out exact copies, which a crawl finds by digest, and texts too short to judge.
func manuals(b *testing.B) (pages []manualPage) {
	seen, short := map[string]bool{}, 0
	for _, dir := range []string{"python3.11/html", "postgresql-doc-15/html", "apache2-doc/manual", "sqlite3"} {
		err := filepath.WalkDir(filepath.Join("/usr/share/doc", dir), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".html" || !entry.Type().IsRegular() {
				return err
			}
			body, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			doc, err := extract.Parse(extract.Input{URL: "https://manual.example/", ContentType: "text/html", Body: body}, extract.Options{})
			if err != nil || seen[doc.Text] {
				return err
			}
			if seen[doc.Text] = true; len(Of(doc.Text)) == 0 {
				short++
			} else {
				pages = append(pages, manualPage{strings.TrimPrefix(path, "/usr/share/doc/"), doc.Text})
			}
			return nil
		})
		if os.IsNotExist(err) {
			b.Skipf("needs python3.11-doc, postgresql-doc-15, apache2-doc and sqlite3-doc: %v", err)
		} else if err != nil {
			b.Fatal(err)
		}
	}
	b.Logf("%d pages, and %d too short to judge", len(pages), short)
	return pages
}

// edit makes a copy of a text. The donor is another page's text.
type edit struct {
	name  string
	apply func(r *rand.Rand, text, donor string) string
}

func edits() []edit {
	number := regexp.MustCompile(`\d+`)
	list := []edit{{"counters", func(r *rand.Rand, text, _ string) string {
		changed := 0
		return fmt.Sprintf("Viewed %d times. Updated 2026-%02d-%02d.\n", r.IntN(9999), 1+r.IntN(12), 1+r.IntN(28)) +
			number.ReplaceAllStringFunc(text, func(old string) string {
				if changed++; changed > 3 {
					return old
				}
				return fmt.Sprint(r.IntN(9999))
			})
	}}}
	for _, unit := range []struct {
		name string
		end  *regexp.Regexp
	}{{"sentence", regexp.MustCompile(`[.!?]\s+|。|\n+`)}, {"paragraph", regexp.MustCompile(`\n+`)}} {
		// Headings and table cells are too short to count, unless a text has nothing longer.
		pick := func(r *rand.Rand, text string) string {
			parts := unit.end.Split(text, -1)
			r.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
			return slices.MaxFunc(parts, func(a, b string) int { return min(len(a), 60) - min(len(b), 60) })
		}
		list = append(list, edit{unit.name + "-added", func(r *rand.Rand, text, donor string) string {
			at := strings.Index(text, pick(r, text))
			return text[:at] + pick(r, donor) + "\n" + text[at:]
		}}, edit{unit.name + "-removed", func(r *rand.Rand, text, _ string) string {
			return strings.Replace(text, pick(r, text), "", 1)
		}})
	}
	for _, percent := range []int{1, 2, 3, 5} {
		list = append(list, edit{fmt.Sprint(percent, "%-of-words"), func(r *rand.Rand, text, _ string) string {
			words := strings.Fields(text)
			for _, i := range r.Perm(len(words))[:(len(words)*percent+99)/100] {
				words[i] = madeUp(r, 1)[0]
			}
			return strings.Join(words, " ")
		}})
	}
	return list
}

// BenchmarkManuals measures precision and recall. An index takes every page, and then an edited
// copy of each page that it kept as an original.
func BenchmarkManuals(b *testing.B) {
	pages := manuals(b)
	var fingerprints []Fingerprint
	for _, page := range pages {
		fingerprints = append(fingerprints, Of(page.text))
	}
	b.Run("unedited", func(b *testing.B) {
		for b.Loop() {
			x, marked, least := NewIndex(), 0.0, 1.0
			for i, p := range fingerprints {
				if of, found := x.Add(p); found {
					shared := sharedShingles(pages[i].text, pages[of].text)
					marked, least = marked+1, min(least, shared)
					if testing.Verbose() {
						b.Logf("%.2f %s %s", shared, pages[i].path, pages[of].path)
					}
				}
			}
			b.ReportMetric(marked, "marked")
			b.ReportMetric(least, "least-shared")
		}
	})
	for _, e := range edits() {
		b.Run(e.name, func(b *testing.B) {
			for b.Loop() {
				r, x := seeded(7), NewIndex()
				var originals []int
				for i, p := range fingerprints {
					if _, found := x.Add(p); !found {
						originals = append(originals, i)
					}
				}
				var marked, right, long, longRight float64
				for _, i := range originals {
					of, found := x.Add(Of(e.apply(r, pages[i].text, pages[r.IntN(len(pages))].text)))
					isLong := len(pages[i].text) >= 2000
					marked, right = marked+one(found), right+one(found && of == i)
					long, longRight = long+one(isLong), longRight+one(isLong && found && of == i)
				}
				b.ReportMetric(right/marked, "precision")
				b.ReportMetric(right/float64(len(originals)), "recall")
				b.ReportMetric(longRight/long, "recall-from-2KB")
			}
		})
	}
}

func one(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

// sharedShingles is the exact Jaccard similarity that fingerprints estimate, for scripts with spaces.
func sharedShingles(a, b string) float64 {
	in, both := map[uint64]int{}, 0.0
	for side, text := range []string{a, b} {
		words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
		for i := 3; i <= len(words); i++ {
			in[xxh3.HashString(strings.Join(words[i-3:i], " "))] |= 1 << side
		}
	}
	for _, sides := range in {
		both += one(sides == 3)
	}
	return both / float64(len(in))
}

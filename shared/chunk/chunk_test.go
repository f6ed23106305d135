package chunk

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// show writes each chunk after its path.
func show(chunks []Chunk) (list []string) {
	for _, c := range chunks {
		list = append(list, strings.Join(c.Headings, "/")+": "+c.Markdown)
	}
	return list
}

// fences lets a raw string hold backticks, as apostrophes.
var fences = strings.NewReplacer("'", "`")

func TestSplit(t *testing.T) {
	const a, b = "Boats leave the north pier hourly.", "Dogs and bicycles travel for free."
	for name, c := range map[string]struct {
		page string
		want []string
	}{
		"nothing": {"", nil},
		"sections": {"Hello.\n\n# A\n\n## B\n\nOne.\n\n#### C\n\nTwo.\n\n* * *\n\n## D\n\nThree.",
			[]string{": Hello.", "A/B: # A\n\n## B\n\nOne.", "A/B/C: #### C\n\nTwo.", "A/D: ## D\n\nThree."}},
		"empty sections": {"## A\n\n## B\n\nOne.\n\n## C", []string{"B: ## A\n\n## B\n\nOne.\n\n## C"}},
		"a plain path": {"# *A* ['b*'](http://c/) \\<d\\_\n\nOne.",
			[]string{"A b* <d_: # *A* ['b*'](http://c/) \\<d\\_\n\nOne."}},
		"no heading in code or a list": {"'''sh\n# a\n'''\n\n- # b\n\nc", []string{": '''sh\n# a\n'''\n\n- # b\n\nc"}},
		"paragraphs":                   {a + "\n\n" + b, []string{": " + a, ": " + b}},
		"a list that fits":             {a + "\n\n- Monday\n- Tuesday", []string{": " + a, ": - Monday\n- Tuesday"}},
		"a lead-in":                    {a + "\n\nNote:\n\n" + b, []string{": " + a, ": Note:\n\n" + b}},
		"a rule":                       {"One.\n\n* * *\n\nThe second.\n\n" + a, []string{": One.", ": The second.\n\n" + a}},
		"an item's later blocks": {"- Term\n\n  - Inner\n\n    " + a[:26] + "\n\n    '''\n    go()\n    '''",
			[]string{": - Term\n\n  - Inner\n\n    " + a[:26], ": '''\ngo()\n'''"}},
		"a quotation": {"> " + a + " " + b, []string{": > " + a, ": > " + b}},
		"a heading takes a sentence": {"# Timetable\n\nBoats leave hourly. Dogs travel for free here.",
			[]string{"Timetable: # Timetable\n\nBoats leave hourly.", "Timetable: Dogs travel for free here."}},
		"code that fits only without its heading": {"# Timetable\n\n'''\n" + a + "\n'''",
			[]string{"Timetable: '''\n" + a + "\n'''"}},
		"long code": {"'''go\n" + a + "\n\n  " + b + "\n'''", []string{": '''go\n" + a + "\n'''", ": '''go\n  " + b + "\n'''"}},
		"a long table": {"| A | B |\n| --- | --- |\n| Monday | closed |\n| Tuesday | open |", []string{
			": | A | B |\n| --- | --- |\n| Monday | closed |", ": | A | B |\n| --- | --- |\n| Tuesday | open |"}},
		"a row that fits only without its header": {"| A | B |\n| --- | --- |\n| 1 | 2 |\n| 3 | " + a + " |\n| 4 | 5 |", []string{
			": | A | B |\n| --- | --- |\n| 1 | 2 |", ": | 3 | " + a + " |", ": | A | B |\n| --- | --- |\n| 4 | 5 |"}},
		"a link stays whole": {"Boats leave from the [north pier. Or not](http://a/) daily",
			[]string{": Boats leave from the", ": [north pier. Or not](http://a/) daily"}},
		"text stays text": {a + " # " + b, []string{": " + a, ": \\# " + b}},
		"sentences without spaces": {strings.Repeat("船", 30) + "。」" + strings.Repeat("犬", 30) + "。",
			[]string{": " + strings.Repeat("船", 30) + "。」", ": " + strings.Repeat("犬", 30) + "。"}},
		"marks stay with their letters": {strings.Repeat("กี", 30),
			[]string{": " + strings.Repeat("กี", 24), ": " + strings.Repeat("กี", 6)}},
	} {
		got := show(Split("u", fences.Replace(c.page), MinSize))
		for i := range c.want {
			c.want[i] = fences.Replace(c.want[i])
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestEqualChunksHaveDistinctIDs(t *testing.T) {
	ids := map[string]bool{}
	for _, url := range []string{"a", "b"} {
		for _, c := range Split(url, strings.Repeat("# Same\n\nThe same.\n\n", 3), DefaultSize) {
			ids[c.ID] = true
		}
	}
	if len(ids) != 6 {
		t.Errorf("the IDs are %v", ids)
	}
}

// A step that took quadratic time would not end on these.
func TestHostilePages(t *testing.T) {
	const size = 1 << 16
	for _, unit := range []string{
		"a", " ", "a ", "A. ", "。", ")", "\n", "`", "` ", "\\", "[", "\u0301", "> ", "- ", "1", "# a\n", "# [a\n\nb\n\n",
		"a:\n\n", "```\n", "| a |\n| --- |\n", "\xff",
	} {
		text := strings.Repeat(unit, size/len(unit)/(1+7*strings.Count(unit, "[a")))
		pages := []string{text + "z", "# " + text + "\n\n" + text, "````\n" + text + "z\n````", "`" + text + "`"}
		for _, page := range pages {
			written := 0
			for _, c := range Split("u", page, 200) {
				if length(c.Markdown) > 200 || length(strings.Join(c.Headings, "")) > 6*maxHeading {
					t.Fatalf("%q gives %.300q", unit, c)
				}
				written += len(c.Markdown)
			}
			if written > 3*len(page) {
				t.Errorf("%q: %d bytes became %d", unit, len(page), written)
			}
		}
	}
}

package office

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// odtStyles holds the styles of an ODT file's two parts.
type odtStyles struct {
	paragraphs, spans styleSheet
	lists             map[string]*listLevels
	// outline numbers the headings.
	outline *listLevels
}

func readODTStyles(b *budget, parts ...*element) odtStyles {
	styles := odtStyles{styleSheet{}, styleSheet{}, map[string]*listLevels{}, &listLevels{}}
	for _, part := range parts {
		for _, e := range part.nodes() {
			switch name := e.attr("name"); {
			case e.tag == "style" && e.attr("family") == "paragraph":
				styles.paragraphs[name] = odtStyle(e)
			case e.tag == "style" && e.attr("family") == "text":
				styles.spans[name] = odtStyle(e)
			case e.tag == "list-style" && b.spend(listCost):
				styles.lists[name] = odtLevels(e)
			case e.tag == "outline-style":
				styles.outline = odtLevels(e)
			}
		}
	}
	return styles
}

// noList is the list of a style that takes the number from a heading.
const noList = "none"

func odtStyle(e *element) style {
	s := style{parent: e.attr("parent-style-name")}
	if slices.Contains(e.attrs, attribute{"style:list-style-name", ""}) {
		s.list = noList
	}
	s.block, s.text.set = namedStyle(e.attr("name"))
	properties := e.child("text-properties")
	turn := func(name string, f format, on func(value string) bool) {
		if value := properties.attr(name); value != "" {
			s.text.turn(f, on(value))
		}
	}
	turn("font-weight", bold, func(v string) bool { return v == "bold" || len(v) == 3 && v >= "600" })
	turn("font-style", italic, func(v string) bool { return v != "normal" })
	turn("text-line-through-style", struck, func(v string) bool { return v != "none" })
	turn("display", hidden, func(v string) bool { return v == "none" })
	turn("font-name", symbolFont, func(v string) bool { return v == "Symbol" })
	turn("text-position", superscript, func(v string) bool { return strings.HasPrefix(v, "super") || rise(v) > 0 })
	turn("text-position", subscript, func(v string) bool { return strings.HasPrefix(v, "sub") || rise(v) < 0 })
	return s
}

// rise returns how far a position such as "33% 58%" raises text. Text that keeps its size is only nudged,
// unless it moves far.
func rise(position string) float64 {
	height, size, _ := strings.Cut(position, "%")
	percent, _ := strconv.ParseFloat(height, 64)
	if strings.TrimSpace(size) == "100%" && -20 < percent && percent < 20 {
		return 0
	}
	return percent
}

func odtLevels(style *element) *listLevels {
	levels := &listLevels{}
	for _, e := range style.children {
		level := e.number("level", 0)
		if level < 1 || level > maxLevels {
			continue
		}
		if e.attr("bullet-char") == blankBullet {
			levels[level-1].pattern = blankBullet
		}
		if e.attr("num-format") == "" {
			continue
		}
		var numbers []string
		for i := max(level-max(e.number("display-levels", 1), 1), 0); i < level; i++ {
			if i == level-1 || levels[i].numerals != "" {
				numbers = append(numbers, "%"+strconv.Itoa(i+1))
			}
		}
		// Numerals outside ASCII are named by their first few, as in "一, 二, 三, ...".
		numerals, _, _ := strings.Cut(e.attr("num-format"), ",")
		levels[level-1] = listLevel{
			numerals: numerals, start: e.number("start-value", 1),
			pattern: e.attr("num-prefix") + strings.Join(numbers, ".") + e.attr("num-suffix"),
		}
	}
	return levels
}

// levelsOf returns the levels of the named list style, or else those of the list around it, which may be nil.
func (s odtStyles) levelsOf(name string, outer *listLevels) *listLevels {
	return cmp.Or(s.lists[name], outer, &listLevels{})
}

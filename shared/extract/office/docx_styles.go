package office

import (
	"cmp"

	"golang.org/x/net/html/atom"
)

// A style is what a named style, or an element's own properties, say of a paragraph and its text.
type style struct {
	parent string
	text   restyle
	// block is atom.P if the style undoes an inherited heading.
	block atom.Atom
	// list names a numbering. level counts from 1, so that 0 is inherited.
	list  string
	level int
}

// over returns s with what it inherits from its parent.
func (s style) over(parent style) style {
	return style{
		parent: parent.parent,
		text:   restyle{set: s.text.apply(parent.text.set), clear: parent.text.clear | s.text.clear},
		block:  cmp.Or(s.block, parent.block), list: cmp.Or(s.list, parent.list), level: cmp.Or(s.level, parent.level),
	}
}

type styleSheet map[string]style

// get returns a style with all that it inherits, and keeps it so. The bound ends a cycle.
func (sheet styleSheet) get(name string) style {
	s, defined := sheet[name]
	if !defined {
		s.block, s.text.set = namedStyle(name)
		return s
	}
	for depth := 0; s.parent != "" && depth < 16; depth++ {
		s = s.over(sheet[s.parent])
	}
	s.parent = ""
	sheet[name] = s
	return s
}

func wordStyles(part *element) styleSheet {
	sheet := styleSheet{}
	for e := range part.all("style") {
		s := paragraphStyle(e.child("pPr"))
		s.parent, s.text = e.val("basedOn"), runStyle(e.child("rPr"))
		block, f := namedStyle(e.val("name"))
		s.block, s.text.set = cmp.Or(block, s.block), s.text.set|f
		sheet[e.attr("styleId")] = s
	}
	delete(sheet, "")
	return sheet
}

func paragraphStyle(properties *element) style {
	const bodyText = 9
	numbering := properties.child("numPr")
	s := style{list: numbering.val("numId"), level: min(numbering.child("ilvl").number("val", -1)+1, maxLevels)}
	switch outline := properties.child("outlineLvl").number("val", -1); {
	case outline >= bodyText:
		s.block = atom.P
	case outline >= 0:
		s.block = heading(outline + 1)
	}
	return s
}

// runStyle reads the properties of a run in a document or a workbook.
func runStyle(properties *element) (r restyle) {
	for _, e := range properties.nodes() {
		switch e.tag {
		case "b":
			r.turn(bold, isOn(e))
		case "i":
			r.turn(italic, isOn(e))
		case "strike", "dstrike":
			r.turn(struck, isOn(e))
		case "vanish":
			r.turn(hidden, isOn(e))
		case "vertAlign":
			r.turn(superscript, e.attr("val") == "superscript")
			r.turn(subscript, e.attr("val") == "subscript")
		case "rFonts", "rFont":
			if font := cmp.Or(e.attr("ascii"), e.attr("val")); font != "" {
				r.turn(symbolFont, font == "Symbol")
			}
		}
	}
	return r
}

// isOn reads a switch, which is on if it is there and has no value.
func isOn(e *element) bool {
	return e != nil && (e.attr("val") == "" || e.attr("val") == "on" || e.is("val"))
}

// A wordList is one numbering. Those that share a definition share its counter.
type wordList struct {
	levels  listLevels
	counter *counter
	// restarts marks the levels that start again when this numbering first uses them.
	restarts [maxLevels]bool
}

func wordLists(b *budget, part *element) map[string]*wordList {
	definitions, byStyle, lists := map[string]*wordList{}, map[string]*wordList{}, map[string]*wordList{}
	for e := range part.all("abstractNum") {
		if b.spend(listCost) {
			list := &wordList{counter: &counter{}}
			list.setLevels(e)
			definitions[e.attr("abstractNumId")], byStyle[e.val("styleLink")] = list, list
		}
	}
	for e := range part.all("abstractNum") {
		if name := e.val("numStyleLink"); name != "" {
			definitions[e.attr("abstractNumId")] = byStyle[name]
		}
	}
	for e := range part.all("num") {
		definition := definitions[e.val("abstractNumId")]
		if definition == nil || !b.spend(listCost) {
			continue
		}
		list := *definition
		list.setLevels(e)
		for override := range e.all("lvlOverride") {
			level, start := override.number("ilvl", 0), override.child("startOverride")
			if start != nil && level < maxLevels {
				list.levels[level].start, list.restarts[level] = start.number("val", 1), true
			}
		}
		lists[e.attr("numId")] = &list
	}
	return lists
}

func (l *wordList) setLevels(definition *element) {
	for e := range definition.all("lvl") {
		level := listLevel{
			numerals: wordNumerals(e.val("numFmt")), pattern: e.val("lvlText"),
			start: e.child("start").number("val", 0), legal: isOn(e.child("isLgl")),
		}
		if e.val("numFmt") == "bullet" && level.pattern != blankBullet {
			level.pattern = ""
		}
		l.levels[min(e.number("ilvl", 0), maxLevels-1)] = level
	}
}

// role counts a paragraph at a level of the list.
func (l *wordList) role(level int) role {
	if l.levels[level].pattern == blankBullet {
		return role{level: level, continues: true}
	}
	if l.restarts[level] {
		l.restarts[level] = false
		l.counter.restart(level, l.levels[level].start)
	}
	r := role{level: level, label: l.counter.next(&l.levels, level)}
	r.item = r.label != "" || l.levels[level].numerals != ""
	return r
}

func wordNumerals(name string) string {
	switch name {
	case "none":
		return ""
	case "decimalZero":
		return "01"
	case "lowerLetter":
		return "a"
	case "upperLetter":
		return "A"
	case "lowerRoman":
		return "i"
	case "upperRoman":
		return "I"
	case "decimalEnclosedCircle", "decimalEnclosedCircleChinese":
		return "①"
	case "chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCountingThousand":
		return "一"
	}
	return "1"
}

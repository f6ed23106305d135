package urls

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// action is a form that a URL has, with the part of the URL that shows it.
type action struct {
	*form
	mark string
}

// formIndex finds forms by their marks, so that an ordinary URL costs one look-up for each segment and parameter.
type formIndex struct{ bySegment, byParam map[string][]*form }

var actionForms = sync.OnceValue(func() formIndex {
	index, rank := formIndex{map[string][]*form{}, map[string][]*form{}}, 0
	for _, kind := range actionTable {
		for line := range strings.Lines(kind.forms) {
			line, _ = splitAt(line, '#')
			if line = strings.TrimSpace(line); line == "" {
				continue
			}
			rank++
			f := parseForm(line)
			f.rule, f.what, f.rank = kind.rule, kind.what, rank
			byWord := index.bySegment
			if f.markParam >= 0 {
				byWord = index.byParam
			}
			for _, word := range f.markWords {
				byWord[word] = append(byWord[word], f)
			}
		}
	}
	return index
})

// Action refuses a link that acts on a page or shows it in another way, such as its edit form or its history, unless
// an include pattern matches some of the part that names the action. A pattern that only chooses a folder does not
// ask for that folder's edit forms.
func (p *Patterns) Action(u string) Refusal {
	found := actionsOf(u)
	if len(found) == 0 || slices.ContainsFunc(found, func(a action) bool { return p.includesPart(u, a.mark) }) {
		return Refusal{}
	}
	a := slices.MinFunc(found, func(a, b action) int { return cmp.Compare(a.rank, b.rank) })
	return Refusal{a.rule, a.what + "; an include pattern that matches " + readable(a.mark) + " takes it in"}
}

func actionsOf(u string) (found []action) {
	path, query, _ := strings.Cut(PathQuery(u), "?")
	path = strings.Trim(path, "/")
	if len(u) > MaxLength || strings.Count(path, "/") > maxSegments {
		return nil // These limits bound the work of matching, and Builtin refuses what is past them.
	}
	var segments, params []string
	try := func(forms []*form, mark string) {
		for _, f := range forms {
			if f.markParam >= 0 && !f.params[f.markParam].matches(mark) {
				continue
			}
			if segments == nil {
				segments, params = strings.Split(path, "/"), strings.FieldsFunc(query, isParamSeparator)
			}
			if f.matches(withoutWWW(Host(u)), segments, params) {
				found = append(found, action{f, mark})
			}
		}
	}
	index, previous := actionForms(), ""
	for segment := range strings.SplitSeq(path, "/") {
		try(index.bySegment[segment], segment)
		if isSpecialPage(segment, previous == "wiki" || previous == "index.php") {
			found = append(found, action{specialPage, segment})
		}
		previous = segment
	}
	for param := range strings.FieldsFuncSeq(query, isParamSeparator) {
		name, value, _ := strings.Cut(param, "=")
		try(index.byParam[name], param)
		if name == "title" && isSpecialPage(value, true) {
			found = append(found, action{specialPage, value})
		}
	}
	return found
}

package rules

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/extract/markdown"
)

// Decoded, a value takes up to a few hundred bytes however short its text is.
const (
	maxJSONValues = 1_000_000
	maxJSONDepth  = 512
)

// JSON applies the rules to one JSON text.
func (s *Set) JSON(url, text string) (Result, error) {
	return s.apply(url, maxTime, func(r *run) {
		for _, root := range r.decode(slices.Values([]string{text})) {
			r.readJSON(root, false)
		}
	})
}

// JSONLines applies the rules to a text that has a JSON value on each line.
func (s *Set) JSONLines(url, text string) (Result, error) {
	return s.apply(url, maxTime, func(r *run) {
		r.readJSON(r.decode(strings.Lines(text)), true)
	})
}

// decode returns the values of the texts that are valid, if any rule reads them.
func (r *run) decode(texts iter.Seq[string]) (values []any) {
	if !r.ReadsJSON() {
		return nil
	}
	total := 0
	for text := range texts {
		if strings.TrimSpace(text) == "" {
			continue
		}
		count, depth := measure(text)
		total += count
		if total > maxJSONValues {
			r.refuse("json_size", "more than %d JSON values", maxJSONValues)
		} else if depth > maxJSONDepth {
			r.refuse("nesting", "more than %d JSON values inside each other", maxJSONDepth)
		}
		if r.stopped() {
			return nil
		}
		var value any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if decoder.Decode(&value) == nil && strings.Trim(text[decoder.InputOffset():], ",;"+space) == "" {
			values = append(values, value)
		} else if r.eachPath != nil {
			r.warn(BadRecord)
		}
	}
	return values
}

// measure bounds from above the number of values in a text, and their depth.
func measure(text string) (count, deepest int) {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			count, depth = count+1, depth+1
			deepest = max(deepest, depth)
		case c == ']' || c == '}':
			depth--
		case c == ',':
			count++
		}
	}
	return count + 1, deepest
}

// readJSON takes the records or the fields of a value. With several, the value
// is a list of texts that stand side by side in the page.
func (r *run) readJSON(root any, several bool) {
	if r.eachPath == nil {
		r.pageFields(func(f field) iter.Seq[any] { return r.query(f.path, root, several) })
		return
	}
	for item := range r.query(r.eachPath, root, several) {
		if len(r.fields) == 0 {
			r.wholeRecord(item)
			continue
		}
		r.record(r.fields, func(f field) iter.Seq[any] {
			if f.path == nil {
				return slices.Values([]any{item})
			}
			return r.query(f.path, item, false)
		})
	}
}

// wholeRecord makes the members of an item its fields.
func (r *run) wholeRecord(item any) {
	object, ok := item.(map[string]any)
	if !ok {
		object = map[string]any{"value": item}
	}
	fields := make([]field, 0, len(object))
	for _, name := range slices.Sorted(maps.Keys(object)) {
		fields = append(fields, field{Field: config.Field{Name: markdown.Clean(name), Selector: name}})
	}
	r.record(fields, func(f field) iter.Seq[any] { return slices.Values([]any{object[f.Selector]}) })
}

// query yields what a path selects. The library's own walk cannot be stopped, and
// takes the members of an object in a random order.
func (r *run) query(path *jsonpath.Path, root any, several bool) iter.Seq[any] {
	return func(yield func(any) bool) {
		if path == nil {
			return
		}
		segments := path.Query().Segments()
		if several && (len(segments) == 0 || isName(segments[0].Selectors()[0])) {
			segments = append([]*spec.Segment{spec.Child(spec.Wildcard())}, segments...)
		}
		r.walk(segments, root, root, yield)
	}
}

func isName(s spec.Selector) bool {
	_, ok := s.(spec.Name)
	return ok
}

func (r *run) walk(segments []*spec.Segment, value, root any, yield func(any) bool) bool {
	if r.stopped() {
		return false
	}
	if len(segments) == 0 {
		return yield(value)
	}
	for _, s := range segments[0].Selectors() {
		var selected []any
		switch s := s.(type) {
		case spec.WildcardSelector:
			selected = children(value)
		case *spec.FilterSelector:
			for _, child := range children(value) {
				if !r.stopped() && s.Eval(child, root) {
					selected = append(selected, child)
				}
			}
		default:
			selected = s.Select(value, root)
		}
		for _, v := range selected {
			if !r.walk(segments[1:], v, root, yield) {
				return false
			}
		}
	}
	if segments[0].IsDescendant() {
		for _, child := range children(value) {
			if !r.walk(segments, child, root, yield) {
				return false
			}
		}
	}
	return true
}

// children returns the items of a list, or the members of an object by name.
func children(value any) []any {
	list, _ := value.([]any)
	if object, ok := value.(map[string]any); ok {
		for _, name := range slices.Sorted(maps.Keys(object)) {
			list = append(list, object[name])
		}
	}
	return list
}

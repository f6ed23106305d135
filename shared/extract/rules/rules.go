// Package rules applies a source's content rules to a page: CSS selectors to HTML,
// and JSONPath to JSON. Of the project it may import only config, dom, markdown and normalize.
package rules

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/theory/jsonpath"
	"golang.org/x/net/html"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/extract/dom"
)

// The names of the warnings that rules give.
const (
	SelectMatchedNothing = "select_matched_nothing"
	EachMatchedNothing   = "each_matched_nothing"
	BadRecord            = "bad_record"
	FieldTooLarge        = "field_too_large"
)

const (
	maxTime    = 5 * time.Second
	maxRecords = 100_000
	// maxValue bounds a record or a page's field, and maxOutput all of a page's.
	// Matches may lie inside each other, so their sum can be far larger than the page.
	maxValue  = 1 << 20
	maxOutput = 32 << 20
)

// A Set is a source's compiled rules. It is safe for concurrent use.
type Set struct {
	selects, remove, stopAt, next, each selector
	eachPath                            *jsonpath.Path
	fields                              []field
	key                                 string
}

// A field with no css, path or ownURL is the item itself.
type field struct {
	config.Field
	css  selector
	path *jsonpath.Path
	// ownURL marks the page's own address.
	ownURL bool
}

// Compile checks a source's rules. It returns nil if there are none.
func Compile(c config.Content) (*Set, error) {
	if c.Select+c.NextPage+c.Each+c.Key == "" && len(c.Remove)+len(c.StopAt)+len(c.Fields) == 0 {
		return nil, nil
	}
	var errs []error
	note := func(key, text string, err error) {
		if err != nil {
			errs = append(errs, fmt.Errorf("content.%s: %q: %w", key, text, err))
		}
	}
	css := func(key string, texts ...string) (all selector) {
		for _, text := range texts {
			one, err := parseSelector(text)
			note(key, text, err)
			all = append(all, one...)
		}
		return all
	}
	either := func(key, text string) (selector, *jsonpath.Path) {
		if !strings.HasPrefix(text, "$") {
			return css(key, text), nil
		}
		path, err := jsonpath.Parse(text)
		note(key, text, err)
		return nil, path
	}
	s := &Set{
		selects: css("select", c.Select), remove: css("remove", c.Remove...), stopAt: css("stop_at", c.StopAt...),
		next: css("next_page", c.NextPage), key: c.Key,
	}
	s.each, s.eachPath = either("each", c.Each)
	for _, given := range c.Fields {
		f := field{Field: given, ownURL: given.Selector == config.OwnURL}
		f.Attribute = strings.ToLower(f.Attribute)
		if f.Selector != "." && !f.ownURL {
			f.css, f.path = either("fields."+f.Name, f.Selector)
		}
		note("fields."+f.Name, f.Selector, s.fits(f))
		s.fields = append(s.fields, f)
	}
	note("key", c.Key, checkKey(c))
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return s, nil
}

func (s *Set) fits(f field) error {
	switch {
	case f.Attribute != "" && (f.path != nil || s.eachPath != nil):
		return errors.New("JSON has no attributes")
	case f.path != nil && s.each != nil:
		return errors.New("each is CSS, so its fields must be CSS too")
	case f.css != nil && s.eachPath != nil:
		return errors.New("each is JSONPath, so its fields must start with $ too")
	}
	return nil
}

func checkKey(c config.Content) error {
	switch {
	case c.Key == "":
	case c.Each == "":
		return errors.New("a key needs content.each")
	case len(c.Fields) == 0 && strings.HasPrefix(c.Each, "$"): // the items' own members are the fields
	case !slices.ContainsFunc(c.Fields, func(f config.Field) bool { return f.Name == c.Key && !f.All }):
		return errors.New("not the name of a field with one value")
	}
	return nil
}

// ReadsJSON reports whether any rule is JSONPath. s may be nil.
func (s *Set) ReadsJSON() bool {
	return s != nil && (s.eachPath != nil || slices.ContainsFunc(s.fields, func(f field) bool { return f.path != nil }))
}

// Result is what the rules took from a page.
type Result struct {
	// Fields is nil if the rules have each, since the fields are then the records'.
	Fields   map[string]any
	Records  []Record
	Warnings map[string]int
	Next     string
	// Content holds what select picked. If it is nil, the main content is to be found in what is left of the page.
	Content *html.Node
}

// A run applies a Set to one page. Once ctx ends, nothing more matches.
type run struct {
	*Set
	Result
	url    string
	ctx    context.Context
	stop   context.CancelCauseFunc
	output int
}

// apply runs the rules within the limits. Every error is a *dom.LimitError.
func (s *Set) apply(url string, limit time.Duration, do func(*run)) (Result, error) {
	r := &run{Set: s, url: url}
	r.ctx, r.stop = context.WithCancelCause(context.Background())
	defer r.stop(nil)
	timer := time.AfterFunc(limit, func() { r.refuse("rule_time", "the content rules take more than %s", limit) })
	defer timer.Stop()
	do(r)
	if err := context.Cause(r.ctx); err != nil {
		return Result{}, err
	}
	if (s.each != nil || s.eachPath != nil) && len(r.Records) == 0 && r.Warnings[BadRecord] == 0 {
		r.warn(EachMatchedNothing)
	}
	return r.Result, nil
}

func (r *run) stopped() bool { return r.ctx.Err() != nil }

func (r *run) refuse(rule, format string, limit any) {
	r.stop(&dom.LimitError{Rule: rule, Detail: fmt.Sprintf(format, limit)})
}

func (r *run) warn(name string) {
	if r.Warnings == nil {
		r.Warnings = map[string]int{}
	}
	r.Warnings[name]++
}

package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// assignment is what one level (defaults, a source or the flags) says about one key.
type assignment struct {
	key   *key
	at    string
	items []item
}

// apply sets the key in s, filling ${env:} from the environment.
func (a assignment) apply(s *Settings) error {
	if a.key.reset != nil {
		a.key.reset(s)
	}
	for _, v := range a.items {
		if a.key.shape == ruleList {
			if err := s.addPageRule(v.rule); err != nil {
				return err
			}
		} else if err := a.key.setItem(s, v); err != nil {
			return a.key.invalid(v, err)
		}
	}
	return nil
}

func (k *key) setItem(s *Settings, v item) (err error) {
	if !k.credentials {
		if v.text, err = fill(v.text, fromEnvironment); err != nil {
			return err
		}
	}
	if err := checkText(v.name+v.text, k.credentials); err != nil {
		return err
	}
	return k.set(s, v)
}

// invalid returns an error with the location of a bad value, the value unless it may be secret, and the reason.
func (k *key) invalid(v item, why error) error {
	if k.credentials {
		return fmt.Errorf("%s: %w", k.location(v.at), why)
	}
	return fmt.Errorf("%s %s: %w", k.location(v.at), quote(v.text), why)
}

func (k *key) location(at string) string {
	if at == "" {
		return "--" + k.flag()
	}
	return at + ": " + k.name
}

// locations holds, for each key that was given, the file and line or the flag of its last value.
type locations map[string]string

// of returns the location of the first of the keys that was given.
func (p locations) of(names ...string) string {
	for _, name := range names {
		if p[name] != "" {
			return p[name]
		}
	}
	return names[0]
}

func applyAll(s *Settings, all []assignment) (locations, error) {
	given := locations{}
	for _, a := range all {
		if err := a.apply(s); err != nil {
			return nil, err
		}
		given[a.key.name] = a.key.location(a.at)
	}
	return given, nil
}

// combine applies assignments in order, and checks the rules that involve several keys.
func combine(base Settings, all []assignment) (Settings, error) {
	s := base.clone()
	given, err := applyAll(&s, all)
	if err != nil {
		return Settings{}, err
	}
	s.Include, s.Exclude = distinct(s.Include), distinct(s.Exclude)
	s.Types, s.NotifyOn = distinct(s.Types), distinct(s.NotifyOn)
	if s.listsJSON() && given["types"] == "" && slices.Equal(s.Types, Default().Types) {
		s.Types = append(s.Types, "json")
	}
	if given["min_age"] == "" {
		s.MinAge = min(s.MinAge, s.MaxAge)
	}
	if err := cmp.Or(s.checkLimits(given), s.Content.check(given), s.checkRecords(given)); err != nil {
		return Settings{}, err
	}
	if s.Paginate.IsZero() {
		s.Paginate = Default().Paginate // This is what it decodes to from JSON, where it is left out.
	}
	return s, nil
}

func (s Settings) checkLimits(given locations) error {
	switch {
	case len(s.Types) == 0:
		return errors.New(given.of("types") + " is empty, so no page would be kept; the default is html,text,pdf")
	case s.PerHost > 1 && s.Delay > 0:
		return fmt.Errorf("%s %d needs delay 0, but delay is %s; use both only for sites that you own",
			given.of("per_host"), s.PerHost, s.Delay)
	case s.MinAge > s.MaxAge:
		return fmt.Errorf("%s: min_age (%s) must be at most max_age (%s); set both",
			given.of("min_age", "max_age"), formatDuration(s.MinAge), formatDuration(s.MaxAge))
	case s.Retention <= s.MaxAge:
		return fmt.Errorf("%s: retention (%s) must be longer than max_age (%s), or a page would expire before its recrawl",
			given.of("retention", "max_age"), formatDuration(s.Retention), formatDuration(s.MaxAge))
	}
	return nil
}

func (s Settings) checkRecords(given locations) error {
	switch {
	case s.Paginate.IsZero() && given["paginate.param"] == "" && s.Paginate != Default().Paginate:
		return fmt.Errorf("%s needs paginate.param, the query parameter that holds the page's number",
			given.of("paginate.start", "paginate.step"))
	case !s.Paginate.IsZero() && !s.HasRecords():
		return fmt.Errorf("%s needs content.each, because the first page without records ends the list",
			given.of("paginate.param"))
	case isJSONPath(s.Content.Each) && !s.Wants("json"):
		return fmt.Errorf("%s is JSONPath, but types leaves out json; add it", given.of("content.each"))
	case s.listsJSON() && !s.Wants("json"):
		return fmt.Errorf("%s has an each that is JSONPath, but types leaves out json; add it", given.of("pages"))
	}
	return nil
}

func (c Content) check(given locations) error {
	key := slices.IndexFunc(c.Fields, func(f Field) bool { return f.Name == c.Key })
	switch at := given.of("content.key", "content.fields"); {
	case c.Key == "":
	case key < 0:
		return fmt.Errorf("%s %s: use the name of one of content.fields", at, quote(c.Key))
	case c.Fields[key].All:
		return fmt.Errorf("%s %s: use a field with one value, not a list", at, quote(c.Key))
	case c.Each == "":
		return fmt.Errorf("%s needs content.each; for one record of the whole page, write each: html", at)
	}
	for _, f := range c.Fields {
		if c.Each == "" || f.Selector == OwnURL || isJSONPath(f.Selector) == isJSONPath(c.Each) {
			continue
		}
		kind := "CSS"
		if isJSONPath(c.Each) {
			kind = "JSONPath (where $ is the item, as in $.id)"
		}
		return fmt.Errorf("%s: %s must be %s, because content.each is",
			given.of("content.fields", "content.each"), quote(f.Name), kind)
	}
	return nil
}

func distinct(list []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(list, func(text string) bool {
		repeat := seen[text]
		seen[text] = true
		return repeat
	})
}

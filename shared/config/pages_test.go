package config

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func settingsWithPages(pages string) (Settings, error) {
	file, err := Parse("weft.yaml", []byte("defaults:\n  content: {select: main, remove: .ad}\n  pages:\n"+pages))
	if err != nil {
		return Settings{}, err
	}
	return file.Settings("any", Default(), nil)
}

func TestTheFirstMatchReplacesItsKeysWhole(t *testing.T) {
	typed, err := settingsWithPages(`
  - {match: /job/, content: {select: article}}
  - {match: /job, keep: false, render: always}
  - {match: /plain, content: }
  - {match: /api, content: {each: '$[*]', fields: {at: $url}}}
`)
	if err != nil {
		t.Fatal(err)
	}
	var s Settings
	if stored, err := json.Marshal(typed); err != nil || json.Unmarshal(stored, &s) != nil {
		t.Fatal("the settings cannot be stored", err)
	}
	own := Content{Select: "main", Remove: []string{".ad"}}
	for url, want := range map[string][]any{
		"/":      {own, true, RenderNever},
		"/job/1": {Content{Select: "article"}, true, RenderNever},
		"/jobs":  {own, false, RenderAlways},
		"/plain": {Content{}, true, RenderNever},
	} {
		kind := s.For("https://example.org" + url)
		if got := []any{kind.Content, kind.Keep, kind.Render}; !reflect.DeepEqual(got, want) {
			t.Errorf("%s has %+v, want %+v", url, got, want)
		}
	}
	if !s.Renders() || !s.HasRecords() || !s.Wants("json") {
		t.Errorf("the source as a whole ignores its rules: %+v", s)
	}
}

func TestMistakesInPagesNameTheirLine(t *testing.T) {
	for pages, want := range map[string]string{
		"    match: /job/":                                       "weft.yaml:3: pages must be a list",
		"  - /job/":                                              "weft.yaml:4: a rule of pages must hold lines",
		"  - keep: false":                                        "weft.yaml:4: a rule of pages needs match",
		"  - match: /job/\n  - keep: false":                      "weft.yaml:4: the rule changes nothing",
		"  - keep: no\n    match: '('":                           `weft.yaml:5: match "(": missing closing )`,
		"  - keep: no\n    match:":                               `weft.yaml:5: match "": an empty pattern`,
		"  - match: a\n    keep: maybe":                          `weft.yaml:5: keep "maybe": use true or false`,
		"  - match: a\n    delay: 1s":                            `weft.yaml:5: "delay" cannot be in a rule of pages`,
		"  - match: a\n    each: li":                             "weft.yaml:5: each is at the wrong level",
		"  - match: a\n    content: {selct: a}":                  "weft.yaml:5: unknown key \"selct\"; the nearest known key is content.select",
		"  - match: a\n    content: {key: id}":                   `weft.yaml:5: content.key "id": use the name of one`,
		"  - match: a\n    content: {key: u, fields: {u: $url}}": "weft.yaml:5: content.key needs content.each",
		"  - match: a\n    content: {fields: {u: [$url]}}":       "weft.yaml:5: content.fields \"$url\": a page has one address",
		"  match: a":                                             "weft.yaml:4: match is at the wrong level",
	} {
		if _, err := settingsWithPages(pages); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", pages, err, want)
		}
	}
}

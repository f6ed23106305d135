package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/andybalholm/cascadia"
	"github.com/theory/jsonpath"
)

// Content holds a source's rules for what to take from a page. Its selectors are CSS, except
// Each and those of Fields, which are JSONPath if they start with $.
type Content struct {
	Select   string   `json:"select,omitempty"`
	Remove   []string `json:"remove,omitempty"`
	StopAt   []string `json:"stop_at,omitempty"`
	NextPage string   `json:"next_page,omitempty"`
	Fields   []Field  `json:"fields,omitempty"` // in the file's order
	Each     string   `json:"each,omitempty"`
	Key      string   `json:"key,omitempty"` // "" or the name of a field
}

// OwnURL is the selector of a field that holds the page's own address.
const OwnURL = "$url"

// URLFields returns the names of the fields that hold the page's own address.
func (c Content) URLFields() (names []string) {
	for _, f := range c.Fields {
		if f.Selector == OwnURL {
			names = append(names, f.Name)
		}
	}
	return names
}

// Field names a value to take from a page, or from each item that Content.Each finds.
type Field struct {
	Name      string `json:"name"`
	Selector  string `json:"selector,omitempty"`  // "" is the item itself
	Attribute string `json:"attribute,omitempty"` // "" is the text; JSONPath has none
	All       bool   `json:"all,omitempty"`       // every match, not only the first
}

// Paginate says how the pages of a list are numbered. It is off while Param is "".
type Paginate struct {
	Param string `json:"param"`
	Start int    `json:"start"` // the page that a URL without the parameter shows
	Step  int    `json:"step"`
}

// IsZero reports whether p is off.
func (p Paginate) IsZero() bool { return p.Param == "" }

const (
	maxSelector = 4 << 10
	maxRules    = 256 // fields, or selectors in a list
)

var attributeName = regexp.MustCompile(`^[^\s"'<>/=@,()\[\]]+$`)

func isJSONPath(selector string) bool { return strings.HasPrefix(selector, "$") }

func cssSelector(text string) (string, error) {
	if isJSONPath(text) {
		return "", errors.New("use a CSS selector; only each and fields take JSONPath")
	}
	return anySelector(text)
}

func anySelector(text string) (string, error) {
	if len(text) > maxSelector {
		return "", errors.New("a selector may have 4 KiB at most")
	}
	if isJSONPath(text) {
		if _, err := jsonpath.Parse(text); err != nil {
			return "", fmt.Errorf("use JSONPath such as $.items[*] or $['first-name']; the parser says %s",
				quote(err.Error()))
		}
	} else if _, err := cascadia.ParseGroup(text); err != nil {
		return "", fmt.Errorf("use a CSS selector such as article, .story or a[rel=next]; the parser says %s",
			quote(err.Error()))
	}
	return text, nil
}

func addSelector(selectors *[]string, text string) error {
	if len(*selectors) == maxRules {
		return fmt.Errorf("use %d selectors at most", maxRules)
	}
	text, err := cssSelector(strings.TrimSpace(text))
	*selectors = append(*selectors, text)
	return err
}

func addField(s *Settings, v item) error {
	text := strings.TrimSpace(v.text)
	switch {
	case len(s.Content.Fields) == maxRules:
		return fmt.Errorf("use %d fields at most", maxRules)
	case v.name == "" || len(v.name) > maxHeaderText:
		return fmt.Errorf("give the field a name of 1 to %d bytes", maxHeaderText)
	case text == "":
		return fmt.Errorf("give %s a selector; inside { }, one with a comma needs single quotes", quote(v.name))
	}
	f := Field{Name: v.name, Selector: text, All: v.all}
	if at := attributeSign(text); at >= 0 && !isJSONPath(text) {
		f.Selector, f.Attribute = strings.TrimSpace(text[:at]), strings.TrimSpace(text[at+1:])
		if !attributeName.MatchString(f.Attribute) {
			return errors.New("end with one attribute's name after the @, as in time@datetime")
		}
	}
	switch f.Selector {
	case ".", "":
		f.Selector = ""
	case OwnURL:
		if f.All {
			return errors.New("a page has one address; write $url without the [ ]")
		}
	default:
		if _, err := anySelector(f.Selector); err != nil {
			return err
		}
	}
	s.Content.Fields = append(s.Content.Fields, f)
	return nil
}

// attributeSign returns the index of the first @ that is not escaped, quoted or in brackets, or -1.
func attributeSign(text string) int {
	depth, open := 0, byte(0)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case open != 0:
			if c == open {
				open = 0
			}
		case c == '"', c == '\'':
			open = c
		case c == '[', c == '(':
			depth++
		case c == ']', c == ')':
			depth--
		case c == '@' && depth == 0:
			return i
		}
	}
	return -1
}

func parameterName(text string) (string, error) {
	if strings.ContainsAny(text, "=&?#") || len(text) > maxHeaderText {
		return "", errors.New("use only the query parameter's name, such as page")
	}
	return text, nil
}

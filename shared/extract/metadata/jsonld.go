package metadata

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	tokens "github.com/tdewolff/parse/v2/json"
	"golang.org/x/net/html"
)

const (
	// maxLinkedData is how many bytes of a page's JSON-LD are read.
	maxLinkedData = 1 << 20
	// maxLinkedDepth is how deeply its objects and arrays may nest.
	maxLinkedDepth = 32
)

// A thing is a JSON-LD object. Its methods accept nil, which has no properties.
type thing []property

// A property has a string or a thing as its value. An array gives one property for each element.
type property struct {
	key, quoted []byte
	thing       thing
}

// text returns the first string under a key.
func (t thing) text(key string) string {
	for _, p := range t {
		if string(p.key) == key && len(p.quoted) > len(`""`) {
			return unquote(p.quoted)
		}
	}
	return ""
}

// is reports whether the name of one of the thing's types ends in one of the suffixes.
func (t thing) is(suffixes ...string) bool {
	return slices.ContainsFunc(t, func(p property) bool {
		return string(p.key) == "@type" && hasSuffix(unquote(p.quoted), suffixes...)
	})
}

func hasSuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

// unquote also decodes character references, which templates write into JSON although a script has none.
func unquote(quoted []byte) string {
	text := strings.Trim(string(quoted), `"`)
	if strings.Contains(text, `\`) {
		// Templates also leave raw line breaks in strings. A string with a bad escape stays as it is written.
		_ = json.Unmarshal([]byte(strings.Join(strings.Fields(string(quoted)), " ")), &text)
	}
	return html.UnescapeString(text)
}

// typeName returns "Article" for "https://schema.org/Article" and for "schema:Article".
func typeName(kind string) string {
	kind = strings.TrimSuffix(kind, "/")
	return kind[strings.LastIndexAny(kind, "/:#")+1:]
}

// linkedData is all the JSON-LD of a page.
type linkedData struct {
	// top holds the things that are no part of another: the roots, and their @graph and mainEntity.
	top   []thing
	byID  map[string]thing
	types map[string]int
}

// readLinkedData adds the types that it meets to types. JSON-LD is often invalid, so it is read with a
// tokenizer that allows trailing commas and raw line breaks, and what comes before an error is kept.
func readLinkedData(scripts []string, types map[string]int) *linkedData {
	d, left := &linkedData{byID: map[string]thing{}, types: types}, maxLinkedData
	for _, script := range scripts {
		script = script[max(0, strings.IndexAny(script, "{[")):]
		script = script[:min(len(script), left)]
		left -= len(script)
		d.addTop(d.read(tokens.NewParser(parse.NewInputString(script)), []byte("@graph"), nil, 0))
	}
	return d
}

func (d *linkedData) addTop(parent thing) {
	for _, p := range parent {
		if key := string(p.key); p.thing != nil && (key == "@graph" || key == "mainEntity") {
			d.top = append(d.top, p.thing)
			d.addTop(p.thing)
		}
	}
}

// read adds the values up to the end of an object or an array to t. An array's values go under key.
func (d *linkedData) read(in *tokens.Parser, key []byte, t thing, depth int) thing {
	for depth < maxLinkedDepth {
		isKey := in.State() == tokens.ObjectKeyState
		switch kind, token := in.Next(); {
		case kind == tokens.ErrorGrammar, kind == tokens.EndObjectGrammar, kind == tokens.EndArrayGrammar:
			return t
		case kind == tokens.StartArrayGrammar:
			t = d.read(in, key, t, depth+1)
		case kind == tokens.StartObjectGrammar:
			child := d.read(in, nil, nil, depth+1)
			// A reference has an @id and little else, so the longest thing of an @id is its definition.
			if id := child.text("@id"); id != "" && len(child) > len(d.byID[id]) {
				d.byID[id] = child
			}
			t = append(t, property{key: key, thing: child})
		case isKey:
			key = token[1 : len(token)-1]
		case kind == tokens.StringGrammar:
			if string(key) == "@type" {
				d.types[typeName(unquote(token))]++
			}
			t = append(t, property{key: key, quoted: token})
		}
	}
	return t
}

// own returns the thing that the page is about.
func (d *linkedData) own(string) thing {
	for _, t := range d.top {
		if t.text("datePublished") != "" && !t.is("Review", "Comment") {
			return t
		}
	}
	return nil
}

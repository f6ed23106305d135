package config

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const (
	// maxExpanded bounds a file with its aliases written out, in bytes, at nodeCost more for each node.
	maxExpanded = 32 << 20
	nodeCost    = 32
	maxMerges   = 16

	curlyQuotes = "‘’“”„‚«»"
)

// reader walks a YAML tree. It keeps each value's line and text, which decoding into structs would lose.
type reader struct {
	name, dir string
	budget    int
	hashes    map[int][]int // by line, what hashColumns found
}

// pair is a member of a mapping or, without a name, of a list. Its value is never an alias.
type pair struct {
	at, name string
	value    *yaml.Node
}

func (r *reader) at(line int) string { return r.name + ":" + strconv.Itoa(line) }

// document returns the root of the one document in text, which may be null.
func (r *reader) document(text string) (*yaml.Node, error) {
	if err := r.checkLines(text); err != nil {
		return nil, err
	}
	root := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, r.syntaxError(text, err)
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case !isNull(root):
			return nil, fmt.Errorf("%s: a second document starts here; remove the --- and keep one defaults and one sources",
				r.at(doc.Line))
		default:
			root = doc.Content[0]
		}
	}
}

// checkLines finds stray characters from copying and pasting, for which YAML gives no useful error.
// It also fills r.hashes.
func (r *reader) checkLines(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if strings.ContainsFunc(line, func(c rune) bool { return unicode.IsControl(c) && c != '\t' && c != '\n' }) {
			return fmt.Errorf("%s: the line holds a control character; save the file as plain text in UTF-8", r.at(number))
		}
		if strings.HasPrefix(line, "```") {
			return fmt.Errorf("%s: remove the ``` lines, which are Markdown and not YAML", r.at(number))
		}
		if columns := hashColumns(line); columns != nil {
			r.hashes[number] = columns
		}
		line, _, _ = strings.Cut(line, "#")
		if strings.HasPrefix(strings.TrimLeft(line, " "), "\u00a0") || strings.Contains(line, ":\u00a0") {
			return fmt.Errorf("%s: the line holds a no-break space, as text copied from a web page does; use plain spaces",
				r.at(number))
		}
	}
	return nil
}

// resolve follows an alias, and charges the node to the budget.
func (r *reader) resolve(node *yaml.Node) (*yaml.Node, error) {
	line := node.Line
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	r.budget -= nodeCost + len(node.Value)
	if r.budget < 0 {
		return nil, fmt.Errorf("%s: with its aliases written out, the file is too large", r.at(line))
	}
	return node, nil
}

func (r *reader) sequence(node *yaml.Node) ([]pair, error) {
	var members []pair
	for _, member := range node.Content {
		value, err := r.resolve(member)
		if err != nil {
			return nil, err
		}
		if !isNull(value) {
			members = append(members, pair{at: r.at(member.Line), value: value})
		}
	}
	return members, nil
}

// mapping returns the pairs of node, with its merges (<<) done. Null is an empty mapping.
func (r *reader) mapping(node *yaml.Node, what string) ([]pair, error) {
	return r.merge(nil, map[string]bool{}, node, what, 0)
}

// merge adds the pairs of node whose names are not yet taken.
func (r *reader) merge(pairs []pair, taken map[string]bool, node *yaml.Node, what string, depth int) ([]pair, error) {
	if depth > maxMerges {
		return nil, fmt.Errorf("%s: merges (<<) are nested more than %d deep, or in a circle", r.at(node.Line), maxMerges)
	}
	if node.Kind != yaml.MappingNode && !isNull(node) {
		return nil, fmt.Errorf("%s: %s must hold lines of the form name: value, "+
			"with a space after the colon and no dash in front",
			r.at(node.Line), what)
	}
	var merged []pair
	lines := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		p, err := r.pairOf(node.Content[i], node.Content[i+1])
		if err != nil {
			return nil, err
		}
		switch {
		case p.name == "<<" && p.value.Kind == yaml.SequenceNode:
			several, err := r.sequence(p.value)
			if err != nil {
				return nil, err
			}
			merged = append(merged, several...)
		case p.name == "<<":
			merged = append(merged, p)
		case lines[p.name] != 0:
			return nil, fmt.Errorf("%s: %s is given twice in %s, first on line %d",
				p.at, quote(p.name), what, lines[p.name])
		case !taken[p.name]:
			pairs, taken[p.name] = append(pairs, p), true
		}
		lines[p.name] = node.Content[i].Line
	}
	for _, p := range merged {
		var err error
		if pairs, err = r.merge(pairs, taken, p.value, "a merge", depth+1); err != nil {
			return nil, err
		}
	}
	return pairs, nil
}

func (r *reader) pairOf(keyNode, valueNode *yaml.Node) (pair, error) {
	p := pair{at: r.at(keyNode.Line)}
	keyNode, err := r.resolve(keyNode)
	if err != nil {
		return p, err
	}
	if p.name, err = scalar(keyNode); err != nil {
		return p, fmt.Errorf("%s: a key: %w", p.at, err)
	}
	p.value, err = r.resolve(valueNode)
	return p, err
}

var errCurly = errors.New("curly quotes are not quotes in YAML; use straight ones, ' or \"")

// scalar returns a value as it was typed, so that 007, no and 1.10 stay what they are.
func scalar(node *yaml.Node) (string, error) {
	first, _ := utf8.DecodeRuneInString(node.Value)
	switch {
	case node.Kind == yaml.SequenceNode:
		return "", errors.New("use one value here, not a list; put it in single quotes if it starts with [")
	case node.Kind == yaml.MappingNode:
		return "", errors.New(
			"use a plain value here; put it in single quotes if it holds a colon or braces, and check the indentation below it")
	case !strings.HasPrefix(node.Tag, "!!"):
		return "", errors.New("put a value that starts with ! in single quotes")
	case node.Style == 0 && strings.ContainsRune(curlyQuotes, first):
		return "", errCurly
	case isNull(node):
		return "", nil
	case node.Style&yaml.FoldedStyle != 0:
		return strings.TrimSuffix(node.Value, "\n"), nil
	}
	return node.Value, nil
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

var (
	errorLine   = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	tabIndent   = regexp.MustCompile(`(?m)^ *\t`)
	bareInFlow  = regexp.MustCompile(`(?m)^[^#\n]*[\[{,][^'"\n]*\$\{`)
	curlyInText = regexp.MustCompile(`(?m)^[^#\n]*[` + curlyQuotes + `]`)
	inQuotes    = regexp.MustCompile(`'[^'\n]*'|"[^"\n]*"`)
	hashInFlow  = regexp.MustCompile(`(?m)^[^#\n]*[:-] +[\[{](?:[^#\n]*[^\]}\s#] +|[^#\n]*[,\[]| *)#[^\s#]`)
	bareBracket = regexp.MustCompile(`(?m)^[^#\n]*[:-] +(?:[\[{][^#\n]*[^\s\[{,]\[|\[[^\]\n]*\] *[^\s,}#\]])`)
	bareSign    = regexp.MustCompile(`(?m)^[^#\n]*(?:: +\[?|- +)(?:@|\*[^\w-])`)

	hashWord = regexp.MustCompile(`[ \t]+#[^\s#]`)
	// attributeTest matches the inside of an attribute selector, which is unlikely to be an element's name.
	attributeTest = regexp.MustCompile(`^(?:(?:data|aria)-[\w-]+$|(?:hidden|href|itemprop|itemscope|role)$|[\w-]+ ?[~|^$*]?=)`)

	errHash = errors.New(
		"YAML reads # as the start of a comment; put the selector in single quotes, " +
			"as in '#story', or a space after the # of a comment")
)

// syntaxError names the usual causes, since YAML reports their effects, often lines away.
func (r *reader) syntaxError(text string, err error) error {
	at, problem := r.at(1), err.Error()
	if parts := errorLine.FindStringSubmatch(problem); parts != nil {
		problem = problem[len(parts[0]):]
		if parts[1] != "" {
			at = r.name + ":" + parts[1]
		}
	}
	if strings.Contains(problem, "escape") || strings.Contains(problem, "hexdecimal") {
		return fmt.Errorf(`%s: %s; put a value with a backslash in single quotes, as in '\?print='`, at, problem)
	}
	if strings.Contains(problem, "unknown anchor") {
		return fmt.Errorf("%s: an alias names no anchor; put a value that starts with * in single quotes", r.name)
	}
	text = inQuotes.ReplaceAllString(text, "''")
	for _, cause := range []struct {
		sign *regexp.Regexp
		hint string
	}{
		{tabIndent, "the line is indented with a tab; YAML needs spaces"},
		{curlyInText, errCurly.Error()},
		{bareInFlow, "inside [ ] or { }, put a reference in quotes, as in '${env:NAME}'"},
		{hashInFlow, errHash.Error()},
		{bareBracket, "YAML reads [ ] as a list; put a value with brackets in single quotes, as in 'a[href]'"},
		{bareSign, "put a value that starts with @ or * in single quotes"},
	} {
		if found := cause.sign.FindStringIndex(text); found != nil {
			return fmt.Errorf("%s: %s (YAML says, at %s: %s)",
				r.at(1+strings.Count(text[:found[0]], "\n")), cause.hint, at, problem)
		}
	}
	return fmt.Errorf("%s: not valid YAML: %s; check the indentation, the quotes and the space after each colon",
		at, problem)
}

// hashColumns returns the columns, in rising order, of the spaces before each #word in a line.
func hashColumns(line string) []int {
	var columns []int
	column, done := 1, 0
	for _, found := range hashWord.FindAllStringIndex(line, -1) {
		column, done = column+utf8.RuneCountInString(line[done:found[0]]), found[0]
		columns = append(columns, column)
	}
	return columns
}

// misreadSelector finds a selector that is valid YAML with another meaning, and returns its line.
func (r *reader) misreadSelector(value *yaml.Node, form shape) (int, error) {
	nodes := []*yaml.Node{value}
	for i := 0; i < len(nodes); i++ {
		node := nodes[i]
		if node.Kind == yaml.ScalarNode && node.Style == 0 {
			end := node.Column + utf8.RuneCountInString(node.Value)
			if _, cut := slices.BinarySearch(r.hashes[node.Line], end); cut {
				return node.Line, errHash
			}
		}
		if form != single && node.Kind == yaml.SequenceNode && node.Style == yaml.FlowStyle && len(node.Content) == 1 {
			if only := node.Content[0]; only.Style == 0 && attributeTest.MatchString(only.Value) {
				return node.Line, fmt.Errorf("YAML reads [ ] as a list, here of the element %s; "+
					"for the attribute, put the brackets in single quotes, as in '[data-x]'",
					quote(only.Value))
			}
		}
		nodes = append(nodes, node.Content...)
	}
	return 0, nil
}

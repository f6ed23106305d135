package normalize

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
	"github.com/weftcrawl/weft/shared/extract/markdown"
)

// languageOf reads the language that a highlighter names on a pre element, on its code or on a wrapper.
func languageOf(pre *html.Node) string {
	if code := find(pre, is(atom.Code)); code != nil {
		if language := languageOn(code, true); language != "" {
			return language
		}
	}
	const mostWrappers = 8
	for n, i := pre, 0; i <= mostWrappers && (n == pre || isWrapper(n)); n, i = n.Parent, i+1 {
		if language := languageOn(n, n == pre); language != "" {
			return language
		}
	}
	return ""
}

// isWrapper reports whether an element holds little but a block of code: a title or a button at most.
func isWrapper(n *html.Node) bool {
	if n == nil || n.DataAtom != atom.Div && n.DataAtom != atom.Figure {
		return false
	}
	const mostNodes = 12
	nodes := 0
	for c := range n.ChildNodes() {
		nodes++
		if nodes > mostNodes || c.DataAtom == atom.P {
			return false
		}
	}
	return true
}

// languageOn reads one element. On a wrapper, "lang-de" is more likely the language of the page.
func languageOn(n *html.Node, isCode bool) string {
	classes := strings.ToLower(classOf(n))
	named := cmp.Or(dom.Attr(n, "data-language"), dom.Attr(n, "data-lang"), dom.Attr(n, "data-code-language"))
	if _, brush, ok := strings.Cut(classes, "brush:"); ok {
		named, _, _ = strings.Cut(strings.TrimSpace(strings.ReplaceAll(brush, ";", " ")), " ")
	}
	if named = strings.ToLower(startOf(named)); markdown.IsLanguage(named) && (isCode || isKnownLanguage(named)) {
		return named
	}
	highlighted := isCode || dom.ContainsAny(classes, "highlight", "code")
	bare := strings.ToLower(startOf(dom.Attr(n, "lang")))
	for class := range strings.FieldsSeq(classes) {
		prefix, name := cutLanguage(class)
		switch {
		case !markdown.IsLanguage(name):
		case prefix == "":
			if highlighted && isKnownLanguage(name) {
				bare = name
			}
		case isCode && strings.HasPrefix(prefix, "lang"), isKnownLanguage(name), len(prefix) > len("highlight-"),
			prefix == "language-" && highlighted, prefix == "highlight-" && strings.Contains(classes, "notranslate"):
			return name
		}
	}
	if isKnownLanguage(bare) {
		return bare
	}
	return ""
}

func cutLanguage(class string) (prefix, name string) {
	for _, prefix := range [...]string{"language-", "lang-", "mw-highlight-lang-", "highlight-source-", "highlight-text-",
		"highlight-", "gatsby-code-", "src-"} {
		if name, ok := strings.CutPrefix(class, prefix); ok {
			return prefix, name
		}
	}
	return "", class
}

// isKnownLanguage lists the names that can be trusted where a class might mean something else.
func isKnownLanguage(name string) bool {
	switch name {
	case "bash", "c", "c++", "clojure", "cmake", "console", "cpp", "csharp", "css", "dart", "diff", "dockerfile",
		"elixir", "erlang", "go", "graphql", "groovy", "haskell", "hcl", "html", "http", "ini", "java", "javascript",
		"js", "json", "jsx", "julia", "kotlin", "latex", "lisp", "lua", "makefile", "markdown", "matlab", "nginx",
		"objc", "ocaml", "perl", "php", "powershell", "py", "pycon", "python", "python3", "r", "rb", "rst", "ruby",
		"rust", "scala", "scss", "sh", "shell", "sql", "svelte", "swift", "toml", "ts", "tsx", "typescript", "vue",
		"xml", "yaml", "yml", "zig", "zsh":
		return true
	}
	return false
}

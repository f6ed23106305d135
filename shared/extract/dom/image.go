package dom

import (
	"cmp"
	"iter"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const htmlSpace = " \t\n\f\r"

// ImageSource returns the address of the picture that an img shows once it has loaded, or "".
// It prefers the attributes of lazy loaders, since their src is a placeholder.
func ImageSource(img *html.Node) string {
	var lazy, guessed, src, set string
	for _, a := range img.Attr {
		switch value := strings.TrimSpace(a.Val); {
		case value == "" || strings.HasPrefix(value, "data:"):
		case a.Key == "src":
			src = value
		case a.Key == "data-src" || a.Key == "data-original" || a.Key == "data-lazy" ||
			strings.HasSuffix(a.Key, "lazy-src") || strings.HasSuffix(a.Key, "original-src"):
			lazy = cmp.Or(lazy, value)
		case strings.HasSuffix(a.Key, "srcset"):
			set = cmp.Or(set, largest(value))
		case strings.Contains(a.Key, "-") && isImageAddress(a.Key, value):
			guessed = cmp.Or(guessed, value)
		}
	}
	if lazy != "" || src != "" && !isPlaceholder(src) {
		return cmp.Or(lazy, src)
	}
	return cmp.Or(guessed, set, pictureSource(img), src)
}

// isImageAddress judges an attribute of an unknown loader by its name and its value.
func isImageAddress(key, value string) bool {
	if strings.ContainsAny(value, "{<"+htmlSpace) || isPlaceholder(value) {
		return false
	}
	path, _, _ := strings.Cut(value, "?")
	switch strings.ToLower(path[strings.LastIndexByte(path, '.')+1:]) {
	case "jpg", "jpeg", "png", "gif", "webp", "avif", "svg":
		return true
	}
	return strings.Contains(value, "/") && (strings.Contains(key, "src") || strings.Contains(key, "lazy"))
}

func isPlaceholder(src string) bool {
	name := strings.ToLower(src[strings.LastIndexByte(src, '/')+1:])
	for _, word := range [...]string{"placeholder", "blank.", "spacer.", "pixel.", "transparent.", "loading.", "loader.",
		"spinner.", "lazy", "1x1", "grey.gif", "empty."} {
		if strings.Contains(name, word) {
			return true
		}
	}
	return false
}

// pictureSource reads the source element before an img, which is the one that most browsers can show.
func pictureSource(img *html.Node) string {
	n := img.PrevSibling
	if n != nil && n.Type == html.TextNode {
		n = n.PrevSibling
	}
	if n == nil || n.DataAtom != atom.Source {
		return ""
	}
	return largest(cmp.Or(Attr(n, "data-srcset"), Attr(n, "srcset")))
}

func largest(srcset string) (best string) {
	most := -1.0
	for url, descriptor := range Srcset(srcset) {
		size, _ := strconv.ParseFloat(strings.TrimRight(descriptor, "wx"), 64) // a bad size counts as 0
		if size > most && !strings.HasPrefix(url, "data:") {
			best, most = url, size
		}
	}
	return best
}

// Srcset yields the URL and the descriptor of each candidate. A URL ends at white space, so it may hold commas.
func Srcset(srcset string) iter.Seq2[string, string] {
	return func(yield func(url, descriptor string) bool) {
		for rest := srcset; ; {
			rest = strings.TrimLeft(rest, ","+htmlSpace)
			if rest == "" {
				return
			}
			url, descriptor := rest, ""
			if end := strings.IndexAny(rest, htmlSpace); end >= 0 {
				url = rest[:end]
			}
			rest = rest[len(url):]
			if !strings.HasSuffix(url, ",") {
				descriptor, rest, _ = strings.Cut(rest, ",")
			}
			if !yield(strings.TrimRight(url, ","), strings.TrimSpace(descriptor)) {
				return
			}
		}
	}
}

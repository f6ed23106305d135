package urls

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	maxSegments   = 30
	maxParameters = 30
	maxSameName   = 12 // a list of ticked boxes repeats its name
	maxSamePair   = 2
	maxNesting    = 2 // a login link may hold a return URL that holds another
)

func tooLong(c candidate) string {
	if len(c.url) > MaxLength {
		return fmt.Sprintf("longer than %d bytes", MaxLength)
	}
	return ""
}

func tooDeep(c candidate) string {
	if strings.Count(c.path, "/") > maxSegments {
		return fmt.Sprintf("more than %d path segments", maxSegments)
	}
	return ""
}

func manyParameters(c candidate) string {
	if strings.Count(c.query, "&") >= maxParameters {
		return fmt.Sprintf("more than %d parameters", maxParameters)
	}
	return ""
}

// repeatingSegments catches relative links on a page that is served at any depth. Real paths repeat too
// (/weft/weft/tree/main/weft, /2011/11/11/11), so numbers may repeat more often than words, and a few repeated
// words are refused only if they are close together.
func repeatingSegments(c candidate) string {
	if strings.Count(c.path, "/") < 5 {
		return ""
	}
	const detail = "the path repeats itself"
	all := strings.Split(strings.TrimSuffix(c.path[1:], "/"), "/")
	if repeats(all) > 6 {
		return detail
	}
	words := slices.DeleteFunc(all, isNumber)
	if repeats(words) > 4 {
		return detail
	}
	for start := 1; start < len(words); start++ {
		if repeats(words[start:min(start+6, len(words))]) >= 3 {
			return detail
		}
	}
	return ""
}

// repeats counts the segments that equal an earlier one.
func repeats(segments []string) int {
	n := 0
	for i, segment := range segments {
		if slices.Contains(segments[:i], segment) {
			n++
		}
	}
	return n
}

func repeatingParameters(c candidate) string {
	if strings.Count(c.query, "&") < maxSamePair {
		return ""
	}
	names, pairs := map[string]int{}, map[[2]string]int{}
	for name, value := range c.params {
		names[name]++
		// Forms send lists in which equal values are normal, as in qty[]=1&qty[]=1.
		if value != "" && !strings.HasSuffix(unescape(name), "]") {
			pairs[[2]string{name, value}]++
		}
		if names[name] > maxSameName || pairs[[2]string{name, value}] > maxSamePair {
			return "the parameter " + name + " keeps repeating"
		}
	}
	return ""
}

// nestedQuery finds the start of a query, however often it was escaped.
var nestedQuery = regexp.MustCompile(`(?i)(\?|%(25)*3f)[\w.-]+(=|%(25)*3d)`)

// growingURL catches pages that link to their own URL with something added.
func growingURL(c candidate) string {
	if strings.Contains(c.url, "%25252525") {
		return "escaped over and over"
	}
	if strings.Count(c.query, "?")+strings.Count(c.query, "3F")+strings.Count(c.query, "3f") > maxNesting {
		for _, value := range c.params {
			if len(nestedQuery.FindAllStringIndex(value, maxNesting+1)) > maxNesting {
				return "the query holds URLs within URLs"
			}
		}
	}
	if hasRepeatingTail(strings.TrimSuffix(PathQuery(c.url), "/")) {
		return "the end repeats itself"
	}
	return ""
}

// hasRepeatingTail reports whether s ends in at least 48 bytes that are one piece of text, eight
// times or more. Runs of zeros and of "A", which is zero in base64, are padding.
func hasRepeatingTail(s string) bool {
	const minBytes, minTimes = 48, 8
	for size := 1; size*minTimes <= len(s) && len(s) >= minBytes; size++ {
		tail := s[len(s)-max(minBytes, size*minTimes):]
		if tail[size:] == tail[:len(tail)-size] {
			return strings.ContainsFunc(tail, func(c rune) bool { return 'a' <= c && c <= 'z' })
		}
	}
	return false
}

var (
	sessionNames = set(`sid sessid sessionid session_id session-id sess_id aspsessionid cftoken
		oscsid zenid phpsessionid jservsessionid`)
	cookielessASP = regexp.MustCompile(`/\((?:[A-Z]\(\w+\))*S\([a-z0-5]{24}\)`)
)

// sessionID needs a value that looks random, since sid=12 may name a story and sessionid=GUID a conference talk.
func sessionID(c candidate) string {
	for name, value := range c.params {
		if len(value) >= 24 && sessionNames[strings.ToLower(name)] &&
			isAlphanumeric(value) && !isNumber(value) && strings.ContainsAny(value, "0123456789") {
			return "the parameter " + name + " is a session ID"
		}
	}
	if strings.Contains(c.path, "S(") && cookielessASP.MatchString(c.path) {
		return "the path holds a session ID"
	}
	return ""
}

package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

const (
	maxBodySize   = 1 << 30
	maxHeaderText = 512
	maxPattern    = 64 << 10
)

// Commas count only between groups of three digits: 1,5 is one and a half to much of the world.
const wholeNumber = `(?:\d+(?:_\d+)*|[1-9]\d{0,2}(?:,\d{3})+)`

var (
	countForm    = regexp.MustCompile(`^[-+]?` + wholeNumber + `$`)
	dollarForm   = regexp.MustCompile(`^\$?(` + wholeNumber + `(?:\.\d+)?|\.\d+)$`)
	regionForm   = regexp.MustCompile(`^[a-z]{2,4}(?:-[a-z]{1,16}){1,2}-\d{1,2}$`)
	sizeForm     = regexp.MustCompile(`(?i)^` + wholeNumber + `(?:\.\d+)? ?(?:[kmgt]i?)?b?$`)
	durationPart = regexp.MustCompile(`^(\d+(?:\.\d+)?|\.\d+) ?([a-z]+) ?`)

	durationUnits = map[string]time.Duration{
		"ms": time.Millisecond,
		"s":  time.Second, "sec": time.Second, "second": time.Second, "seconds": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute, "minutes": time.Minute,
		"h": time.Hour, "hour": time.Hour, "hours": time.Hour,
		"d": day, "day": day, "days": day,
		"y": year, "year": year, "years": year,
	}
)

func oneOf(words ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		if word := strings.ToLower(text); slices.Contains(words, word) {
			return word, nil
		}
		last := len(words) - 1
		return "", fmt.Errorf("use %s or %s", strings.Join(words[:last], ", "), words[last])
	}
}

// optional lets a value be empty, which undoes what an earlier level set.
func optional(parse func(string) (string, error)) func(string) (string, error) {
	return func(text string) (string, error) {
		if text == "" {
			return "", nil
		}
		return parse(text)
	}
}

func yesOrNo(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, errors.New("use true or false (or yes or no)")
}

func count(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(ungrouped(text))
		if !countForm.MatchString(text) || err != nil || n < least || n > most {
			return 0, fmt.Errorf("use a whole number from %d to %s", least, humanize.Comma(int64(most)))
		}
		return n, nil
	}
}

func ungrouped(number string) string { return strings.NewReplacer(",", "", "_", "").Replace(number) }

func dollars(text string) (float64, error) {
	n, err := strconv.ParseFloat(ungrouped(strings.TrimPrefix(text, "$")), 64)
	if !dollarForm.MatchString(text) || err != nil || n <= 0 || n > 1e6 {
		return 0, errors.New("use US dollars such as 25 or 0.50, above 0 and up to 1,000,000")
	}
	return n, nil
}

func region(text string) (string, error) {
	if !regionForm.MatchString(text) {
		return "", errors.New("use an AWS region such as eu-west-1")
	}
	return text, nil
}

func size(text string) (int64, error) {
	n, err := humanize.ParseBytes(strings.ReplaceAll(text, "_", ""))
	if !sizeForm.MatchString(text) || err != nil || n < 1 || n > maxBodySize {
		return 0, errors.New("use a size such as 100KB, 1.5MB or 20MiB, from 1 byte to 1GiB")
	}
	return int64(n), nil
}

// ParseDuration reads a length of time as the settings write it, such as 90m or 30d.
func ParseDuration(text string) (time.Duration, error) { return duration(0, century)(text) }

func duration(least, most time.Duration) func(string) (time.Duration, error) {
	return func(text string) (time.Duration, error) {
		nanos, err := nanoseconds(text)
		if err != nil {
			return 0, err
		}
		if nanos < float64(least) || nanos > float64(most) {
			return 0, fmt.Errorf("use a time from %s to %s", formatDuration(least), formatDuration(most))
		}
		return time.Duration(nanos), nil
	}
}

// nanoseconds returns a float so that the caller's range check sees an overflow.
func nanoseconds(text string) (float64, error) {
	if n, err := strconv.ParseFloat(text, 64); err == nil && n == 0 {
		return 0, nil
	} else if err == nil && n > 0 && n < 1e9 {
		return 0, fmt.Errorf("give a unit, as in %[1]ss or %[1]sms", strconv.FormatFloat(n, 'f', -1, 64))
	}
	for total := 0.0; ; {
		part := durationPart.FindStringSubmatch(text)
		if part == nil || durationUnits[part[2]] == 0 {
			return 0, errors.New("use a time such as 0, 400ms, 1.5s, 2m, 1h or 7d")
		}
		n, _ := strconv.ParseFloat(part[1], 64) // too many digits give +Inf, which is out of range
		total += math.Round(n * float64(durationUnits[part[2]]))
		text = text[len(part[0]):]
		if text == "" {
			return total, nil
		}
	}
}

func formatDuration(d time.Duration) string {
	if d == 0 {
		return "0"
	}
	for _, unit := range []string{"y", "d", "h", "m"} {
		if length := durationUnits[unit]; d%length == 0 {
			return strconv.FormatInt(int64(d/length), 10) + unit
		}
	}
	return d.String()
}

func addPattern(patterns *[]string, text string) error {
	if text == "" {
		return errors.New("an empty pattern would match every URL")
	}
	text, err := pattern(text)
	*patterns = append(*patterns, text)
	return err
}

func pattern(text string) (string, error) {
	if len(text) > maxPattern {
		return "", errors.New("a pattern may have 64 KiB at most")
	}
	if _, err := regexp.Compile(text); err != nil {
		why, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "error parsing regexp: "), ":")
		return "", fmt.Errorf(`%s; use a regular expression in RE2 syntax, such as \.pdf$ or \?print=`, why)
	}
	return text, nil
}

// pagePattern refuses a typo such as "a|", which would block every page.
func pagePattern(text string) (string, error) {
	text, err := pattern(text)
	if err != nil {
		return "", err
	}
	if re := regexp.MustCompile(text); re.MatchString("") && re.MatchString("x") {
		return "", errors.New("it would match every page; look for a stray | or *")
	}
	return text, nil
}

func addWords(words *[]string, text string, known ...string) error {
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		word, err := oneOf(known...)(word)
		if err != nil {
			return err
		}
		*words = append(*words, word)
	}
	return nil
}

func agent(text string) (string, error) {
	if text == "" {
		return "", errors.New("use a name such as mybot/1.0")
	}
	return headerText(text)
}

func headerText(text string) (string, error) {
	if len(text) > maxHeaderText {
		return "", fmt.Errorf("use %d bytes at most", maxHeaderText)
	}
	return text, nil
}

// checkText refuses invalid UTF-8 and control characters. lines allows line breaks and tabs, for a file's text.
func checkText(text string, lines bool) error {
	// ContainsRune finds invalid UTF-8 too.
	if strings.ContainsRune(text, utf8.RuneError) {
		return errors.New("this is not Unicode text; save it as UTF-8")
	}
	if strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsControl(r) && (!lines || !strings.ContainsRune("\t\r\n", r))
	}) {
		return errors.New("line breaks and control characters are not allowed")
	}
	return nil
}

// quote makes a value safe and short for a message. Backslashes stay single, as the user typed them.
func quote(text string) string {
	const most = 80
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return strings.ReplaceAll(strconv.Quote(text), `\\`, `\`)
}

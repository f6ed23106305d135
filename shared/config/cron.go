package config

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// cron is a parsed cron(...) expression. Its lists are sorted.
type cron struct {
	times         []time.Duration // since midnight
	months, years []int
	firesOn       func(date time.Time) bool
}

// cronField describes one of the six fields.
type cronField struct {
	name        string
	least, most int
	names       string // of the values from least on
	noStep      bool
	noWrap      bool
}

var (
	minuteField  = cronField{name: "minute", most: 59}
	hourField    = cronField{name: "hour", most: 23}
	dateField    = cronField{name: "day of the month", least: 1, most: 31}
	monthField   = cronField{name: "month", least: 1, most: 12, names: "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"}
	weekdayField = cronField{name: "day of the week", least: 1, most: 7, names: "SUN MON TUE WED THU FRI SAT", noStep: true}
	yearField    = cronField{name: "year", least: 1970, most: 2199, noWrap: true}

	cronRange   = regexp.MustCompile(`^(?:\*|(\w+)(?:-(\w+))?)(?:/(\d+))?$`)
	specialDate = regexp.MustCompile(`^(?:LW|(\d+)W|L(?:-([12]?\d|30))?)$`)
	specialDay  = regexp.MustCompile(`^(\w+)(?:L|#([1-5]))$`)
)

func parseCron(words []string) (cron, error) {
	if len(words) != 6 {
		return cron{}, errors.New(
			"use six fields with one space between them: cron(MINUTE HOUR DAY-OF-MONTH MONTH DAY-OF-WEEK YEAR)")
	}
	var c cron
	var daysErr, monthsErr, yearsErr error
	minutes, minutesErr := minuteField.list(words[0])
	hours, hoursErr := hourField.list(words[1])
	switch date, weekday := strings.ToUpper(words[2]), strings.ToUpper(words[4]); {
	case (date == "?") == (weekday == "?"):
		daysErr = errors.New(
			"put ? for exactly one of the day of the month and the day of the week, as in cron(30 2 * * ? *)")
	case date == "?":
		c.firesOn, daysErr = daysOfWeek(weekday)
	default:
		c.firesOn, daysErr = daysOfMonth(date)
	}
	c.months, monthsErr = monthField.list(words[3])
	c.years, yearsErr = yearField.list(words[5])
	if err := cmp.Or(minutesErr, hoursErr, daysErr, monthsErr, yearsErr); err != nil {
		return cron{}, err
	}
	for _, h := range hours {
		for _, m := range minutes {
			c.times = append(c.times, time.Duration(60*h+m)*time.Minute)
		}
	}
	return c, nil
}

// dates yields the midnights, in UTC, of the days on which c fires, from the day of from on.
func (c cron) dates(from time.Time) iter.Seq[time.Time] {
	from = from.UTC().Truncate(day)
	return func(yield func(time.Time) bool) {
		first, _ := slices.BinarySearch(c.years, from.Year())
		for _, y := range c.years[first:] {
			for _, m := range c.months {
				start := time.Date(y, time.Month(m), 1, 0, 0, 0, 0, time.UTC)
				for date := start; int(date.Month()) == m; date = date.Add(day) {
					if !date.Before(from) && c.firesOn(date) && !yield(date) {
						return
					}
				}
			}
		}
	}
}

func daysOfMonth(text string) (func(time.Time) bool, error) {
	parts := specialDate.FindStringSubmatch(text)
	switch {
	case parts == nil:
		days, err := dateField.list(text)
		return func(date time.Time) bool { return slices.Contains(days, date.Day()) }, err
	case text == "LW":
		return func(date time.Time) bool { return isNearestWorkday(date, lastDay(date)) }, nil
	case parts[1] == "":
		before, _ := strconv.Atoi(parts[2]) // 0 for L alone
		return func(date time.Time) bool { return date.Day() == lastDay(date)-before }, nil
	}
	n, err := dateField.value(parts[1])
	return func(date time.Time) bool { return isNearestWorkday(date, n) }, err
}

func daysOfWeek(text string) (func(time.Time) bool, error) {
	if text == "L" { // alone, it is the last day of the week
		text = "SAT"
	}
	parts := specialDay.FindStringSubmatch(text)
	if parts == nil {
		days, err := weekdayField.list(text)
		return func(date time.Time) bool { return slices.Contains(days, int(date.Weekday())+1) }, err
	}
	weekday, err := weekdayField.value(parts[1])
	nth, _ := strconv.Atoi(parts[2]) // 0 for the last
	return func(date time.Time) bool {
		return int(date.Weekday())+1 == weekday && (nth == (date.Day()+6)/7 || nth == 0 && date.Day()+7 > lastDay(date))
	}, err
}

func lastDay(date time.Time) int { return date.AddDate(0, 1, -date.Day()).Day() }

// isNearestWorkday reports whether date is the Monday to Friday nearest to day n, within its month.
func isNearestWorkday(date time.Time, n int) bool {
	last := lastDay(date)
	if n > last {
		return false
	}
	switch weekday := date.AddDate(0, 0, n-date.Day()).Weekday(); {
	case weekday == time.Saturday && n == 1:
		n += 2
	case weekday == time.Saturday:
		n--
	case weekday == time.Sunday && n == last:
		n -= 2
	case weekday == time.Sunday:
		n++
	}
	return date.Day() == n
}

// list reads values, ranges and steps between commas. A range such as 22-2 wraps around.
func (f cronField) list(text string) ([]int, error) {
	var values []int
	for member := range strings.SplitSeq(strings.ToUpper(text), ",") {
		parts := cronRange.FindStringSubmatch(member)
		if parts == nil || f.noStep && parts[3] != "" {
			return nil, f.invalid(member)
		}
		first, last, step := f.least, f.most, 1
		var errs [3]error
		if parts[1] != "" {
			first, errs[0] = f.value(parts[1])
		}
		if parts[2] != "" {
			last, errs[1] = f.value(parts[2])
		} else if parts[1] != "" && parts[3] == "" {
			last = first
		}
		if parts[3] != "" {
			step, errs[2] = strconv.Atoi(parts[3])
		}
		if errors.Join(errs[:]...) != nil || step < 1 || step > f.most || f.noWrap && last < first {
			return nil, f.invalid(member)
		}
		span := f.most - f.least + 1
		for i := 0; i <= (last-first+span)%span; i += step {
			values = append(values, f.least+(first-f.least+i)%span)
		}
	}
	slices.Sort(values)
	return slices.Compact(values), nil
}

func (f cronField) value(text string) (int, error) {
	if i := slices.Index(strings.Fields(f.names), text); i >= 0 {
		return f.least + i, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < f.least || n > f.most {
		return 0, f.invalid(text)
	}
	return n, nil
}

func (f cronField) invalid(text string) error {
	values := fmt.Sprintf("%d-%d", f.least, f.most)
	if f.names != "" {
		values += " or " + f.names[:3] + "-" + f.names[len(f.names)-3:]
	}
	if !f.noStep {
		values += fmt.Sprintf(", steps as in %d/2", f.least)
	}
	if strings.ContainsAny(text, "LW#") && (f == dateField || f == weekdayField) {
		values += "; a day with L, W or # stands alone"
	}
	return fmt.Errorf("%s is no %s; use %s", quote(text), f.name, values)
}

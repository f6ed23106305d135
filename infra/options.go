package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/mail"
	"regexp"
	"strconv"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

const (
	// maxHostGroups keeps the queues' URLs well within the 4 KB of a function's environment.
	maxHostGroups = 16
	// Lambda's bounds on the MaximumConcurrency of one event source mapping.
	minMappingConcurrency = 2
	maxMappingConcurrency = 1000
)

// stackName leaves room for the suffixes in a queue's name, which has 80 characters at most.
var stackName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,39}$`)

// options are the validated context values.
type options struct {
	stack, config, arch          string
	contact, alarmEmail          string
	dailyBudget                  float64
	render                       bool
	hostGroups, fetchConcurrency int
	resendAfter, visitTime       time.Duration
}

// readOptions accepts each value as text, which -c gives, or as a number, which cdk.json may hold.
func readOptions(context func(key string) any) (options, error) {
	var problems []error
	text := func(key string) string {
		if value := context(key); value != nil {
			return fmt.Sprint(value)
		}
		return ""
	}
	require := func(ok bool, key, advice string, args ...any) {
		if !ok {
			problems = append(problems, fmt.Errorf("context value %s=%q: use %s", key, text(key), fmt.Sprintf(advice, args...)))
		}
	}
	count := func(key string, fallback, least, most int, why string) int {
		n, err := strconv.Atoi(cmp.Or(text(key), strconv.Itoa(fallback)))
		ok := err == nil && least <= n && n <= most
		require(ok, key, "a whole number from %d to %d%s", least, most, why)
		if !ok {
			return fallback
		}
		return n
	}
	duration := func(key string, most time.Duration) time.Duration {
		if text(key) == "" {
			return 0
		}
		d, err := time.ParseDuration(text(key))
		require(err == nil && 0 < d && d <= most, key, "a duration such as 30s, above zero and at most %v", most)
		return d
	}

	o := options{stack: cmp.Or(text("stack"), "weft"), config: text("config"), arch: cmp.Or(text("arch"), "arm64")}
	require(stackName.MatchString(o.stack), "stack", "up to 40 letters, digits and dashes, with a letter first")
	require(o.arch == "arm64" || o.arch == "amd64", "arch", "arm64 or amd64")
	o.hostGroups = count("hostGroups", 4, 1, maxHostGroups, "")
	least := minMappingConcurrency * o.hostGroups
	o.fetchConcurrency = count("fetchConcurrency", least, least, maxMappingConcurrency*o.hostGroups,
		fmt.Sprintf(", since Lambda gives each host group %d to %d", minMappingConcurrency, maxMappingConcurrency))
	tuning := model.AWSTuning()
	o.resendAfter = duration("resendAfter", time.Hour)
	// fetch's timeout must cover the visit, its last request and its commit.
	o.visitTime = duration("visitTime", model.FetchTimeout-tuning.Request-model.CommitTime)
	o.contact, o.alarmEmail = text("contact"), text("alarmEmail")
	address, err := mail.ParseAddress(o.alarmEmail)
	require(o.alarmEmail == "" || (err == nil && address.Address == o.alarmEmail), "alarmEmail",
		"one email address, such as ops@example.org")
	o.dailyBudget, err = strconv.ParseFloat(cmp.Or(text("dailyBudget"), "10"), 64)
	require(err == nil && 0 < o.dailyBudget && o.dailyBudget < 1e9, "dailyBudget",
		"a number of US dollars above zero, such as 10")
	o.render, err = strconv.ParseBool(cmp.Or(text("render"), "false"))
	require(err == nil, "render", "true or false")
	return o, errors.Join(problems...)
}

// concurrency is a host group's part of fetchConcurrency.
func (o options) concurrency(group int) int {
	return (o.fetchConcurrency + o.hostGroups - 1 - group) / o.hostGroups
}

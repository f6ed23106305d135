package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
)

// Flags holds the settings given on a command line. File.Settings validates them.
type Flags struct {
	values []*flagValue
}

// AddFlags defines a flag in fs for each of the named keys or, with no names, for every key that has one.
func AddFlags(fs *pflag.FlagSet, names ...string) *Flags {
	flags, defaults := &Flags{}, shownDefaults()
	for i := range keys {
		k := &keys[i]
		if k.help == "" || (len(names) > 0 && !slices.Contains(names, k.name)) {
			continue
		}
		value := &flagValue{key: k}
		flag := fs.VarPF(value, k.flag(), "", k.help)
		flag.DefValue = defaults[k.name]
		if k.shape == boolean {
			flag.NoOptDefVal = "true"
		}
		flags.values = append(flags.values, value)
	}
	return flags
}

// shownDefaults formats the defaults that --help mentions.
func shownDefaults() map[string]string {
	d := Default()
	return map[string]string{
		"scope":              d.Scope,
		"types":              strings.Join(d.Types, ","),
		"delay":              formatDuration(d.Delay),
		"per_host":           strconv.Itoa(d.PerHost),
		"timeout":            formatDuration(d.Timeout),
		"patience":           formatDuration(d.Patience),
		"max_pages":          humanize.Comma(int64(d.MaxPages)),
		"max_pages_per_host": humanize.Comma(int64(d.MaxPagesPerHost)),
		"max_depth":          strconv.Itoa(d.MaxDepth),
		"max_size":           strings.ReplaceAll(humanize.Bytes(uint64(d.MaxSize)), " ", ""),
		"user_agent":         d.UserAgent,
		"sitemaps":           strconv.FormatBool(d.Sitemaps),
		"nofollow":           d.Nofollow,
		"render":             d.Render,
		"retention":          formatDuration(d.Retention),
		"min_age":            formatDuration(d.MinAge),
		"max_age":            formatDuration(d.MaxAge),
		"precheck":           d.Precheck,
		"notify_on":          strings.Join(d.NotifyOn, ","),
		"max_cost":           humanize.Ftoa(d.MaxCost),
	}
}

func (f *Flags) assignments() ([]assignment, error) {
	if f == nil {
		return nil, nil
	}
	var all []assignment
	for _, value := range f.values {
		if len(value.given) == 0 {
			continue
		}
		a := assignment{key: value.key}
		for _, text := range value.given {
			v := item{text: text}
			if a.key.shape == named {
				name, rest, ok := strings.Cut(text, a.key.separator)
				if !ok {
					return nil, a.key.invalid(v, fmt.Errorf("put %q between the name and the value", a.key.separator))
				}
				v = item{name: strings.TrimSpace(name), text: rest}
			}
			a.items = append(a.items, v)
		}
		all = append(all, a)
	}
	return all, nil
}

// flagValue accepts any text, because pflag would print an invalid value, which may be secret.
type flagValue struct {
	key   *key
	given []string
}

func (v *flagValue) Set(text string) error {
	v.given = append(v.given, text)
	return nil
}

func (v *flagValue) String() string {
	if v.key.credentials {
		return ""
	}
	return strings.Join(v.given, ",")
}

func (v *flagValue) Type() string {
	if v.key.shape == boolean {
		return "bool"
	}
	return "value"
}

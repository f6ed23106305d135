package fetch

import (
	"errors"
	"maps"
	"slices"
)

// Failures is the error of a batch of tickets. It holds the error of each host that failed, and the tickets of the
// other hosts are done with.
type Failures map[string]error

// Error gives each distinct cause once.
func (f Failures) Error() string {
	causes := slices.CompactFunc(f.Unwrap(), func(a, b error) bool { return a.Error() == b.Error() })
	return errors.Join(causes...).Error()
}

// Unwrap returns the causes, in the order of their hosts.
func (f Failures) Unwrap() (causes []error) {
	for _, host := range slices.Sorted(maps.Keys(f)) {
		causes = append(causes, f[host])
	}
	return causes
}

// FailureOf returns the part of Handle's error that concerns a host, or nil if none does.
func FailureOf(host string, err error) error {
	if f, ok := errors.AsType[Failures](err); ok {
		return f[host]
	}
	return err
}

func (f Failures) add(err error, hosts ...string) {
	for _, host := range hosts {
		if err != nil {
			f[host] = errors.Join(f[host], err)
		}
	}
}

// take empties f, and returns what it held, or nil.
func (f Failures) take() error {
	if len(f) == 0 {
		return nil
	}
	defer clear(f)
	return maps.Clone(f)
}

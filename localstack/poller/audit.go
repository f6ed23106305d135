package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"maps"
	"slices"
	"sync"

	"github.com/weftcrawl/weft/localstack/iam"
)

// audit identifies callers by their access keys, and records the faults that must fail the run.
type audit struct {
	// owners has the keys that may do anything: that of the tests and the poller itself, and those
	// of the roles that the CDK's command line assumes with it.
	owners sync.Map

	mu      sync.Mutex
	callers map[string]caller
	faults  map[string]int
}

type caller struct {
	name string
	role *iam.Role
	// advise makes the report list this caller's unused permissions.
	advise bool
	// urgent puts this caller's calls ahead of the others.
	urgent bool
}

func newAudit(owner string) *audit {
	a := &audit{callers: map[string]caller{}, faults: map[string]int{}}
	a.trust(owner)
	return a
}

func (a *audit) trust(key string) { a.owners.Store(key, true) }

// issue returns a new access key for a function.
func (a *audit) issue(c caller) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	key := "TEST" + rand.Text()[:16]
	a.callers[key] = c
	return key
}

func (a *audit) hurry(key string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	c := a.callers[key]
	c.urgent = true
	a.callers[key] = c
}

// check holds what a call needs against its caller's role.
func (a *audit) check(call iam.Call, needs func() ([]iam.Need, error)) error {
	if _, trusted := a.owners.Load(call.Key); trusted {
		return nil
	}
	c := a.caller(call.Key)
	all, err := needs()
	if err == nil {
		err = c.role.Check(all...)
	}
	if err != nil {
		err = fmt.Errorf("denied to %s: %w", c.name, err)
		a.fault(err)
	}
	return err
}

func (a *audit) caller(key string) caller {
	a.mu.Lock()
	defer a.mu.Unlock()
	if c, ok := a.callers[key]; ok {
		return c
	}
	return caller{name: "an unknown caller", role: &iam.Role{}}
}

func (a *audit) fault(err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.faults[err.Error()]++
	if a.faults[err.Error()] == 1 {
		log.Print(err)
	}
}

// report lists the permissions that no call used, and returns an error if there was a fault.
func (a *audit) report(w io.Writer) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	var lines []string
	for _, c := range a.callers {
		if c.advise {
			for _, grant := range c.role.Unused() {
				lines = append(lines, fmt.Sprintf("allowed to %s, but not used: %s", c.name, grant))
			}
		}
	}
	slices.Sort(lines)
	for _, fault := range slices.Sorted(maps.Keys(a.faults)) {
		lines = append(lines, fmt.Sprintf("FAIL (%d times): %s", a.faults[fault], fault))
	}
	for _, line := range lines {
		fmt.Fprintln(w, line)
	}
	if len(a.faults) > 0 {
		return fmt.Errorf("%d denials or faults; see the lines that begin with FAIL", len(a.faults))
	}
	fmt.Fprintf(w, "IAM: no call of %d functions was denied\n", len(a.callers))
	return nil
}

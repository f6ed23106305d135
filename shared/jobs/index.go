package jobs

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// entry is what a manager keeps in memory of a job.
type entry struct {
	id, key string
	created time.Time
	// opened is closed once Start has stored the job or has failed to, and ended once it is no longer Running.
	opened, ended chan struct{}
	// expires is guarded by the index.
	expires time.Time

	// writing is held to change the job's record, and guards dismiss, which ends the job's workers.
	writing sync.Mutex
	dismiss context.CancelFunc
	workers sync.WaitGroup
}

func (e *entry) running() bool {
	select {
	case <-e.ended:
		return false
	default:
		return true
	}
}

// index holds the entries of the stored jobs, and bounds their number.
type index struct {
	maxOpen, maxKept int

	mu          sync.Mutex
	byID, byKey map[string]*entry
	open        int
}

func newIndex(maxOpen, maxKept int) *index {
	return &index{maxOpen: maxOpen, maxKept: maxKept, byID: map[string]*entry{}, byKey: map[string]*entry{}}
}

// admit adds a new job if there is room, unless it finds one with the same idempotency key.
func (x *index) admit(record *model.Job) (e *entry, isNew bool, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	switch same := x.byKey[record.IdempotencyKey]; {
	case same != nil && time.Now().Before(same.expires):
		return same, false, nil
	case x.open >= x.maxOpen:
		return nil, false, fmt.Errorf("%w: %d are running; wait for one to end, or cancel one", ErrTooMany, x.open)
	case len(x.byID) >= x.maxKept:
		return nil, false, fmt.Errorf("%w: %d are kept; wait for one to expire", ErrTooMany, len(x.byID))
	}
	return x.add(record), true, nil
}

// restore adds a stored job, whatever the bounds.
func (x *index) restore(record *model.Job) *entry {
	x.mu.Lock()
	defer x.mu.Unlock()
	e := x.add(record)
	close(e.opened)
	return e
}

func (x *index) add(record *model.Job) *entry {
	e := &entry{
		id: record.ID, key: record.IdempotencyKey, created: record.Created, expires: record.Expires,
		opened: make(chan struct{}), ended: make(chan struct{}), dismiss: func() {},
	}
	x.byID[e.id] = e
	if e.key != "" {
		x.byKey[e.key] = e
	}
	x.open++
	return e
}

// find returns nil for a job that is unknown or has expired.
func (x *index) find(id string) *entry {
	x.mu.Lock()
	defer x.mu.Unlock()
	if e := x.byID[id]; e != nil && time.Now().Before(e.expires) {
		return e
	}
	return nil
}

func (x *index) where(test func(*entry) bool) (found []*entry) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, e := range x.byID {
		if test(e) {
			found = append(found, e)
		}
	}
	return found
}

// end notes that a job is no longer Running.
func (x *index) end(e *entry, expires time.Time) {
	x.mu.Lock()
	defer x.mu.Unlock()
	e.expires = expires
	if e.running() {
		x.open--
		close(e.ended)
	}
}

// discard makes a job expire now.
func (x *index) discard(e *entry) { x.end(e, time.Time{}) }

func (x *index) remove(e *entry) {
	x.mu.Lock()
	defer x.mu.Unlock()
	delete(x.byID, e.id)
	if x.byKey[e.key] == e {
		delete(x.byKey, e.key)
	}
}

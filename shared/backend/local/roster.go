package local

import (
	"sync"

	"github.com/weftcrawl/weft/shared/model"
)

// roster says which sources a server works on, and tells those who wait for a run what happens to it.
type roster struct {
	// jobs and others say whether the sources of jobs are served, and the others that chosen does not name.
	jobs, others bool

	mu       sync.Mutex
	chosen   map[string]bool
	watchers map[model.RunID]chan error
}

func newRoster(duties Duties) *roster {
	return &roster{
		jobs: duties.Jobs, others: duties.Schedules != nil,
		chosen: map[string]bool{}, watchers: map[model.RunID]chan error{},
	}
}

func (r *roster) serves(source string) bool {
	if model.IsJob(source) {
		return r.jobs
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	served, chosen := r.chosen[source]
	return served || (!chosen && r.others)
}

func (r *roster) set(source string, served bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.chosen[source] = served
}

// watch returns a channel that gets nil after a run's steps, and its failure. A run has one watcher at a time.
func (r *roster) watch(id model.RunID) (news <-chan error, stop func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	mine := r.watchers[id]
	if mine == nil {
		mine = make(chan error, 1)
		r.watchers[id] = mine
	}
	return mine, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.watchers, id)
	}
}

func (r *roster) signal(id model.RunID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case r.watchers[id] <- nil:
	default:
	}
}

// fail stops the work on a user's source. A job stays served, so that its hosts drop it once its watcher has stopped it.
// A failure that no watcher takes comes again when the step is tried again.
func (r *roster) fail(id model.RunID, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !model.IsJob(id.Source) {
		r.chosen[id.Source] = false
	}
	if news := r.watchers[id]; news != nil {
		select {
		case <-news:
		default:
		}
		news <- err
	}
}

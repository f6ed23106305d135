package local

import (
	"sync"

	"github.com/weftcrawl/weft/shared/model"
)

// roster says which sources a server works on, and tells those who wait for a run what happens to it.
type roster struct {
	// jobs and others say whether the sources of jobs are served, and the others that chosen does not name.
	jobs, others bool

	mu      sync.Mutex
	chosen  map[string]bool
	watched map[model.RunID]chan error
}

func newRoster(duties Duties) *roster {
	return &roster{
		jobs: duties.Jobs, others: duties.Schedules != nil,
		chosen: map[string]bool{}, watched: map[model.RunID]chan error{},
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

// watch begins to keep a run's news.
func (r *roster) watch(id model.RunID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.watched[id] == nil {
		r.watched[id] = make(chan error, 1)
	}
}

// news returns the channel that gets nil after a watched run's steps, and its failure.
func (r *roster) news(id model.RunID) <-chan error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.watched[id]
}

func (r *roster) forget(id model.RunID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.watched, id)
}

func (r *roster) signal(id model.RunID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case r.watched[id] <- nil:
	default:
	}
}

// fail stops the work on a user's source. A job stays served, so that its hosts drop it once it has ended.
func (r *roster) fail(id model.RunID, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !model.IsJob(id.Source) {
		r.chosen[id.Source] = false
	}
	if news := r.watched[id]; news != nil {
		select {
		case <-news:
		default:
		}
		news <- err
	}
}

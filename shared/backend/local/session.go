package local

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// longPoll is how long the server keeps a guest's call waiting for the end of its run.
const longPoll = time.Second

var errServerGone = errors.New("the weft serve that was working on the run has ended")

// session is a server's work on a run that guests have handed to it.
type session struct {
	stop context.CancelFunc
	// done is closed once err is set, and the guests' credentials are forgotten.
	done chan struct{}
	err  error
}

// answerGuest serves a guest's call. A server that is still starting gets a moment.
func (own *owner) answerGuest(ctx context.Context, q request, r *reply) error {
	s := own.server.Load()
	switch {
	case s == nil && own.serves:
		return model.Sleep(ctx, lockRetry)
	case q.Method == callRelease:
		if s != nil {
			s.release(q.Run)
		}
		return nil
	case s == nil:
		return errServerGone
	}
	work, err := s.attend(ctx, q)
	if err != nil {
		return err
	}
	select {
	case <-time.After(longPoll):
		return nil
	case <-work.done:
	}
	// Only the session's own stop cancels it: another guest has left, and this one's next call takes the run up again.
	if errors.Is(work.err, context.Canceled) {
		return nil
	}
	r.Ended = work.err == nil
	return work.err
}

// attend returns the run's session, and starts one if there is none. A guest's first call brings new seeds or settings.
func (s *Server) attend(ctx context.Context, q request) (*session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return nil, errServerGone
	}
	work := s.sessions[q.Run]
	released := work == nil || (work.over() && errors.Is(work.err, context.Canceled))
	if q.Method == callFollow && !released {
		return work, nil
	}
	s.Lend(q.Run, q.Credentials)
	s.roster.set(q.Run.Source, true)
	if work == nil || work.over() {
		maps.DeleteFunc(s.sessions, func(id model.RunID, old *session) bool { return id.Source == q.Run.Source && old.over() })
		work = s.startSession(q.Run)
		s.sessions[q.Run] = work
	}
	return work, s.follower.Adopt(ctx, q.Run)
}

func (w *session) over() bool {
	select {
	case <-w.done:
		return true
	default:
		return false
	}
}

func (s *Server) startSession(id model.RunID) *session {
	ctx, stop := context.WithCancel(s.life)
	work := &session{stop: stop, done: make(chan struct{})}
	go func() {
		defer close(work.done)
		defer stop()
		defer s.TakeBack(id)
		if work.err = s.Follow(ctx, id); work.err == nil {
			work.err = s.stages.Sweep.WrapUp(s.life, id)
			return
		}
		s.roster.set(id.Source, false)
		s.drain(id)
	}()
	return work
}

// drain waits a moment for a run's last visits, and for the later stages to make rows of what they have fetched.
func (s *Server) drain(id model.RunID) {
	ctx, cancel := context.WithTimeout(s.life, drainTime)
	defer cancel()
	for model.Sleep(ctx, lockRetry) == nil {
		ledger, _ := s.store.Ledger(ctx, id) // a failure to read only ends the wait
		if open, _ := s.store.HasSegments(ctx, id); !open && ledger.Visits() == 0 {
			return
		}
	}
}

// release stops the work on a run whose guest has been interrupted.
func (s *Server) release(id model.RunID) {
	s.mu.Lock()
	work := s.sessions[id]
	s.mu.Unlock()
	if work != nil {
		work.stop()
		<-work.done
	}
}

func (s *Server) endSessions() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.end()
	for _, work := range s.sessions {
		<-work.done
	}
}

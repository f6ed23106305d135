package local

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/stage"
)

const (
	sweepEvery = 2 * time.Second
	// followEvery is how often a run is looked at while none of its steps ends.
	followEvery = 500 * time.Millisecond
)

// Duties is what a Server does besides the runs that other processes hand to it.
type Duties struct {
	// Schedules, if it is not nil, has the settings of the user's sources, with their credentials expanded. The server
	// then works on all of those sources as a stack does: it starts their recrawls and the rechecks of 410s, and waits
	// for retries however long they take.
	Schedules map[string]config.Settings
	// Jobs is set if it works on the sources of jobs.
	Jobs bool
}

// Server is the crawler of a process that owns a folder for long, and works on many runs at once.
type Server struct {
	*Crawler
	follower  stage.Follower
	roster    *roster
	timetable *timetable

	// life ends with Run. The sessions last no longer.
	life     context.Context
	end      context.CancelFunc
	mu       sync.Mutex
	sessions map[model.RunID]*session
}

// NewServer returns the server of a folder that was opened with Options.Serves.
func NewServer(ctx context.Context, f *Folder, ports stage.Backend, duties Duties) (s *Server, err error) {
	s = &Server{roster: newRoster(duties), sessions: map[model.RunID]*session{}}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	ports.Only, ports.OnRequest, ports.Blame = s.roster.serves, duties.Schedules == nil, s.blame
	s.Crawler = newCrawler(ports)
	s.follower = stage.Follower{Env: s.stages.Env}
	if s.timetable, err = newTimetable(ctx, s, duties.Schedules); err != nil {
		return nil, err
	}
	if err := s.stages.Sweep.Resume(ctx); err != nil {
		return nil, err
	}
	if own, ok := f.closer.(*owner); ok {
		own.server.Store(s)
	}
	return s, nil
}

// Stages returns the stages that the server drives.
func (s *Server) Stages() *pipeline.Pipeline { return s.stages }

// Run works until ctx ends, or the folder fails.
func (s *Server) Run(ctx context.Context) error {
	defer s.endSessions()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		r := s.newRunner()
		r.check = func(context.Context) (bool, error) { return false, nil }
		r.every = func() time.Duration { return time.Hour }
		r.stepped = s.roster.signal
		return r.run(ctx)
	})
	// The sweep may wait for a source's webhook, which must not hold up the other runs.
	group.Go(func() error {
		for wait := checkEvery; model.Sleep(ctx, wait) == nil; wait = sweepEvery {
			err := errors.Join(s.stages.Sweep.Sweep(ctx), s.adoptPaused(ctx), s.timetable.tick(ctx))
			if fatal(err) {
				return err
			} else if err != nil {
				s.stages.Env.Log.Warn("the sweep has failed, and will try again", "error", err)
			}
		}
		return ctx.Err()
	})
	return group.Wait()
}

// adoptPaused lets the runs of paused sources end, also those that nobody follows. They make no more requests, so they
// need no credentials.
func (s *Server) adoptPaused(ctx context.Context) error {
	sources, err := s.store.Sources(ctx)
	for _, source := range sources {
		if source.Paused {
			err = errors.Join(err, s.adopt(ctx, source))
		}
	}
	return err
}

// adopt begins to work on a source, unless the server does already.
func (s *Server) adopt(ctx context.Context, source *model.Source) error {
	if s.roster.serves(source.Name) {
		return nil
	}
	s.roster.set(source.Name, true)
	return s.follower.Adopt(ctx, source.LastRun())
}

// fatal reports whether an error leaves no run able to go on.
func fatal(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, ErrDiskFull) || errors.Is(err, ErrTables)
}

// blame keeps one run's error from stopping the others.
func (s *Server) blame(id model.RunID, err error) error {
	if fatal(err) {
		return err
	}
	s.stages.Env.Log.Warn("a run cannot go on", "source", id.Source, "run", id.Number, "error", err)
	s.roster.fail(id, err)
	return nil
}

// Follow waits for the end of a run that the server works on, and returns its failure if it has one. It ends a run
// that would have to wait for longer than its patience.
func (s *Server) Follow(ctx context.Context, id model.RunID) error {
	news := s.roster.news(id)
	ticker := time.NewTicker(followEvery)
	defer ticker.Stop()
	for quiet := false; ; {
		ledger, ended, err := s.follower.FinishIfDone(ctx, id)
		if err == nil && !ended && quiet {
			err = s.follower.StopIfStalled(ctx, ledger)
		}
		if ended || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-news:
			if err != nil {
				return err
			}
			quiet = false
		case <-ticker.C:
			quiet = true
		}
	}
}

// Lend prepares for following a run. It keeps the expanded credentials until TakeBack, and returns a copy that is safe
// to store.
func (s *Server) Lend(id model.RunID, c config.Credentials) config.Credentials {
	s.roster.watch(id)
	return s.vault.lend(id.Source, c)
}

// TakeBack undoes Lend.
func (s *Server) TakeBack(id model.RunID) {
	s.roster.forget(id)
	s.vault.takeBack(id.Source)
	s.stages.Env.ForgetPlans(id)
}

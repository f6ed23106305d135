package backend

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/stage/seed"
)

// Duties is what a Server is to do.
type Duties struct {
	// File is nil if there is no settings file.
	File *config.File
	// Schedule runs the schedules of the file's sources on a data folder, as a stack does.
	Schedule bool
	// Jobs is nil if the server takes no jobs.
	Jobs *jobs.Options
}

// Server works on a backend for as long as weft serve runs. On a data folder it also does the work of the runs that
// other commands start meanwhile.
type Server struct {
	// Jobs is nil unless the Duties asked for it.
	Jobs *jobs.Manager
	// Unfit says why some sources are left out, and Scheduled is how many of the others have a schedule.
	Unfit     map[string]error
	Scheduled int
	Close     func()

	// crawler is nil for a stack.
	crawler *local.Server
}

// NewServer takes up what the last server has left. The backend must have been opened ToServe.
func NewServer(ctx context.Context, b *Backend, duties Duties) (s *Server, err error) {
	s = &Server{Unfit: map[string]error{}}
	ports := jobs.Backend{Reader: b.Reader, PollEvery: max(b.PollEvery(), 100*time.Millisecond)}
	if b.Remote() {
		w := &watcher{pipeline.New(b.ports)}
		ports.Env, ports.Crawler, s.Close = w.stages.Env, stackJobs{w}, w.Close
	} else {
		own := local.Duties{Jobs: duties.Jobs != nil}
		if duties.Schedule {
			own.Schedules = s.fitSources(ctx, duties.File, b.Warn)
		}
		if s.crawler, err = local.NewServer(ctx, b.folder, b.ports, own); err != nil {
			return nil, err
		}
		ports.Env, ports.Crawler, s.Close = s.crawler.Stages().Env, folderJobs{s.crawler}, s.crawler.Close
	}
	if duties.Jobs != nil {
		s.Jobs, err = jobs.New(ctx, ports, *duties.Jobs)
	}
	return s, err
}

// fitSources returns the settings of the sources that can be crawled, with their credentials expanded.
func (s *Server) fitSources(ctx context.Context, file *config.File, warn func(string)) map[string]config.Settings {
	sources := map[string]config.Settings{}
	for _, name := range file.Names() {
		settings, err := file.Settings(name, config.Default(), nil)
		if err == nil {
			settings.Credentials, err = localCredentials(ctx, settings)
		}
		if err != nil {
			s.Unfit[name] = err
			warn(fmt.Sprintf("Warning: source %s is left out: %s", name, err))
			continue
		}
		if settings.Scope == config.ScopeWeb && settings.Contact == "" {
			warn("Warning: source " + name + " has scope web, and reaches sites that do not know you. " +
				"Set contact, so that they can.")
		}
		sources[name] = settings
		if settings.Schedule != "" {
			s.Scheduled++
		}
	}
	return sources
}

// Run works until ctx ends.
func (s *Server) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	if s.crawler != nil {
		group.Go(func() error { return s.crawler.Run(ctx) })
	}
	if s.Jobs != nil {
		group.Go(func() error { return s.Jobs.Run(ctx) })
	}
	return group.Wait()
}

// folderJobs is the jobs.Crawler of a data folder.
type folderJobs struct{ *local.Server }

func (f folderJobs) Lend(ctx context.Context, id model.RunID, s config.Settings) (config.Credentials, error) {
	expanded, err := localCredentials(ctx, s)
	if err != nil {
		return config.Credentials{}, err
	}
	return f.Server.Lend(id, expanded), nil
}

func (f folderJobs) Start(ctx context.Context, in seed.Request) (model.RunID, error) {
	return f.Stages().Seed.Open(ctx, in)
}

// stackJobs is the jobs.Crawler of a stack, whose functions find the credentials in the run's record.
type stackJobs struct{ *watcher }

func (stackJobs) Lend(_ context.Context, _ model.RunID, s config.Settings) (config.Credentials, error) {
	return stackCredentials(s)
}

func (stackJobs) TakeBack(model.RunID) {}

package backend

import (
	"context"
	"fmt"
	"os"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage/seed"
)

func (b *Backend) folderCrawler(ctx context.Context, in *seed.Request) (c crawler, err error) {
	s := &in.Settings
	if in.Kind == model.Reparse {
		// A reparse makes no request. It needs only the parameters' names, to keep them out of links.
		s.Credentials = config.Credentials{Params: s.Credentials.Blank().Params}
	} else {
		if s.Scope == config.ScopeWeb && s.Contact == "" {
			b.Warn("Warning: scope web reaches sites that do not know you. Give --contact, so that they can.")
		}
		if s.Credentials, err = localCredentials(ctx, *s); err != nil {
			return nil, err
		}
	}
	return local.NewCrawler(ctx, b.ports, in.Source, map[string]config.Credentials{in.Source: s.Credentials})
}

// localCredentials returns the credentials with their secrets filled in. It tries them and looks for the
// browser, so that a mistake shows before any request.
func localCredentials(ctx context.Context, s config.Settings) (credentials config.Credentials, err error) {
	if s.Render != config.RenderNever {
		if _, err := browser.Find(); err != nil {
			return credentials, badInputf("render %s: %w", s.Render, err)
		}
	}
	s.Credentials, err = s.Credentials.Expand(func(kind, name string) (string, error) {
		if kind == "ssm" {
			return aws.Parameter(ctx, name)
		}
		value, ok := os.LookupEnv(name)
		if !ok {
			return "", fmt.Errorf("the environment variable %s is not set", name)
		}
		return value, nil
	})
	if err != nil {
		return s.Credentials, BadInput(err)
	}
	client, err := httpclient.New(httpclient.Options{Settings: s})
	if err != nil {
		return s.Credentials, BadInput(err)
	}
	client.Close()
	return s.Credentials, nil
}

// Scheduler runs the schedules of a settings file's sources on a data folder, as a stack does.
type Scheduler struct {
	*local.Crawler
	sources map[string]config.Settings
	// Unfit says why some sources are left out, and Scheduled is how many of the others have a schedule.
	Unfit     map[string]error
	Scheduled int
}

// NewScheduler checks every source's settings. The backend must have been opened ToStart.
func (b *Backend) NewScheduler(ctx context.Context, file *config.File) (s *Scheduler, err error) {
	s = &Scheduler{sources: map[string]config.Settings{}, Unfit: map[string]error{}}
	credentials := map[string]config.Credentials{}
	for _, name := range file.Names() {
		settings, err := file.Settings(name, config.Default(), nil)
		if err == nil {
			settings.Credentials, err = localCredentials(ctx, settings)
		}
		if err != nil {
			s.Unfit[name] = err
			b.Warn(fmt.Sprintf("Warning: source %s is left out: %s", name, err))
			continue
		}
		if settings.Scope == config.ScopeWeb && settings.Contact == "" {
			b.Warn("Warning: source " + name + " has scope web, and reaches sites that do not know you. " +
				"Set contact, so that they can.")
		}
		s.sources[name], credentials[name] = settings, settings.Credentials
		if settings.Schedule != "" {
			s.Scheduled++
		}
	}
	s.Crawler, err = local.NewCrawler(ctx, b.ports, "", credentials)
	return s, err
}

// Run works on every source until ctx ends.
func (s *Scheduler) Run(ctx context.Context) error { return s.Serve(ctx, s.sources) }

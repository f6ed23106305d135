package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/dashboard"
)

const defaultPort = 7410

func serveCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "serve",
		Short: "Show the dashboard, and on a laptop run the schedules",
		Long: "Serve the dashboard on 127.0.0.1 until Ctrl-C, and print its URL. With --schedule, also run the\n" +
			"schedules of the settings file's sources in this process, as a stack does.",
		Example: "  weft serve\n  weft serve --schedule\n  weft serve --stack weft --port 8080",
		Args:    cobra.NoArgs,
	}
	s := &server{where: addWhere(c)}
	c.Flags().Lookup("source").Hidden = true
	port := c.Flags().Uint16("port", defaultPort, "the port's `number`; 0 picks a free one")
	schedule := c.Flags().Bool("schedule", false, "also run the sources' schedules")
	c.RunE = func(c *cobra.Command, _ []string) error { return s.run(c.Context(), *port, *schedule) }
	return c
}

// server is weft serve.
type server struct {
	*where
	// turn lets one request at a time read the home, which must not be opened twice or closed under a reader.
	turn sync.Mutex
}

func (s *server) run(ctx context.Context, port uint16, schedule bool) error {
	if err := s.check(); err != nil {
		return err
	}
	switch {
	case s.command.Flags().Changed("source"):
		return usagef("weft serve works on all sources; leave out --source")
	case schedule && s.stack != "":
		return usagef("a stack runs its own schedules; leave out --schedule")
	}
	file, err := settingsFile(s.config)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return fmt.Errorf("%w; pick another port with --port", err)
	}
	defer listener.Close()
	if schedule {
		return s.schedule(ctx, listener, file)
	}
	// A folder may come later, but a stack that cannot be opened is a mistake.
	if s.stack != "" {
		if err := s.look(ctx, func(dashboard.Home) error { return nil }); err != nil {
			return err
		}
	}
	return s.serve(ctx, listener, s.look)
}

// look holds the home for one request only, so that a crawl can start at any other time.
func (s *server) look(ctx context.Context, read func(dashboard.Home) error) error {
	file, err := settingsFile(s.config)
	if err != nil {
		return err
	}
	p, err := s.open(ctx, toLook)
	if errors.Is(err, local.ErrNoData) {
		return dashboard.ErrNoHome
	} else if err != nil {
		return err
	}
	return errors.Join(read(dashboard.Home{Reader: p.status(file), Forgets: p.home.Expires}), p.close())
}

// serve returns once ctx has ended and no request is reading the home.
func (s *server) serve(ctx context.Context, listener net.Listener, visit func(context.Context, func(dashboard.Home) error) error) error {
	options := dashboard.Options{Name: filepath.Base(s.data), Crawl: s.next("crawl")}
	if s.stack != "" {
		options.Name = "stack " + s.stack
	}
	ctx, stop := context.WithCancel(ctx)
	options.Visit = func(request context.Context, read func(dashboard.Home) error) error {
		s.turn.Lock()
		defer s.turn.Unlock()
		if err := errors.Join(ctx.Err(), request.Err()); err != nil {
			return err
		}
		return visit(request, read)
	}
	web := &http.Server{Handler: dashboard.New(options), ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = web.Close() })
	fmt.Fprintf(s.command.OutOrStdout(), "http://%s/\n", listener.Addr())
	fmt.Fprintln(s.command.ErrOrStderr(), "The dashboard is at that address. Ctrl-C ends it.")
	err := web.Serve(listener)
	stop()
	s.turn.Lock()
	defer s.turn.Unlock()
	if errors.Is(err, http.ErrServerClosed) {
		return ctx.Err()
	}
	return err
}

// schedule holds the folder, and crawls beside the dashboard.
func (s *server) schedule(ctx context.Context, listener net.Listener, file *config.File) (err error) {
	p, err := s.open(ctx, toStart)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.close()) }()
	sources, unfit := s.prepare(ctx, file)
	credentialsOf := map[string]config.Credentials{}
	for name, settings := range sources {
		credentialsOf[name] = settings.Credentials
	}
	crawler, err := local.NewCrawler(ctx, p.home, "", credentialsOf)
	if err != nil {
		return err
	}
	defer crawler.Close()

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return crawler.Serve(ctx, sources) })
	group.Go(func() error {
		return s.serve(ctx, listener, func(_ context.Context, read func(dashboard.Home) error) error {
			reader := p.status(file)
			reader.Unfit = unfit
			return read(dashboard.Home{Reader: reader})
		})
	})
	return group.Wait()
}

// prepare returns the file's sources with their doors expanded, and why it left out the others.
func (s *server) prepare(ctx context.Context, file *config.File) (map[string]config.Settings, map[string]error) {
	sources, unfit, scheduled := map[string]config.Settings{}, map[string]error{}, 0
	out := s.command.ErrOrStderr()
	for _, name := range file.Names() {
		settings, err := file.Settings(name, config.Default(), nil)
		if err == nil {
			settings.Credentials, err = prepareLaptop(ctx, settings)
		}
		if err != nil {
			unfit[name] = err
			fmt.Fprintf(out, "Warning: source %s is left out: %s\n", name, printable(err.Error()))
			continue
		}
		if settings.Scope == config.ScopeWeb && settings.Contact == "" {
			fmt.Fprintf(out, "Warning: source %s has scope web, and reaches sites that do not know you. Set contact, so that they can.\n", name)
		}
		if sources[name] = settings; settings.Schedule != "" {
			scheduled++
		}
	}
	if scheduled == 0 {
		fmt.Fprintf(out, "Warning: there is no schedule to run. Give a source one in %s, such as schedule: rate(1 day).\n", defaultConfig)
	} else {
		fmt.Fprintf(out, "Running %s.\n", count(scheduled, "schedule"))
	}
	return sources, unfit
}

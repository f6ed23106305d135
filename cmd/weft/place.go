package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	defaultData   = "./weft-data"
	defaultSource = "default"
	defaultConfig = "weft.yaml"
)

// where holds the flags that say which source of which home a command works on.
type where struct {
	data, stack, source, config string
	command                     *cobra.Command
}

func addWhere(c *cobra.Command) *where {
	w := &where{command: c}
	c.Flags().StringVar(&w.data, "data", defaultData, "the data `folder`")
	c.Flags().StringVar(&w.stack, "stack", "", "work on the deployed stack of this `name`, and not on a folder")
	c.Flags().StringVar(&w.source, "source", defaultSource, "the source's `name`")
	c.Flags().StringVar(&w.config, "config", "", "the settings `file` (default ./weft.yaml, if there is one)")
	return w
}

// place is an open home.
type place struct {
	home  stage.Backend
	store *store.Store
	// A laptop has neither of these.
	deadLetters store.DeadLetters
	region      string
	// crawling reports whether anything may be running the stages.
	crawling func() bool
	close    func() error
}

func (w *where) check() error {
	flags := w.command.Flags()
	switch {
	case flags.Changed("data") && flags.Changed("stack"):
		return usagef("give either --data or --stack")
	case w.data == "" || (flags.Changed("stack") && w.stack == ""):
		return usagef("--data and --stack cannot be empty")
	}
	return usage(config.CheckSourceName(w.source))
}

// purpose is what a command opens a home for.
type purpose struct {
	// create makes a data folder if there is none, and crawls needs it for this process alone.
	create, crawls bool
}

var (
	toLook  = purpose{}
	toAdd   = purpose{create: true}
	toCrawl = purpose{crawls: true}
	toStart = purpose{create: true, crawls: true}
)

func (w *where) open(ctx context.Context, why purpose) (*place, error) {
	if err := w.check(); err != nil {
		return nil, err
	}
	p := &place{crawling: func() bool { return true }, close: func() error { return nil }}
	if w.stack != "" {
		stack, err := aws.OpenIn(ctx, w.stack, w.region())
		if err != nil {
			return nil, err
		}
		p.home, p.deadLetters, p.region = stack.Home(), stack.DeadLetters, stack.AWS.Region
	} else {
		folder, err := local.Open(w.data, local.Options{Create: why.create, Crawls: why.crawls})
		if errors.Is(err, local.ErrNoData) {
			return nil, usage(err)
		} else if err != nil {
			return nil, err
		}
		p.home, p.crawling, p.close = stage.Backend{Tables: folder.Tables, Bucket: folder.Bucket}, folder.Crawling, folder.Close
	}
	p.home.Log = slog.New(slog.NewTextHandler(w.command.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	p.store = store.New(p.home.Tables, p.home.Bucket)
	if err := p.store.CheckFormat(ctx); err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p, nil
}

// region is the one that the settings give the source named with --source, or "" for the credentials'
// own. A command that needs the settings reports their faults itself.
func (w *where) region() string {
	if !w.command.Flags().Changed("source") {
		return ""
	}
	file, _ := settingsFile(w.config)
	settings, _ := file.Settings(w.source, config.Default(), nil)
	return settings.Region
}

// with opens the home and calls a command's body with the source's last run.
func (w *where) with(ctx context.Context, why purpose, body func(*place, *model.Run) error) (err error) {
	p, err := w.open(ctx, why)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.close()) }()
	run, err := p.lastRun(ctx, w.source)
	if err != nil {
		return err
	}
	if !run.Exists() {
		return p.unknownSource(ctx, w.source)
	}
	return body(p, run)
}

// withSources is with for a command that works on every source, unless --source names one.
func (w *where) withSources(ctx context.Context, body func(p *place, names []string) error) (err error) {
	p, err := w.open(ctx, toLook)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.close()) }()
	sources, err := p.store.Sources(ctx)
	if err != nil {
		return err
	}
	var names []string
	for _, s := range sources {
		if s.Name == w.source || !w.command.Flags().Changed("source") {
			names = append(names, s.Name)
		}
	}
	if len(names) == 0 {
		return p.unknownSource(ctx, w.source)
	}
	return body(p, names)
}

// addWhereAll is addWhere for such a command.
func addWhereAll(c *cobra.Command) *where {
	w := addWhere(c)
	flag := c.Flags().Lookup("source")
	flag.Usage, flag.DefValue = "only the source of this `name` (default all)", ""
	return w
}

func (p *place) reader(last *model.Run) query.Reader {
	return query.Reader{Store: p.store, Run: last, Now: time.Now(), Forgets: p.home.Expires, Log: p.home.Log}
}

func (p *place) lastRun(ctx context.Context, name string) (*model.Run, error) {
	source, err := p.store.Source(ctx, name)
	if err != nil {
		return nil, err
	}
	return p.store.Run(ctx, source.LastRun())
}

func (p *place) unknownSource(ctx context.Context, name string) error {
	sources, err := p.store.Sources(ctx)
	if err != nil {
		return err
	}
	if len(sources) == 0 {
		return usagef("nothing has been crawled yet; run weft crawl first")
	}
	names := make([]string, len(sources))
	for i, s := range sources {
		names[i] = s.Name
	}
	return usagef("source %s has not been crawled; pick one with --source: %s", name, shortList(names))
}

func shortList(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// next returns a command line for the same source in the same home.
func (w *where) next(command string) string {
	line := "weft " + command
	if w.stack != "" {
		line += " --stack " + shellWord(w.stack)
	} else if w.data != defaultData {
		line += " --data " + shellWord(w.data)
	}
	if w.source != defaultSource {
		line += " --source " + w.source
	}
	return line
}

var plainWord = regexp.MustCompile(`^[\w./:@+-]+$`)

func shellWord(s string) string {
	if plainWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

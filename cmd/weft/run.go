package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/stage/seed"
)

// crawler starts a run and stays with it: by doing the work on a laptop, by watching on AWS.
type crawler interface {
	Start(context.Context, seed.Request) (model.RunID, error)
	Follow(context.Context, model.RunID) error
	Close()
}

// runner is what the commands that start a run share.
type runner struct {
	*where
	flags    *config.Flags
	json     bool
	progress *progress
}

func newRunner(c *cobra.Command) *runner {
	r := &runner{where: addWhere(c), flags: config.AddFlags(c.Flags())}
	c.Flags().BoolVar(&r.json, "json", false, "also print the summary to stdout, as JSON")
	c.PreRun = func(c *cobra.Command, _ []string) { r.progress = newProgress(c.ErrOrStderr()) }
	return r
}

// settle gives in its settings. With a last run to go on from, the flags of the source's earlier
// commands still hold, below the settings file and the new flags. With no file at all, so does the rest.
func (r *runner) settle(in *seed.Request, file *config.File, last *model.Run) (err error) {
	typed, base := config.Default(), config.Default()
	if last != nil {
		if last.Typed != nil {
			typed = *last.Typed
		}
		if base = typed; file == nil {
			base = last.Settings
		}
		if r.stack == "" {
			base.Credentials = config.Credentials{} // a folder does not keep its values
		}
	}
	if in.Settings, err = file.Settings(r.source, base, r.flags); err != nil {
		return usage(err)
	}
	// Flags that are valid only beside the file are not worth keeping.
	if now, err := (*config.File)(nil).Settings(r.source, typed, r.flags); err == nil {
		typed = now
	}
	typed.Credentials = config.Credentials{}
	in.Source, in.Typed = r.source, &typed
	if last != nil && in.Kind != model.Reparse && hasSecrets(last.Settings.Credentials) && !hasSecrets(in.Settings.Credentials) {
		r.progress.warn("Warning: the last run had headers, params or cookies, and this one has none. Give them again if the site needs them.")
	}
	return nil
}

func hasSecrets(d config.Credentials) bool { return len(d.Headers)+len(d.Params)+len(d.Cookies) > 0 }

// again starts a run of a source that has been crawled. prepare may change what is asked for.
func (r *runner) again(ctx context.Context, kind model.Kind, prepare func(*place, *model.Run, *seed.Request) error) error {
	file, err := settingsFile(r.config)
	if err != nil {
		return err
	}
	return r.with(ctx, toCrawl, func(p *place, last *model.Run) error {
		in := seed.Request{Kind: kind}
		if err := r.settle(&in, file, last); err != nil {
			return err
		}
		if err := prepare(p, last, &in); err != nil {
			return err
		}
		return r.follow(ctx, p, in)
	})
}

// follow starts the run in its home, shows its progress, and sums it up.
func (r *runner) follow(ctx context.Context, p *place, in seed.Request) error {
	c, err := r.crawler(ctx, p, &in)
	if err != nil {
		return err
	}
	defer c.Close()
	id, err := c.Start(ctx, in)
	switch {
	case errors.Is(err, seed.ErrNoSeeds):
		return usage(err)
	case errors.Is(err, seed.ErrPaused):
		return fmt.Errorf("source %s is paused; %s lets it go on", r.source, r.next("resume"))
	case err != nil:
		return err
	}

	stop := r.progress.watch(ctx, p.store, id, r.stack != "")
	err = c.Follow(ctx, id)
	stop()
	if err != nil && !errors.Is(err, context.Canceled) {
		return fmt.Errorf("%w\nNothing is lost: the same command resumes the run", err)
	}
	ledger, readErr := p.store.Ledger(context.WithoutCancel(ctx), id)
	if readErr != nil {
		return readErr
	}
	if err == nil && r.stack == "" {
		// The rows are at hand now, and the next question should cost only what has changed by then.
		err = p.reader(ledger.Run).Update(ctx)
	}
	s := newSummary(ledger)
	s.print(r.command.ErrOrStderr(), r.where)
	if r.json {
		err = errors.Join(err, printJSON(r.command.OutOrStdout(), s))
	}
	if err == nil && in.Kind == model.Reparse {
		err = p.store.NotedDamage(ctx, r.source)
	}
	if err == nil && s.holes() {
		return exit{status: exitHoles}
	}
	return err
}

// crawler checks that the home can do what the settings ask, and makes their door fit for it.
func (r *runner) crawler(ctx context.Context, p *place, in *seed.Request) (c crawler, err error) {
	s := &in.Settings
	switch {
	case r.stack != "":
		if s.Contact == "" {
			return nil, usagef("on AWS, contact is required, so that a site can reach you; give --contact, or set it in %s", defaultConfig)
		}
		if r.command.Flags().Changed("retention") {
			return nil, usagef("--retention cannot change the bucket's lifecycle rules; set it in %s, and run cdk deploy", defaultConfig)
		}
		s.Credentials, err = s.Credentials.Portable()
		return &watcher{stages: pipeline.New(p.home), store: p.store}, usage(err)
	case in.Kind == model.Reparse:
		s.Credentials = config.Credentials{Params: s.Credentials.Blank().Params}
	default:
		if s.Scope == config.ScopeWeb && s.Contact == "" {
			r.progress.warn("Warning: scope web reaches sites that do not know you. Give --contact, so that they can.")
		}
		if s.Credentials, err = prepareLaptop(ctx, *s); err != nil {
			return nil, err
		}
	}
	return local.NewCrawler(ctx, p.home, r.source, map[string]config.Credentials{r.source: s.Credentials})
}

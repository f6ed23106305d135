package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/weftcrawl/weft/shared/backend"

	"github.com/spf13/cobra"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage/seed"
	"github.com/weftcrawl/weft/shared/summary"
)

// runner is what the commands that start a run share.
type runner struct {
	*target
	flags *config.Flags
	json  bool
}

func newRunner(c *cobra.Command) *runner {
	r := &runner{target: addTarget(c), flags: config.AddFlags(c.Flags())}
	c.Flags().BoolVar(&r.json, "json", false, "also print the summary to stdout, as JSON")
	return r
}

// choices reads the settings file.
func (r *runner) choices() (backend.Choices, error) {
	if flags := r.command.Flags(); flags.Changed("stack") && flags.Changed("retention") {
		return backend.Choices{}, usagef("--retention cannot change the bucket's lifecycle rules; "+
			"set it in %s, and run cdk deploy", defaultConfig)
	}
	file, err := settingsFile(r.config)
	return backend.Choices{Source: r.source, File: file, Flags: r.flags}, err
}

// again starts a run of a source that has been crawled. prepare may change the request.
func (r *runner) again(ctx context.Context, kind model.Kind, prepare func(*backend.Backend, *model.Run, *seed.Request) error) error {
	choices, err := r.choices()
	if err != nil {
		return err
	}
	return r.with(ctx, backend.ToCrawl, func(b *backend.Backend, last *model.Run) error {
		in, err := b.NextRequest(choices, last, kind)
		if err != nil {
			return err
		}
		if err := prepare(b, last, &in); err != nil {
			return err
		}
		return r.follow(ctx, b, in)
	})
}

// follow starts the run, shows its progress, and prints its summary.
func (r *runner) follow(ctx context.Context, b *backend.Backend, in seed.Request) error {
	out := r.command.ErrOrStderr()
	caller := summary.Caller{Command: r.next, Remote: b.Remote()}
	caller.Seeds.Watch(ctx, b.Store, &in)
	ledger, err := b.Run(ctx, in, func(id model.RunID) func() { return newProgress(out).watch(ctx, b, id) })
	if errors.Is(err, seed.ErrPaused) {
		return fmt.Errorf("source %s is paused; %s lets it go on", r.source, r.next("resume"))
	} else if ledger.Run == nil {
		return err
	}
	s, readErr := summary.Read(context.WithoutCancel(ctx), b.Store, ledger, caller)
	if readErr != nil {
		return errors.Join(err, readErr)
	}
	fmt.Fprint(out, printable(s.Text()))
	if r.json {
		err = errors.Join(err, printJSON(r.command.OutOrStdout(), s))
	}
	if err == nil && s.Incomplete() {
		return errIncomplete
	}
	return err
}

package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weftcrawl/weft/shared/control"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/stage/seed"
)

func pauseCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "pause",
		Short:   "Stop a source until it is resumed",
		Long:    "End the source's run once the visits in progress are through, and start no other. Its URLs stay pending.",
		Example: "  weft pause --source news --stack weft",
		Args:    cobra.NoArgs,
	}
	w := addWhere(c)
	c.RunE = func(c *cobra.Command, _ []string) error {
		return w.with(c.Context(), toLook, func(p *place, _ *model.Run) error {
			if err := control.Pause(c.Context(), stage.NewEnv(p.home), w.source); err != nil {
				return err
			}
			fmt.Fprintf(c.ErrOrStderr(), "Source %s is paused. To go on:\n  %s\n", w.source, w.next("resume"))
			return nil
		})
	}
	return c
}

func resumeCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "resume",
		Short: "Let a paused source go on, and redrive dead letters",
		Long: "Let the source start runs again. If the pause cut a run short, a new one takes up its pending URLs:\n" +
			"here on a laptop, and in the stack on AWS. On AWS, dead letters go back to their queues too.",
		Example: "  weft resume --source news --stack weft",
		Args:    cobra.NoArgs,
	}
	r := newRunner(c)
	c.RunE = func(c *cobra.Command, _ []string) error {
		ctx, out := c.Context(), c.ErrOrStderr()
		var cut *seed.Request
		err := r.with(ctx, toLook, func(p *place, _ *model.Run) (err error) {
			stages := pipeline.New(p.home)
			if cut, err = control.Unpause(ctx, stages.Env, r.source); err != nil {
				return err
			}
			fmt.Fprintf(out, "Source %s may run.\n", r.source)
			if p.deadLetters != nil {
				n, err := p.deadLetters.Redrive(ctx)
				if err != nil {
					return err
				}
				fmt.Fprintf(out, "Redrove %s.\n", count(n, "dead letter"))
			}
			if cut == nil || r.stack == "" {
				return nil
			}
			id, err := (&watcher{stages: stages, store: p.store}).Start(ctx, *cut)
			if cut = nil; err == nil {
				fmt.Fprintf(out, "Started %s.\n", id)
			}
			return err
		})
		if err != nil || cut == nil {
			return err
		}
		return r.again(ctx, cut.Kind, func(_ *place, _ *model.Run, in *seed.Request) error {
			in.AsOf = cut.AsOf
			return nil
		})
	}
	return c
}

package main

import (
	"fmt"

	"github.com/weftcrawl/weft/shared/backend"

	"github.com/spf13/cobra"

	"github.com/weftcrawl/weft/shared/control"
)

func repairCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "repair",
		Short: "Check the stored data, and drop what is damaged",
		Long: "Read all that is stored, drop what is damaged, and leave those URLs pending for the next crawl or recrawl.\n" +
			"A page whose row is intact stays in the export.",
		Example: "  weft repair && weft crawl",
		Args:    cobra.NoArgs,
	}
	w := addTargetAll(c)
	c.RunE = func(c *cobra.Command, _ []string) error {
		ctx, out := c.Context(), c.ErrOrStderr()
		return w.withSources(ctx, func(b *backend.Backend, names []string) error {
			for _, w.source = range names {
				r, err := b.Repair(ctx, w.source)
				if err != nil {
					return unfinished("repair", fmt.Errorf("source %s: %w", w.source, err))
				}
				if r == (control.Repaired{}) {
					fmt.Fprintf(out, "Source %s is intact.\n", w.source)
					continue
				}
				fmt.Fprintf(out, "Source %s is repaired: damaged or missing objects %d, URLs to fetch again %d, pages that are not exported until then %d.\n",
					w.source, r.Objects, r.Pending, r.Lost)
				if r.Pending > 0 {
					fmt.Fprintf(out, "To fetch them:\n  %s\n", w.next("crawl"))
				}
			}
			return nil
		})
	}
	return c
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/weftcrawl/weft/shared/control"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

type denyOptions struct {
	*where
	consent                 *consent
	list, undo, purge, json bool
}

func denyCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "deny HOST_OR_PREFIX",
		Short: "Never fetch a host or a prefix again, in any source",
		Long: "Stop every source from fetching a host, or the URLs that begin with a prefix, from the next visit on.\n" +
			"An entry covers the www twin, and every scheme and port.\n" +
			"--purge removes what is stored for one site if you give a scheme or a port, and otherwise for every port.",
		Example: "  weft deny example.org\n  weft deny https://example.org/members/ --purge\n  weft deny --list",
		Args:    cobra.MaximumNArgs(1),
	}
	o := &denyOptions{where: addWhere(c), consent: addConsent(c)}
	o.consent.implied = true
	c.Flags().BoolVar(&o.list, "list", false, "print the deny list")
	c.Flags().BoolVar(&o.undo, "undo", false, "take the entry off the list")
	c.Flags().BoolVar(&o.purge, "purge", false, "also remove what is stored for these URLs, which cannot be undone")
	c.Flags().BoolVar(&o.json, "json", false, "with --list, print JSON")
	c.RunE = func(c *cobra.Command, args []string) (err error) {
		if o.list == (len(args) == 1) || (o.list && o.undo) {
			return usagef("give a host or a prefix, or --list alone")
		}
		if o.purge && (o.list || o.undo) {
			return usagef("--purge cannot go with --list or --undo")
		}
		if !o.purge && o.consent.dryRun {
			return usagef("--dry-run goes with --purge")
		}
		purpose, prefix, target := toLook, "", control.Target{}
		if !o.list {
			url, err := typedURL(args[0])
			if err != nil {
				return err
			}
			if prefix, target = urls.DenyName(url), purgeTarget(args[0], url); !o.undo && !o.purge {
				purpose = toAdd
			}
		}
		p, err := o.open(c.Context(), purpose)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, p.close()) }()
		if !o.list && !o.undo {
			if err := refuseKey(c.Context(), p, target.URL); err != nil {
				return err
			}
		}
		if o.purge {
			return o.denyAndPurge(c.Context(), p, prefix, target)
		}
		return o.deny(c.Context(), p, prefix)
	}
	return c
}

// refuseKey refuses a seed that is typed with its key. The entry would match nothing, and keep the key.
func refuseKey(ctx context.Context, p *place, url string) error {
	if !seeds.HasKeys(url) {
		return nil
	}
	sources, err := p.store.Sources(ctx)
	if err != nil {
		return err
	}
	for _, source := range sources {
		public, err := p.store.PublicURL(ctx, source.Name, url)
		if err != nil {
			return err
		}
		records, err := p.store.Seen(ctx, source.Name, public)
		if err != nil {
			return err
		} else if public != url && records[0].Exists() {
			return usagef("source %s knows this URL without its key; give it as %s", source.Name, shellWord(public))
		}
	}
	return nil
}

func (o *denyOptions) denyAndPurge(ctx context.Context, p *place, prefix string, target control.Target) error {
	agreed, err := o.consent.obtain(func(out io.Writer) (bool, error) { return previewPurge(ctx, out, p, target) })
	if err != nil || !agreed {
		return err
	}
	if err := o.deny(ctx, p, prefix); err != nil {
		return err
	}
	return runPurge(ctx, o.command.ErrOrStderr(), p, target)
}

func (o *denyOptions) deny(ctx context.Context, p *place, prefix string) error {
	denials, err := p.store.Denials(ctx)
	switch {
	case err != nil:
		return err
	case o.list:
		return o.print(denials)
	case o.undo && !slices.ContainsFunc(denials, func(d *store.Denial) bool { return d.Prefix == prefix }):
		return usagef("%s is not on the deny list; --list shows it", prefix)
	}
	if err := control.Deny(ctx, stage.NewEnv(p.home), prefix, o.undo); err != nil {
		return err
	}
	if o.undo {
		fmt.Fprintf(o.command.ErrOrStderr(), "%s may be fetched again, from each source's next run.\n", prefix)
		return nil
	}
	fmt.Fprintf(o.command.ErrOrStderr(), "%s is denied in every source.\n", prefix)
	return nil
}

func (o *denyOptions) print(denials []*store.Denial) (err error) {
	slices.SortFunc(denials, func(a, b *store.Denial) int { return cmp.Compare(a.Prefix, b.Prefix) })
	for _, d := range denials {
		if out := o.command.OutOrStdout(); o.json {
			err = errors.Join(err, printJSON(out, d))
		} else {
			_, failed := fmt.Fprintf(out, "%s\t%s\n", d.Prefix, d.Since.UTC().Format(time.RFC3339))
			err = errors.Join(err, failed)
		}
	}
	return err
}

package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/backend"
	"github.com/weftcrawl/weft/shared/urls"

	"github.com/spf13/cobra"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/seeds"
)

func whyCommand() *cobra.Command {
	c := &cobra.Command{
		Use:     "why URL",
		Short:   "Say what became of a URL, and how it was reached",
		Long:    "Print a URL's outcome, or the rule that refuses it under the last run's settings, and the chain of links to it.",
		Example: "  weft why https://example.org/docs/install",
		Args:    cobra.ExactArgs(1),
	}
	w := addTarget(c)
	asJSON := c.Flags().Bool("json", false, "print JSON")
	c.RunE = func(c *cobra.Command, args []string) error {
		url, err := typedURL(args[0])
		if err != nil {
			return err
		}
		return w.with(c.Context(), backend.ToRead, func(b *backend.Backend, run *model.Run) error {
			url, err := b.Store.PublicURL(c.Context(), run.ID.Source, url)
			if err != nil {
				return err
			}
			explanation, err := b.Reader(run).Why(c.Context(), url+urls.Route(args[0]))
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(c.OutOrStdout(), explanation)
			}
			return printExplanation(c.OutOrStdout(), explanation)
		})
	}
	return c
}

// typedURL makes a URL from the command line canonical.
func typedURL(text string) (string, error) {
	url, err := seeds.Parse(text)
	if err != nil {
		return "", usagef("%s", seeds.Problem{File: "URL", Line: 1, Text: text, Cause: err.Error()})
	}
	return url, nil
}

func printExplanation(out io.Writer, s *query.Explanation) error {
	var b strings.Builder
	line := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&b, "  %-12s %s\n", label, text)
		}
	}
	fmt.Fprintln(&b, s.URL)
	line("outcome", string(s.Outcome))
	line("reason", s.Reason)
	line("redirects to", s.RedirectTo)
	if s.Status != 0 {
		line("answer", strings.TrimSuffix(fmt.Sprintf("%d, %s", s.Status, s.ContentType), ", "))
	}
	if !s.FetchedAt.IsZero() {
		line("fetched", fmt.Sprintf("%s, in run %d", s.FetchedAt.Format(time.RFC3339), s.Run))
	}
	line("since then", s.Setback)
	if !s.FreshUntil.IsZero() {
		line("fresh until", s.FreshUntil.Format(time.RFC3339))
	}
	line("opt-outs", strings.Join(s.OptOuts, ", "))
	switch len(s.Chain) {
	case 0:
		if s.Outcome == query.Refused {
			line("reached", "no link to it was seen")
		}
	case 1:
		line("reached", "as a seed")
	default:
		line("reached from", strings.Join(s.Chain, fmt.Sprintf("\n  %12s ", "->")))
	}
	_, err := io.WriteString(out, printable(b.String()))
	return err
}

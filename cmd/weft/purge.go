package main

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/backend"

	"github.com/weftcrawl/weft/shared/control"
)

// namesSite matches an argument with a scheme or a port. One with neither names a whole host.
var namesSite = regexp.MustCompile(`^\w+://|^[^/?#]*:\d+([/?#]|$)`)

func purgeTarget(typed, url string) control.Target {
	return control.Target{URL: url, AnyPort: !namesSite.MatchString(strings.TrimSpace(typed))}
}

func previewPurge(ctx context.Context, out io.Writer, b *backend.Backend, site control.Target) (bool, error) {
	r, err := control.Prefix(ctx, b.Store, site, true)
	if err == nil {
		printPurge(out, "To be purged", r)
	}
	return r.URLs+r.Rows+r.Links+r.Waiting > 0, err
}

func runPurge(ctx context.Context, out io.Writer, b *backend.Backend, site control.Target) error {
	r, err := control.Prefix(ctx, b.Store, site, false)
	if err != nil {
		return unfinished("purge", err)
	}
	printPurge(out, "Purged", r)
	if len(r.Open) > 0 {
		fmt.Fprintf(out, "A run is open in %s. Answers that are still on their way need another purge after it ends.\n", shortList(r.Open))
	}
	return nil
}

func printPurge(out io.Writer, heading string, r control.Result) {
	fmt.Fprintf(out, "%s: URLs %d, rows with their WARC records %d, refused links %d.\n", heading, r.URLs, r.Rows, r.Links)
	printSites(out, r.Sites)
	if r.Waiting > 0 {
		fmt.Fprintf(out, "Other URLs that share a purged copy, and that the next crawl fetches again: %d.\n", r.Waiting)
	}
	if len(r.Spared) > 0 {
		fmt.Fprintln(out, "The deny list covers the host's other ports too, but what is stored for them stays:")
		printSites(out, r.Spared)
	}
}

func printSites(out io.Writer, sites map[control.Site]int) {
	var lines []string
	for site, n := range sites {
		lines = append(lines, fmt.Sprintf("  %s in source %s: %s\n", site.Origin, site.Source, count(n, "URL")))
	}
	slices.Sort(lines)
	fmt.Fprint(out, printable(strings.Join(lines, "")))
}

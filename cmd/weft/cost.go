package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

// costs is what weft cost prints.
type costs struct {
	Source string `json:"source,omitzero"`
	Run    int    `json:"run,omitzero"`
	Open   bool   `json:"open,omitzero"`
	Pages  int    `json:"pages"`
	// Metered is false for an estimate, which rests on Hosts and Delay.
	Metered bool    `json:"metered"`
	Hosts   int     `json:"hosts,omitzero"`
	Delay   string  `json:"delay,omitzero"`
	Crawl   section `json:"crawl"`
	Storage section `json:"storage_per_month"`
	Idle    section `json:"idle_per_month"`
	Note    string  `json:"note"`
}

type section struct {
	Lines   []cost.Line `json:"lines"`
	Dollars float64     `json:"dollars"`
}

func costCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "cost",
		Short: "Say what a run cost, or would cost, on AWS",
		Long: "Price a source's last run line by line, with its monthly storage and the cost of an idle stack. " +
			"A run on AWS is metered, and one on a laptop estimated. With --pages, estimate a crawl that has not been made.",
		Example: "  weft cost --stack weft --source news\n  weft cost --pages 1000000 --hosts 5000 --delay 1s",
		Args:    cobra.NoArgs,
	}
	w, flags := addWhere(c), c.Flags()
	number := flags.Int("run", 0, "the run's `number` (default the last)")
	pages := flags.Int("pages", 0, "estimate a crawl of this `number` of pages")
	hosts := flags.Int("hosts", 1, "with --pages, the `number` of hosts that they are on")
	delay := flags.Duration("delay", config.Default().Delay, "with --pages, the `time` between a host's requests")
	asJSON := flags.Bool("json", false, "print JSON")
	c.RunE = func(c *cobra.Command, _ []string) error {
		show := func(result costs) error {
			if *asJSON {
				return printJSON(c.OutOrStdout(), result)
			}
			return result.print(c.OutOrStdout())
		}
		given := func(names ...string) bool { return slices.ContainsFunc(names, flags.Changed) }
		switch {
		case given("pages") && given("data", "stack", "source", "run"):
			return usagef("--pages estimates a crawl that has not been made, so it cannot go with --data, --stack, --source or --run")
		case given("pages") && (*hosts < 1 || *pages < *hosts || *delay < 0):
			return usagef("give at least one host, at least one page for each host, and a delay of 0 or more")
		case given("pages"):
			return show(estimated(*pages, *hosts, *delay))
		case given("hosts", "delay"):
			return usagef("--hosts and --delay need --pages")
		}
		return w.with(c.Context(), toLook, func(p *place, last *model.Run) error {
			if given("run") && (*number < 1 || *number > last.ID.Number) {
				return usagef("source %s has no run %d; its last is run %d", w.source, *number, last.ID.Number)
			}
			result, err := costOfRun(c.Context(), p.store, model.RunID{Source: w.source, Number: cmp.Or(*number, last.ID.Number)})
			if err != nil {
				return err
			}
			return show(result)
		})
	}
	return c
}

func priced(pages int, used cost.Usage) costs {
	sum := func(lines []cost.Line) section { return section{lines, cost.Total(lines)} }
	return costs{
		Pages: pages, Crawl: sum(used.Lines()), Storage: sum(used.Storage()), Idle: sum(cost.Idle()),
		Note: "US dollars at the prices of " + cost.PricesDate + ", with no free tier. No real bill was seen to check them against.",
	}
}

func estimated(pages, hosts int, delay time.Duration) costs {
	c := priced(pages, cost.Crawl{Pages: pages, Hosts: hosts, Delay: delay, Batch: cost.DefaultBatch(hosts)}.Estimate())
	c.Hosts, c.Delay = hosts, delay.String()
	return c
}

func costOfRun(ctx context.Context, s *store.Store, id model.RunID) (costs, error) {
	ledger, err := s.Ledger(ctx, id)
	if err != nil {
		return costs{}, err
	}
	counts := ledger.Counts()
	c := priced(counts.Pages, counts.Usage)
	if counts.Usage != (cost.Usage{}) {
		c.Metered = true
	} else {
		hosts, err := countHosts(ctx, s, id)
		if err != nil {
			return c, err
		}
		c = estimated(counts.Pages, min(hosts, counts.Pages), ledger.Run.Settings.Delay)
	}
	c.Source, c.Run, c.Open = id.Source, id.Number, ledger.Run.Open()
	return c, nil
}

// countHosts counts the hosts with a URL that was asked for, and that this run or a later one took
// in: a URL's record names only the last run that did.
func countHosts(ctx context.Context, s *store.Store, id model.RunID) (int, error) {
	hosts, last := 0, ""
	for at := (model.Cursor{}); at.Part < store.SeenParts; {
		records, next, err := s.ScanSeen(ctx, id.Source, at, 5000)
		if err != nil {
			return 0, err
		}
		at = next
		for _, seen := range records {
			if host := urls.Host(seen.URL); host != last && seen.Run >= id.Number && !seen.Latest().FetchedAt.IsZero() {
				hosts, last = hosts+1, host
			}
		}
	}
	return max(hosts, 1), nil
}

func (c costs) print(out io.Writer) error {
	var b strings.Builder
	if c.Open {
		fmt.Fprintf(&b, "Run %d of source %s, so far: ", c.Run, c.Source)
	} else if c.Run > 0 {
		fmt.Fprintf(&b, "Run %d of source %s: ", c.Run, c.Source)
	}
	if b.WriteString(count(c.Pages, "page")); c.Metered {
		b.WriteString(", metered.\n")
	} else {
		fmt.Fprintf(&b, " on %s with a delay of %s.\nThis is an estimate, not metered: a first crawl of 40 KB pages on a default stack.\n", count(c.Hosts, "host"), c.Delay)
	}
	table := func(title string, s section) {
		fmt.Fprintf(&b, "\n%-46s %14s\n", title, dollars(s.Dollars))
		for _, l := range s.Lines {
			fmt.Fprintf(&b, "  %-26s %17s %14s\n", l.Item, humanize.FormatFloat("#,###.##", l.Amount), dollars(l.Dollars))
		}
	}
	table("The crawl", c.Crawl)
	table("Its storage, each month", c.Storage)
	table("An idle stack, each month", c.Idle)
	_, err := fmt.Fprintf(out, "%s\n%s\n", b.String(), c.Note)
	return err
}

// dollars has four decimals, since most lines of a small run are under a cent.
func dollars(amount float64) string { return "$" + humanize.FormatFloat("#,###.####", amount) }

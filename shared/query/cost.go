package query

import (
	"context"
	"time"

	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

// Costs is what a run has cost on AWS, or would. Its JSON names are a promise.
type Costs struct {
	Source string `json:"source,omitzero"`
	Run    int    `json:"run,omitzero"`
	Open   bool   `json:"open,omitzero"`
	Pages  int    `json:"pages"`
	// Metered is false for an estimate, which rests on Hosts and Delay.
	Metered bool        `json:"metered"`
	Hosts   int         `json:"hosts,omitzero"`
	Delay   string      `json:"delay,omitzero"`
	Crawl   CostSection `json:"crawl"`
	Storage CostSection `json:"storage_per_month"`
	Idle    CostSection `json:"idle_per_month"`
	// IdleFree is Idle in an account whose free tier nothing else uses.
	IdleFree CostSection `json:"idle_per_month_with_free_tier"`
	Note     string      `json:"note"`
}

// CostSection is a part of the bill.
type CostSection struct {
	Lines   []cost.Line `json:"lines"`
	Dollars float64     `json:"dollars"`
}

func costsOf(pages int, used cost.Usage) Costs {
	sum := func(lines []cost.Line) CostSection { return CostSection{lines, cost.Total(lines)} }
	idle, idleFree := cost.Idle()
	return Costs{
		Pages: pages, Crawl: sum(used.Lines()), Storage: sum(used.Storage()), Idle: sum(idle), IdleFree: sum(idleFree),
		Note: "US dollars at the prices of " + cost.PricesDate + ", with no free tier unless it is named. " +
			"No real bill was seen to check them against.",
	}
}

// EstimateCosts prices a first crawl on a default stack.
func EstimateCosts(pages, hosts int, delay time.Duration) Costs {
	c := costsOf(pages, cost.Crawl{Pages: pages, Hosts: hosts, Delay: delay, Batch: cost.DefaultBatch(hosts)}.Estimate())
	c.Hosts, c.Delay = hosts, delay.String()
	return c
}

// RunCosts prices a run: by its meter if it ran on AWS, and otherwise by an estimate.
func RunCosts(ctx context.Context, s *store.Store, id model.RunID) (Costs, error) {
	ledger, err := s.Ledger(ctx, id)
	if err != nil {
		return Costs{}, err
	}
	counts := ledger.Counts()
	c := costsOf(counts.Pages, counts.Usage)
	if counts.Usage != (cost.Usage{}) {
		c.Metered = true
	} else {
		hosts, err := countHosts(ctx, s, id)
		if err != nil {
			return c, err
		}
		c = EstimateCosts(counts.Pages, min(hosts, counts.Pages), ledger.Run.Settings.Delay)
	}
	c.Source, c.Run, c.Open = id.Source, id.Number, ledger.Run.Open()
	return c, nil
}

// countHosts counts the hosts with a URL that was asked for, and that this run or a later one took
// in: a URL's record names only the last run that did.
func countHosts(ctx context.Context, s *store.Store, id model.RunID) (int, error) {
	hosts, last := 0, ""
	err := s.EachSeen(ctx, id.Source, func(seen *model.Seen) error {
		if host := urls.Host(seen.URL); host != last && seen.Run >= id.Number && !seen.Latest().FetchedAt.IsZero() {
			hosts, last = hosts+1, host
		}
		return nil
	})
	return max(hosts, 1), err
}

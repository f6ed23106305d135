package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"
)

// verdict is what realsites and testweb print.
type verdict struct {
	// Exit is -1 if the crawler was killed, as it is at the time limit.
	Exit         int     `json:"exit"`
	HTMLPages    int     `json:"html_pages"`
	Fetched      int     `json:"fetched"`
	Repeats      int     `json:"repeats"`
	TooSoon      int     `json:"too_soon"`
	Overlaps     int     `json:"overlaps"`
	Forbidden    int     `json:"forbidden"`
	BeforeRobots int     `json:"before_robots"`
	Seconds      float64 `json:"seconds"`
	Rate         float64 `json:"pages_per_s"`
	Share        float64 `json:"share_of_polite_limit"`
	CPU          float64 `json:"cpu_ms_per_page"`
	Memory       float64 `json:"peak_memory_mib"`
}

// crawler is a command line with {seeds} and {dir} in it.
type crawler struct {
	name string
	args []string
	// rounds is how often it runs, if more than once.
	rounds int
}

// tool builds one of the referee's Go programs.
func (b *bench) tool(ctx context.Context, folder string) (string, error) {
	path := filepath.Join(b.dir, filepath.Base(folder))
	build := exec.CommandContext(ctx, "go", "build", "-C", filepath.Join(b.referee, folder), "-o", path, ".")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w: %s", folder, err, out)
	}
	return path, nil
}

// judge runs a crawler under realsites or testweb. It may end by a signal only if it has reached stopAt, a time limit.
func judge(ctx context.Context, stopAt time.Duration, command ...string) (v verdict, err error) {
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, &v)
	}
	if stopped := v.Exit < 0 && stopAt > 0 && v.Seconds >= stopAt.Seconds(); err != nil || (v.Exit != 0 && !stopped) {
		return v, fmt.Errorf("%v: exit %d, %w: %s", command, v.Exit, cmp.Or(err, os.ErrInvalid),
			complaints.Bytes()[max(0, complaints.Len()-500):])
	}
	return v, nil
}

// crawlers returns weft and its peers, set up for the same work.
func (b *bench) crawlers(ctx context.Context, delaySeconds, perHost string, rounds int) ([]crawler, error) {
	colly, err := b.tool(ctx, "peers/colly")
	delay := delaySeconds + "s"
	weft := []string{b.weft, "crawl", "--seeds", "{seeds}", "--data", "{dir}", "--delay", delay, "--per-host", perHost}
	collyFlags := []string{colly, "-delay", delay, "-per-host", perHost}
	all := []crawler{
		{"weft", weft, rounds},
		{"Colly", slices.Concat(collyFlags, []string{"{seeds}", "{dir}"}), rounds},
		{"Colly with go-trafilatura", slices.Concat(collyFlags, []string{"-text", "{seeds}", "{dir}"}), 1},
	}
	if b.python != "" {
		script := filepath.Join(b.referee, "peers/scrapy_peer.py")
		all = append(all, crawler{"Scrapy", []string{b.python, script, delaySeconds, perHost, "{seeds}", "{dir}"}, 1})
	}
	return all, err
}

// compare runs the crawlers in turn under a judge, and prints the median run of each, with the slowest and the fastest.
func compare(ctx context.Context, stopAt time.Duration, by []string, crawlers []crawler) error {
	runs := make([][]verdict, len(crawlers))
	for round := range crawlers[0].rounds {
		for i, c := range crawlers {
			if round < c.rounds {
				v, err := judge(ctx, stopAt, slices.Concat(by, c.args)...)
				if err != nil {
					return err
				}
				runs[i] = append(runs[i], v)
			}
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "crawler\tpages\trepeats\tviolations\tpages/s\trange\tof polite limit\tCPU ms/page\tMiB\tweft's speed to it")
	var weft float64
	for i, c := range crawlers {
		slices.SortFunc(runs[i], func(a, b verdict) int { return cmp.Compare(a.Rate, b.Rate) })
		v, share := runs[i][len(runs[i])/2], "-"
		weft = cmp.Or(weft, v.Rate)
		if v.Share > 0 {
			share = fmt.Sprintf("%.2f", v.Share)
		}
		if v.Exit < 0 {
			c.name += " (stopped)"
		}
		// A fault in any run counts, not only in the median one.
		var repeats, violations int
		for _, r := range runs[i] {
			repeats, violations = max(repeats, r.Repeats), max(violations, r.TooSoon+r.Overlaps+r.Forbidden+r.BeforeRobots)
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%.0f\t%.0f-%.0f\t%s\t%.2f\t%.0f\t%.2f\n", c.name, v.HTMLPages+v.Fetched,
			repeats, violations,
			v.Rate, runs[i][0].Rate, runs[i][len(runs[i])-1].Rate, share, v.CPU, v.Memory, weft/v.Rate)
	}
	return table.Flush()
}

// site crawls four real manuals as fast as each crawler can.
func (b *bench) site(ctx context.Context) error {
	crawlers, err := b.crawlers(ctx, "0", "8", b.rounds)
	if err != nil {
		return err
	}
	return compare(ctx, 0, []string{filepath.Join(b.referee, "realsites")}, crawlers)
}

// manyHosts crawls many small hosts politely.
func (b *bench) manyHosts(ctx context.Context) error {
	testweb, err := b.tool(ctx, "testweb")
	if err != nil {
		return err
	}
	crawlers, err := b.crawlers(ctx, "1", "1", 1)
	if err != nil {
		return err
	}
	for _, hosts := range []int{b.hosts / 10, b.hosts / 4, b.hosts / 2, b.hosts} {
		// The peers take minutes, so they run once, and at the full size only. There weft needs most of
		// two cores, so its runs differ with the machine's other load.
		some := crawlers[:1]
		if hosts == b.hosts {
			some = crawlers
			some[0].rounds = b.rounds
		}
		fmt.Println(hosts, "hosts")
		server := []string{testweb, "-hosts", strconv.Itoa(hosts), "-pages", "30", "-limit", b.limit.String(), "--"}
		if err := compare(ctx, b.limit, server, some); err != nil {
			return err
		}
	}
	return nil
}

// growth crawls a hundred hosts of small pages with no delay, and then ten times as many, which it also exports.
// A shared machine's speed drifts within minutes, so the small crawl runs before and after, and its mean counts.
func (b *bench) growth(ctx context.Context) error {
	const hosts = 100
	testweb, err := b.tool(ctx, "testweb")
	if err != nil {
		return err
	}
	var runs []verdict
	dir := func(run int) string { return filepath.Join(b.dir, "growth-"+strconv.Itoa(run)) }
	for i, pages := range []int{b.small, 10 * b.small, b.small} {
		v, err := judge(ctx, 0, testweb, "-dir", dir(i), "-hosts", fmt.Sprint(hosts), "-pages", fmt.Sprint(pages/hosts),
			"-paragraphs", "2", "-latency", "0", "-delay", "0", "-limit", "1h", "--",
			b.weft, "crawl", "--seeds", "{seeds}", "--data", "{dir}", "--delay", "0")
		if err != nil {
			return err
		} else if v.Fetched != pages/hosts*hosts {
			return fmt.Errorf("only %d of %d pages were fetched", v.Fetched, pages)
		}
		fmt.Printf("%d pages, %d repeats: %.2f CPU ms/page, %.0f MiB\n", v.Fetched, v.Repeats, v.CPU, v.Memory)
		runs = append(runs, v)
	}
	fmt.Printf("ten times the pages: %.2f times the CPU per page, %.2f times the memory\n",
		2*runs[1].CPU/(runs[0].CPU+runs[2].CPU), 2*runs[1].Memory/(runs[0].Memory+runs[2].Memory))
	began := time.Now()
	if err := exec.CommandContext(ctx, b.weft, "export", "--unique", "--data", filepath.Join(dir(1), "data")).Run(); err != nil {
		return fmt.Errorf("export: %w", err)
	}
	fmt.Println("export --unique of the larger:", time.Since(began).Round(time.Second))
	return nil
}

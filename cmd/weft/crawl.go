package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage/seed"
)

func crawlCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "crawl [URL...]",
		Short: "Crawl from seeds, or resume a crawl",
		Long: "Crawl from seeds, breadth first and politely. Run again, it resumes and takes up new seeds and\n" +
			"higher limits. It never fetches a page twice; weft recrawl does that.",
		Example: "  weft crawl https://example.org/docs/\n  weft crawl --seeds sites.csv --scope host --max-pages 5000\n" +
			"  weft crawl --source news --stack weft",
	}
	r := newRunner(c)
	files := c.Flags().StringArray("seeds", nil, "a text or CSV `file` of seeds, or - for the standard input")
	c.RunE = func(c *cobra.Command, args []string) error { return r.crawl(c.Context(), args, *files) }
	return c
}

func (r *runner) crawl(ctx context.Context, typed, files []string) (err error) {
	file, err := settingsFile(r.config)
	if err != nil {
		return err
	}
	if err := r.check(); err != nil {
		return err
	}
	var in seed.Request
	if err := r.settle(&in, file, nil); err != nil {
		return err
	}
	// Seeds on the command line beat the source's, as flags do.
	if len(typed) == 0 && len(files) == 0 {
		typed = in.Settings.Seeds
	}
	input, err := openSeeds(typed, files)
	if err != nil {
		return err
	}
	defer input.close()

	purpose := toStart
	if input.empty() {
		purpose = toCrawl
	}
	p, err := r.open(ctx, purpose)
	if errors.Is(err, local.ErrNoData) {
		return r.noSeeds(file)
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.close()) }()
	if input.empty() {
		var last *model.Run
		if last, err = p.lastRun(ctx, r.source); err == nil && !last.Exists() {
			err = r.noSeeds(file)
		}
		if err == nil {
			err = r.settle(&in, file, last)
		}
	} else {
		err = input.offer(&in, r.progress.warn)
	}
	if err != nil {
		return err
	}
	return r.follow(ctx, p, in)
}

func (r *runner) noSeeds(file *config.File) error {
	if names := file.Names(); len(names) > 0 && !file.Has(r.source) {
		return usagef("unknown source %s, and no seeds; give a URL, or pick a source with --source: %s", r.source, shortList(names))
	}
	return usagef("source %s has no seeds; give a URL, --seeds FILE, or seeds in %s", r.source, defaultConfig)
}

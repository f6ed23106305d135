package dashboard

import (
	"fmt"
	"math"
	"slices"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/status"
)

// The area of a plot's viewBox that holds its points.
const (
	plotLeft, plotRight = 52.0, 288.0
	plotTop, plotBottom = 10.0, 110.0
)

// plot is one measure, or two with the same unit, over a source's runs.
type plot struct {
	Title, Note string
	Lines       []line
	// Top and Middle label the scale, which begins at 0. First and Last are the numbers of the runs at the ends.
	Top, Middle string
	First, Last int
}

type line struct {
	Name, Latest string
	Points       []point
}

type point struct {
	X, Y  float64
	Label string
}

// measure is a ratio to plot. A run whose denominator is 0 gets no point.
type measure struct {
	name string
	of   func(status.Run) (part, whole float64)
}

// share is the measure of one count in percent of another.
func share(name string, of func(model.Counts) (part, whole int)) measure {
	return measure{name, func(r status.Run) (float64, float64) {
		part, whole := of(r.Counts)
		return 100 * float64(part), float64(whole)
	}}
}

// atEnd is the measure of something that only an ended run has.
func atEnd(name string, of func(status.Run) float64) measure {
	return measure{name, func(r status.Run) (float64, float64) {
		if r.Open() {
			return 0, 0
		}
		return of(r), 1
	}}
}

// plots draws runs that are listed newest first.
func plots(runs []status.Run) []plot {
	if len(runs) == 0 {
		return nil
	}
	runs = slices.Clone(runs)
	slices.Reverse(runs)
	bodies := func(c model.Counts) int { return c.Outcomes[model.OK] + c.Outcomes[model.Duplicate] }
	lacking := func(c model.Counts) int { return c.Errors() + c.Retrying + c.Left[model.HostDown] }
	tried := func(c model.Counts) int { return c.Settled() - c.Errors() + lacking(c) }
	return []plot{
		draw(runs, "Rows", "when each run ended", "",
			atEnd("rows", func(r status.Run) float64 { return float64(r.Audit.Rows) })),
		draw(runs, "Throughput", "pages a minute", "", measure{"pages", func(r status.Run) (float64, float64) {
			if r.Counts.Requests == 0 {
				return 0, 0
			}
			return 60 * float64(r.Counts.Pages), r.Seconds
		}}),
		draw(runs, "Success and error rates", "of the URLs tried", "%",
			share("success", func(c model.Counts) (int, int) { return bodies(c), tried(c) }),
			share("errors", func(c model.Counts) (int, int) { return lacking(c), tried(c) })),
		draw(runs, "Response time", "to the first bytes", " ms", measure{"mean", func(r status.Run) (float64, float64) {
			return 1000 * r.Counts.Latency.Seconds(), float64(r.Counts.Requests)
		}}),
		draw(runs, "Duplicate share", "of the pages with content", "%",
			share("duplicates", func(c model.Counts) (int, int) { return c.Outcomes[model.Duplicate], bodies(c) })),
		draw(runs, "Change rate", "of the pages fetched again", "%",
			share("changed", func(c model.Counts) (int, int) { return c.Changed, max(bodies(c)-c.New, c.Changed) })),
		draw(runs, "410 and refusal rates", "of the URLs tried", "%",
			share("410", func(c model.Counts) (int, int) { return c.Outcomes[model.Gone], tried(c) }),
			share("blocked or disallowed", func(c model.Counts) (int, int) {
				return c.Outcomes[model.Blocked] + c.Outcomes[model.Disallowed], tried(c)
			})),
		draw(runs, "Staleness", "before the next run, or now", "%",
			atEnd("stale", func(r status.Run) float64 { return 100 * r.Stale })),
	}
}

func draw(runs []status.Run, title, note, unit string, measures ...measure) plot {
	p := plot{Title: title, Note: note, First: runs[0].Number, Last: runs[len(runs)-1].Number}
	highest := 0.0
	for _, m := range measures {
		l := line{Name: m.name, Latest: "–"}
		for i, run := range runs {
			part, whole := m.of(run)
			if whole <= 0 {
				continue
			}
			value, x := part/whole, (plotLeft+plotRight)/2
			if len(runs) > 1 {
				x = plotLeft + (plotRight-plotLeft)*float64(i)/float64(len(runs)-1)
			}
			highest, l.Latest = max(highest, value), number(value)+unit
			l.Points = append(l.Points,
				point{math.Round(x), value, fmt.Sprintf("run %d, %s: %s", run.Number, m.name, l.Latest)})
		}
		p.Lines = append(p.Lines, l)
	}
	top := roundUp(highest)
	p.Top, p.Middle = number(top)+unit, number(top/2)+unit
	switch {
	case top >= 1e6:
		p.Top, p.Middle = number(top/1e6)+"M"+unit, number(top/2e6)+"M"+unit
	case top >= 1e3:
		p.Top, p.Middle = number(top/1e3)+"k"+unit, number(top/2e3)+"k"+unit
	}
	for _, l := range p.Lines {
		for i := range l.Points {
			l.Points[i].Y = math.Round(plotBottom - (plotBottom-plotTop)*l.Points[i].Y/top)
		}
	}
	return p
}

// roundUp returns a top for a scale whose middle is a round number too.
func roundUp(v float64) float64 {
	if v <= 2 {
		return 2
	}
	power := math.Pow10(int(math.Log10(v)))
	for _, step := range []float64{1, 2, 4, 6, 8} {
		if v <= step*power {
			return step * power
		}
	}
	return 10 * power
}

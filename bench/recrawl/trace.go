package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// A page is one line of a trace. Times are Unix seconds.
type page struct {
	first, last float64
	changes     []float64 // ascending, from first to last
}

// A trace holds the pages of each host.
type trace [][]page

// latest is the year 2200. Later times are most likely in milliseconds.
const latest = 7258118400

func readTrace(r io.Reader) (trace, error) {
	lines := csv.NewReader(r)
	header, err := lines.Read()
	if err != nil {
		return nil, fmt.Errorf("reading the header: %w", err)
	}
	header[0] = strings.TrimPrefix(header[0], "\ufeff")
	var columns [4]int
	for i, name := range []string{"id", "first_seen", "last_observed", "changes"} {
		columns[i] = slices.Index(header, name)
		if columns[i] < 0 {
			return nil, fmt.Errorf("the header has no column %q", name)
		}
	}
	var hosts trace
	index := map[string]int{}
	for {
		row, err := lines.Read()
		if errors.Is(err, io.EOF) {
			return hosts, nil
		}
		if err != nil {
			return nil, err
		}
		p, err := parsePage(row[columns[1]], row[columns[2]], row[columns[3]])
		if err != nil {
			line, _ := lines.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		name := hostOf(row[columns[0]])
		if _, known := index[name]; !known {
			index[name], hosts = len(hosts), append(hosts, nil)
		}
		hosts[index[name]] = append(hosts[index[name]], p)
	}
}

// hostOf takes an id of the form SITE/PAGE, or a URL.
func hostOf(id string) string {
	if _, rest, isURL := strings.Cut(id, "://"); isURL {
		id = rest
	}
	name, _, _ := strings.Cut(id, "/")
	return name
}

func parsePage(first, last, changes string) (page, error) {
	var times []float64
	for _, field := range append([]string{first, last}, strings.Fields(changes)...) {
		seconds, err := strconv.ParseUint(strings.TrimSpace(field), 10, 64)
		if err != nil || seconds > latest {
			return page{}, fmt.Errorf("%q is not a Unix time in seconds", field)
		}
		times = append(times, float64(seconds))
	}
	p := page{first: times[0], last: times[1], changes: times[2:]}
	if slices.Min(times) < p.first || slices.Max(times) > p.last {
		return page{}, errors.New("want first_seen, the changes and last_observed in order of time")
	}
	slices.Sort(p.changes)
	return p, nil
}

// size gives the pages, their changes, and the seconds for which they were watched.
func (t trace) size() (pages, changes int, watched float64) {
	for _, host := range t {
		for _, p := range host {
			pages, changes, watched = pages+1, changes+len(p.changes), watched+p.last-p.first
		}
	}
	return pages, changes, watched
}

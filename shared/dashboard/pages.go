package dashboard

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"time"
	"unicode"

	"github.com/weftcrawl/weft/shared/query/status"
)

// How much the pages list.
const (
	historyRuns = 60
	listedHosts = 8
	listedURLs  = 30
)

// page is a template with what it shows.
type page struct {
	template string
	code     int
	Title    string
	Refresh  bool
	Data     any
	// Backend and Crawl are the options' Name and Crawl.
	Backend, Crawl string
}

func problem(code int, title, text string) page {
	return page{template: "problem", code: code, Title: title, Data: text}
}

func (d *dashboard) page(build func(*http.Request) (page, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p, err := build(r)
		switch {
		case errors.Is(err, ErrNoData):
			p = page{template: "empty", code: http.StatusOK, Title: "Nothing has been crawled yet", Refresh: true}
		case errors.Is(err, status.ErrUnknownSource):
			p = problem(http.StatusNotFound, "No such source", "It has never run, and the settings file does not name it.")
		case err != nil:
			p = problem(http.StatusServiceUnavailable, "The data cannot be read", err.Error())
			p.Refresh = true
		}
		p.Backend, p.Crawl = d.Name, d.Crawl
		var html bytes.Buffer
		if err := d.templates.ExecuteTemplate(&html, p.template, p); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(p.code)
		_, _ = w.Write(bytes.Map(visible, html.Bytes())) // fails only if the client has gone
	})
}

// visible replaces the control characters with which crawled text could hide or reorder the text around it. It keeps
// the marks that right-to-left text needs.
func visible(r rune) rune {
	if (unicode.IsControl(r) && !unicode.IsSpace(r)) || (r >= '\u202a' && unicode.Is(unicode.Bidi_Control, r)) {
		return unicode.ReplacementChar
	}
	return r
}

// lists is what both the overview and a source's page show of a report.
type lists struct {
	*status.Report
	Rates  []rate
	Hosts  []status.Host
	Failed []status.Failure
}

// rate is a host with its share of the highest rate, in percent.
type rate struct {
	status.Host
	Share float64
}

func newLists(r *status.Report) lists {
	l := lists{Report: r, Hosts: r.Troubled(listedURLs), Failed: r.Failures(listedURLs)}
	busiest := r.Busiest(listedHosts)
	for _, h := range busiest {
		if h.PerMinute > 0 {
			l.Rates = append(l.Rates, rate{h, 100 * h.PerMinute / busiest[0].PerMinute})
		}
	}
	return l
}

func (d *dashboard) all(r *http.Request) (report *status.Report, err error) {
	err = d.Open(r.Context(), func(b Backend) (err error) {
		report, err = b.All(r.Context())
		return err
	})
	return report, err
}

func (d *dashboard) overview(r *http.Request) (page, error) {
	report, err := d.all(r)
	if err != nil {
		return page{}, err
	}
	if len(report.Sources) == 0 && !report.Trouble {
		return page{}, ErrNoData
	}
	return page{
		template: "overview", code: http.StatusOK, Title: report.Headline(), Refresh: true, Data: newLists(report),
	}, nil
}

func (d *dashboard) source(r *http.Request) (page, error) {
	var report *status.Report
	err := d.Open(r.Context(), func(b Backend) (err error) {
		report, err = b.One(r.Context(), r.PathValue("name"), historyRuns)
		return err
	})
	if err != nil {
		return page{}, err
	}
	s := report.Sources[0]
	return page{template: "source", code: http.StatusOK, Title: s.Name, Data: struct {
		lists
		Source *status.Source
		Plots  []plot
	}{newLists(report), s, plots(s.Runs)}}, nil
}

func (d *dashboard) statusJSON(w http.ResponseWriter, r *http.Request) {
	report, err := d.all(r)
	var body any = report
	w.Header().Set("Content-Type", "application/json")
	if errors.Is(err, ErrNoData) {
		body = status.Report{At: time.Now().UTC(), Sources: []*status.Source{}, Faults: []status.Fault{}}
	} else if err != nil {
		w.WriteHeader(http.StatusServiceUnavailable)
		body = map[string]string{"error": err.Error()}
	}
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}

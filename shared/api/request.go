package api

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/seeds"
)

const (
	maxBody = 4 << 20
	maxURLs = 10_000
	// maxOptions is the part of a body that is not its URLs. It ends up in a run's record, which must fit in a table.
	maxOptions = 32 << 10
	// maxPatterns bounds the work for each link that a crawl finds.
	maxPatterns = 100
)

var errUnknown = errors.New("weft does not know this option")

// request is what the options of a POST have asked for.
type request struct {
	// settings start as the server's, and an option can only make them more polite.
	settings config.Settings
	view

	// urls are canonical, and invalid holds those of a batch that are not URLs.
	urls, invalid []string
	ignoreInvalid bool
	webhook       *jobs.Webhook
	timeout       time.Duration
	mainContent   bool
	scrapeOptions object
	spellingBytes int

	limit                           int
	search                          string
	include, exclude                []string
	wholeURL, ignoreQueries         bool
	wholeHost, subdomains, external bool
}

// read applies a request's body to the server's settings.
func (s service) read(w http.ResponseWriter, in *http.Request, at place) (*request, error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, in.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, failure{http.StatusRequestEntityTooLarge, "BAD_REQUEST", "a request may have 4 MiB at most"}
	} else if err != nil {
		return nil, badRequest(errors.New("the request's body broke off"))
	}
	r, err := parseRequest(body, at, s.settings)
	if err != nil {
		return nil, badRequest(err)
	}
	return r, nil
}

func parseRequest(body []byte, at place, base config.Settings) (*request, error) {
	fields, err := decode[object](body)
	if err != nil {
		return nil, fmt.Errorf("the body must be a JSON object: %w", err)
	}
	if len(body)-len(fields["urls"]) > maxOptions {
		return nil, errors.New("a request may have 32 KiB at most, apart from its urls")
	}
	r := &request{settings: config.ForStranger(base), mainContent: true, ignoreInvalid: true, subdomains: at == inMap}
	r.Formats = []string{formatMarkdown}
	if err := r.apply(fields, at); err != nil {
		return nil, err
	}
	if err := r.apply(r.scrapeOptions, inScrapeOptions); err != nil {
		return nil, fmt.Errorf("scrapeOptions: %w", err)
	}
	if !r.mainContent && r.settings.Content.Select == "" {
		r.settings.Content.Select = "body"
	}
	switch {
	case len(r.invalid) > 0 && !r.ignoreInvalid:
		return nil, fmt.Errorf("urls: %q is not an http or https URL", clip(r.invalid[0]))
	case len(r.urls) == 0 && at == inBatch:
		return nil, errors.New("urls: give at least one http or https URL")
	case len(r.urls) == 0:
		return nil, errors.New("url: it is missing")
	}
	return r, nil
}

func (r *request) apply(fields object, at place) error {
	return eachField(fields, func(name string, v value) error {
		o, known := options[name]
		switch {
		case !known:
			return errUnknown
		case o.in&at == 0 && at == inCrawl && o.in&inScrapeOptions != 0:
			return errors.New("put it into scrapeOptions")
		case o.in&at == 0:
			return errors.New("this option does not apply here")
		}
		return o.apply(r, v)
	})
}

func (r *request) setURL(typed string) error {
	url, err := seeds.Parse(typed)
	if err == nil {
		r.urls = append(r.urls, url)
		r.noteSpelling(url, typed)
	}
	return err
}

func (r *request) setURLs(list []string) error {
	if len(list) > maxURLs {
		return fmt.Errorf("a batch has %d URLs at most", maxURLs)
	}
	for _, typed := range list {
		if err := r.setURL(typed); err != nil {
			r.invalid = append(r.invalid, typed)
		}
	}
	return nil
}

func (r *request) selectTags(selectors []string) error {
	if len(selectors) == 0 {
		return nil
	}
	return config.Add(&r.settings, "content.select", strings.Join(selectors, ", "))
}

// checkParsers accepts what weft does with every PDF: it reads the text of all pages.
func checkParsers(_ *request, parsers []value) error {
	accepted := map[string]func(*request, value) error{
		"type": only("the one parser is pdf", "pdf"),
		"mode": only("weft has no OCR", "auto", "fast"),
	}
	for _, parser := range parsers {
		fields, err := longForm(parser, "type")
		if err != nil {
			return err
		}
		err = eachField(fields, func(name string, v value) error {
			if check := accepted[name]; check != nil {
				return check(nil, v)
			}
			return refused("weft reads a whole PDF as one text")(nil, v)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

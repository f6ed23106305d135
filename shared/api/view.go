package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/jobs"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/urls"
)

// The formats of a document.
const (
	formatMarkdown = "markdown"
	formatHTML     = "html"
	formatRawHTML  = "rawHtml"
	formatLinks    = "links"
	formatImages   = "images"
)

var formats = []string{formatMarkdown, formatHTML, formatRawHTML, formatLinks, formatImages}

// view says how a job's results are shown. It is stored with the job, so it holds no secret.
type view struct {
	// URL is where a crawl starts.
	URL     string   `json:"url,omitempty"`
	Formats []string `json:"formats"`
	// Spellings holds the URLs that the client wrote otherwise than in their canonical form. Clients find a document
	// by comparing its sourceURL with what they sent.
	Spellings []string `json:"spellings,omitempty"`
	// Asked has the shortHash of each URL of a batch, sorted. A redirect may lead to one before the run has taken it
	// in as a seed, and then its result does not show that it was asked for.
	Asked []string `json:"asked,omitempty"`
	// Events are those that the webhook wants, or none for all. Metadata goes back to it with each.
	Events   []jobs.EventType `json:"events,omitempty"`
	Metadata value            `json:"metadata,omitempty"`
}

// maxSpellings is the part of a stored view, in bytes, that Spellings may take.
const maxSpellings = jobs.MaxRequest * 3 / 8

// shortHash stands for a canonical URL in a view, which has no room for all URLs of a batch.
func shortHash(url string) string { return stage.Hash(urls.Untracked(url))[:7] }

// noteSpelling leaves out a URL with a key or a password.
func (r *request) noteSpelling(url, typed string) {
	if typed == url || seeds.HasKeys(url) || strings.Contains(typed, "@") {
		return
	}
	stored, _ := json.Marshal(typed) // a string always encodes
	r.spellingBytes += len(stored) + len(",")
	if r.spellingBytes <= maxSpellings {
		r.Spellings = append(r.Spellings, typed)
	}
}

func (r *request) setFormats(list []value) error {
	if len(list) > 0 {
		r.Formats = nil
	}
	for _, format := range list {
		fields, err := longForm(format, "type")
		if err != nil {
			return err
		}
		name, err := decode[string](fields["type"])
		switch {
		case err != nil:
			return errors.New("write each as a name, or as an object with a type")
		case !slices.Contains(formats, name):
			return fmt.Errorf("%q is not supported; weft has %s", clip(name), strings.Join(formats, ", "))
		case len(fields) > 1:
			return fmt.Errorf("%s takes no options", name)
		case !r.wants(name):
			r.Formats = append(r.Formats, name)
		}
	}
	return nil
}

func (v view) wasAsked(url string) bool {
	_, found := slices.BinarySearch(v.Asked, shortHash(url))
	return found
}

func (v view) wants(format string) bool { return slices.Contains(v.Formats, format) }

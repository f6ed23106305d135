// Package jobs runs crawls for other programs. A job is one run of the stages, in a source of its own that is deleted
// when the job expires. The package knows no protocol. It may import the stages and the readers, but no backend.
package jobs

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/seeds"
)

// Errors of a Manager, which returns them wrapped or bare.
var (
	ErrTooMany  = errors.New("too many jobs")
	ErrNotFound = errors.New("no such job; it may have expired")
	ErrBadSpec  = errors.New("the job cannot be run")
)

// MaxRequest is the most bytes that Spec.Request may have.
const MaxRequest = 256 << 10

// Kind says what a job is for. It decides only how long the job is kept.
type Kind string

// The kinds of job. The caller of a Scrape or a Map waits for it, so it is kept only briefly.
const (
	Scrape Kind = "scrape"
	Map    Kind = "map"
	Crawl  Kind = "crawl"
	Batch  Kind = "batch"
)

// State says how far a job has come. Only Running changes.
type State string

// The states of a job.
const (
	Running   State = "running"
	Completed State = "completed"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Spec asks for a job.
type Spec struct {
	Kind Kind
	// URLs are canonical, as seeds.Parse returns them.
	URLs []string
	// Settings are valid. The Headers of their credentials are the caller's, and may hold no reference to a secret. The
	// proxies and CAFile are the server's. The other credentials are dropped.
	Settings config.Settings
	// Request is stored with the job as it is, so it must hold no secret.
	Request json.RawMessage
	// Webhook may be nil.
	Webhook *Webhook
	// IdempotencyKey, if it is set, makes Start return the job that has it already.
	IdempotencyKey string
}

// Webhook is where a job's events are posted. Settings.AllowPrivate holds for it too.
type Webhook struct {
	URL     string
	Headers map[string]string
}

// Job is how a job stands.
type Job struct {
	ID    string
	Kind  Kind
	State State
	// Error says why the job has Failed.
	Error   string
	Request json.RawMessage
	// Completed counts the pages that have been fetched. Total adds those that the job still expects to fetch.
	Completed, Total int
	Counts           model.Counts
	Created, Expires time.Time
	// Run has the job's settings. Once it has ended, its Ending says whether URLs were left.
	Run *model.Run
}

func newJob(record *model.Job, l model.Ledger) Job {
	j := Job{
		ID: record.ID, Kind: Kind(record.Kind), State: State(record.State), Error: record.Error, Request: record.Request,
		Created: record.Created, Expires: record.Expires, Counts: l.Counts(), Run: l.Run,
	}
	j.Completed, j.Total = j.Counts.Pages, j.Counts.Pages
	if j.State == Running {
		j.Total = max(j.Completed, min(j.Counts.Claimed-j.Counts.Listings, l.Run.Settings.MaxPages), 1)
	}
	return j
}

// checked returns the spec with only what a stranger's job may use.
func (s Spec) checked() (Spec, error) {
	if len(s.URLs) == 0 {
		return s, errors.New("it has no URL")
	}
	if len(s.Request) > MaxRequest {
		return s, fmt.Errorf("its options have %d bytes, over the limit of %d", len(s.Request), MaxRequest)
	}
	given := s.Settings.Credentials
	own, err := config.Credentials{Headers: given.Headers}.Expand(func(_, _ string) (string, error) {
		return "", errors.New("a reference is allowed only in the settings file")
	})
	if err != nil {
		return s, err
	}
	own.Proxy, own.FallbackProxy, own.CAFile = given.Proxy, given.FallbackProxy, given.CAFile
	s.Settings.Credentials = own
	if s.Webhook != nil {
		s.Webhook = new(*s.Webhook)
		if s.Webhook.URL, err = seeds.Parse(s.Webhook.URL); err != nil {
			return s, fmt.Errorf("webhook: %w", err)
		}
	}
	return s, nil
}

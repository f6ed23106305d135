package jobs

import (
	"cmp"
	"context"
	"crypto/cipher"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/stage/seed"
)

// Options configure a Manager. A number that is zero has its default.
type Options struct {
	// Key encrypts the credentials that are stored with jobs. A job that has any fails after a restart with another key.
	Key string
	// Payload returns the JSON to post to a job's webhook about an event, or nil to skip the event.
	Payload func(context.Context, Event) ([]byte, error)
	// MaxOpen bounds the jobs that are running, and MaxKept all that have not expired.
	MaxOpen, MaxKept int
	// Keep is how long a job is kept after its end, and KeepBrief how long a Scrape or a Map is.
	Keep, KeepBrief time.Duration
	// Retry is the wait before a webhook's second try. It then doubles.
	Retry time.Duration
}

func (o Options) withDefaults() Options {
	o.MaxOpen, o.MaxKept = cmp.Or(o.MaxOpen, 200), cmp.Or(o.MaxKept, 10_000)
	o.Keep, o.KeepBrief = cmp.Or(o.Keep, 24*time.Hour), cmp.Or(o.KeepBrief, time.Minute)
	o.Retry = cmp.Or(o.Retry, time.Second)
	return o
}

// Backend is what a Manager needs from a data folder or a stack.
type Backend struct {
	Env     *stage.Env
	Crawler Crawler
	Reader  func(*model.Run) query.Reader
	// PollEvery is how often a webhook looks for new results.
	PollEvery time.Duration
}

// Crawler has the stages work on the jobs' runs.
type Crawler interface {
	// Lend gives the stages a run's credentials until TakeBack, and returns those to store in its record.
	Lend(context.Context, model.RunID, config.Settings) (config.Credentials, error)
	TakeBack(model.RunID)
	Start(context.Context, seed.Request) (model.RunID, error)
	// Follow returns when the run has ended, or cannot go on.
	Follow(context.Context, model.RunID) error
}

// Manager starts jobs and answers for them. A data folder or a stack has one at a time. It is safe for concurrent use.
type Manager struct {
	backend Backend
	options Options
	sealer  cipher.AEAD
	index   *index

	// life ends with Run. The workers, which follow the jobs and post to their webhooks, last no longer.
	life    context.Context
	end     context.CancelFunc
	workers sync.WaitGroup
	// spawning keeps a worker from being added while Run waits for them.
	spawning sync.Mutex
}

// New returns a manager that has taken up the stored jobs. The caller must call Run.
func New(ctx context.Context, b Backend, o Options) (*Manager, error) {
	m := &Manager{backend: b, options: o.withDefaults(), sealer: newSealer(o.Key)}
	m.index = newIndex(m.options.MaxOpen, m.options.MaxKept)
	m.life, m.end = context.WithCancel(context.WithoutCancel(ctx))
	records, err := b.Env.Store.Jobs(ctx)
	for _, record := range records {
		err = cmp.Or(err, m.resume(ctx, record))
	}
	if err != nil {
		m.stop()
		return nil, fmt.Errorf("taking up the stored jobs: %w", err)
	}
	return m, nil
}

// Start starts a job. It returns ErrBadSpec or ErrTooMany if it will not.
func (m *Manager) Start(ctx context.Context, spec Spec) (Job, error) {
	spec, err := spec.checked()
	if err != nil {
		return Job{}, fmt.Errorf("%w: %w", ErrBadSpec, err)
	}
	record := &model.Job{
		ID: uuid.NewString(), Kind: string(spec.Kind), State: string(Running), Request: spec.Request, Created: time.Now(),
	}
	record.Expires = record.Created.Add(longestRun + m.options.Keep)
	if spec.IdempotencyKey != "" {
		record.IdempotencyKey = stage.Hash(spec.Kind, spec.IdempotencyKey)
	}
	e, isNew, err := m.index.admit(record)
	if err != nil {
		return Job{}, err
	}
	if isNew {
		// A caller that hangs up must not leave half a job.
		err = m.open(context.WithoutCancel(ctx), e, record, spec)
		close(e.opened)
	}
	<-e.opened
	if err != nil {
		return Job{}, err
	}
	return m.Get(ctx, e.id)
}

// open stores a job and opens its run. A job that has no run expires at once.
func (m *Manager) open(ctx context.Context, e *entry, record *model.Job, spec Spec) (err error) {
	id, own := model.JobRun(e.id), credentials{Site: spec.Settings.Credentials}
	defer func() {
		if err != nil {
			m.backend.Crawler.TakeBack(id)
			m.index.discard(e)
		}
	}()
	if spec.Webhook != nil {
		record.Webhook, own.Webhook = &model.Delivery{URL: spec.Webhook.URL}, spec.Webhook.Headers
	}
	if record.Sealed, err = own.seal(m.sealer); err != nil {
		return err
	}
	in := seed.Request{Source: id.Source, Settings: spec.Settings, Read: seeds.Listed(spec.URLs)}
	if in.Settings.Credentials, err = m.backend.Crawler.Lend(ctx, id, spec.Settings); err != nil {
		return fmt.Errorf("%w: %w", ErrBadSpec, err)
	}
	if err := m.backend.Env.Store.SaveJob(ctx, record); err != nil {
		return err
	}
	if _, err := m.backend.Crawler.Start(ctx, in); err != nil {
		return err
	}
	m.attend(e, record, own)
	return nil
}

// Get returns how a job stands, or ErrNotFound.
func (m *Manager) Get(ctx context.Context, id string) (Job, error) {
	if m.index.find(id) == nil {
		return Job{}, ErrNotFound
	}
	record, err := m.backend.Env.Store.Job(ctx, id)
	if err != nil {
		return Job{}, err
	}
	ledger, err := m.backend.Env.Store.Ledger(ctx, model.JobRun(id))
	if err == nil && (!record.Exists() || !ledger.Run.Exists()) {
		err = ErrNotFound
	}
	return newJob(record, ledger), err
}

// Wait returns a job once it is no longer Running. If ctx ends first, the job goes on.
func (m *Manager) Wait(ctx context.Context, id string) (Job, error) {
	e := m.index.find(id)
	if e == nil {
		return Job{}, ErrNotFound
	}
	select {
	case <-e.ended:
		return m.Get(ctx, id)
	case <-ctx.Done():
		return Job{}, ctx.Err()
	case <-m.life.Done():
		return Job{}, m.life.Err()
	}
}

// Active returns the jobs that are Running, oldest first.
func (m *Manager) Active(ctx context.Context) (active []Job, err error) {
	for _, e := range m.index.where((*entry).running) {
		job, err := m.Get(ctx, e.id)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return nil, err
		} else if err == nil && job.State == Running {
			active = append(active, job)
		}
	}
	slices.SortFunc(active, func(a, b Job) int { return a.Created.Compare(b.Created) })
	return active, nil
}

// Cancel stops a job if it is Running, and returns it. Its results stay until it expires.
func (m *Manager) Cancel(ctx context.Context, id string) (Job, error) {
	e := m.index.find(id)
	if e == nil {
		return Job{}, ErrNotFound
	}
	if err := m.conclude(context.WithoutCancel(ctx), e, Cancelled, nil); err != nil {
		return Job{}, err
	}
	return m.Get(ctx, id)
}

// Reader returns a reader of what a job has stored.
func (m *Manager) Reader(j Job) query.Reader { return m.backend.Reader(j.Run) }

// Results passes on a job's results that follow a cursor, as query.Reader.Tail does: in an order that never changes,
// until take refuses one or there is no other yet. It returns the cursor to go on from.
func (m *Manager) Results(
	ctx context.Context, id string, from query.Cursor, take func(query.Result) bool,
) (query.Cursor, error) {
	job, err := m.Get(ctx, id)
	if err != nil {
		return from, err
	}
	next, _, err := m.Reader(job).Tail(ctx, from, take)
	return next, err
}

package jobs

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	// longestRun is how long a job may run. With Options.Keep it is well within model.JobLife.
	longestRun = 24 * time.Hour
	tidyEvery  = 10 * time.Second
	// robotsKept is how often the jobs' copies of robots.txt are deleted.
	robotsKept = time.Hour
)

// Run deletes the jobs that expire, until ctx ends. The jobs that are Running then go on with the next manager.
func (m *Manager) Run(ctx context.Context) error {
	defer m.stop()
	env, cleared := m.backend.Env, time.Now()
	for model.Sleep(ctx, min(tidyEvery, m.options.KeepBrief)) == nil {
		var err error
		now := time.Now()
		for _, e := range m.index.where(func(e *entry) bool { return !now.Before(e.expires) }) {
			err = cmp.Or(m.erase(ctx, e), err)
		}
		if now.Sub(cleared) > robotsKept {
			cleared, err = now, errors.Join(err, env.Store.DeleteJobData(ctx, model.RunID{Source: model.AllJobs}, env.Expires))
		}
		if err != nil && ctx.Err() == nil {
			env.Log.Warn("expired jobs were not deleted, and will be tried again", "error", err)
		}
	}
	return ctx.Err()
}

func (m *Manager) stop() {
	m.spawning.Lock()
	m.end()
	m.spawning.Unlock()
	m.workers.Wait()
}

// resume takes up a stored job. It comes before the stages of a data folder start, since they need the credentials.
func (m *Manager) resume(ctx context.Context, record *model.Job) error {
	e, id := m.index.restore(record), model.JobRun(record.ID)
	run, err := m.backend.Env.Store.Run(ctx, id)
	if err != nil {
		return err
	} else if !run.Exists() {
		m.index.discard(e) // Start never returned it, or it is partly deleted
		return nil
	}
	own, failure := unseal(m.sealer, record.Sealed)
	if failure != nil && record.Webhook != nil {
		m.backend.Env.Log.Warn("a job's webhook gets no more events", "job", e.id, "cause", failure)
		record.Webhook = nil
	}
	if failure == nil && run.Open() {
		run.Settings.Credentials = own.Site
		_, failure = m.backend.Crawler.Lend(ctx, id, run.Settings)
	}
	switch {
	case State(record.State) != Running:
		m.index.end(e, record.Expires)
		err = m.backend.Env.Stop(ctx, id, model.Cancelled)
	case failure != nil && run.Open():
		err = m.conclude(ctx, e, Failed, failure)
	}
	m.attend(e, record, own)
	return err
}

// attend starts a job's workers.
func (m *Manager) attend(e *entry, record *model.Job, own credentials) {
	m.spawning.Lock()
	defer m.spawning.Unlock()
	if m.life.Err() != nil || (!e.running() && record.Webhook == nil) {
		return
	}
	ctx, dismiss := context.WithCancel(m.life)
	e.writing.Lock()
	e.dismiss = dismiss
	e.writing.Unlock()
	spawn := func(work func() error) {
		e.workers.Add(1)
		m.workers.Go(func() {
			defer e.workers.Done()
			// The next manager does what is left, so an error in between only has to be waited out.
			for err := work(); err != nil && ctx.Err() == nil && !errors.Is(err, ErrNotFound); err = work() {
				m.backend.Env.Log.Warn("a job is held up", "job", e.id, "error", err)
				_ = model.Sleep(ctx, tidyEvery)
			}
		})
	}
	if e.running() {
		spawn(func() error { return m.follow(ctx, e) })
	}
	if record.Webhook != nil && m.options.Payload != nil {
		spawn(func() error { return deliver(ctx, m, e, own.Webhook) })
	}
}

// follow waits for the end of a job's run, and records it.
func (m *Manager) follow(ctx context.Context, e *entry) error {
	limited, cancel := context.WithDeadline(ctx, e.created.Add(longestRun))
	defer cancel()
	id := model.JobRun(e.id)
	err := m.backend.Crawler.Follow(limited, id)
	if ctx.Err() != nil {
		return nil
	}
	// A run may have ended while there was no manager.
	if run, _ := m.backend.Env.Store.Run(ctx, id); err == nil || (run.Exists() && !run.Open()) {
		m.backend.Crawler.TakeBack(id)
		return m.conclude(ctx, e, Completed, nil)
	}
	if limited.Err() != nil {
		err = errors.New("it has not ended within a day")
	}
	return m.conclude(ctx, e, Failed, err)
}

// conclude gives a job that is Running its last state, and stops its run.
func (m *Manager) conclude(ctx context.Context, e *entry, state State, cause error) error {
	var expires time.Time
	err := m.update(ctx, e, func(record *model.Job) {
		if State(record.State) == Running {
			keep := m.options.Keep
			if kind := Kind(record.Kind); kind == Scrape || kind == Map {
				keep = m.options.KeepBrief
			}
			record.State, record.Expires = string(state), time.Now().Add(keep)
			if cause != nil {
				record.Error = model.Clip(cause.Error(), 1000)
			}
		}
		expires = record.Expires
	})
	if err != nil {
		return err
	}
	defer m.index.end(e, expires)
	if state == Completed {
		return nil
	}
	err = m.backend.Env.Stop(ctx, model.JobRun(e.id), model.Cancelled)
	if state == Failed {
		// A segment that cannot be worked on would keep the run open.
		err = errors.Join(err, m.backend.Env.Store.DeleteSegments(ctx, model.JobRun(e.id)))
	}
	return err
}

func (m *Manager) update(ctx context.Context, e *entry, change func(*model.Job)) error {
	e.writing.Lock()
	defer e.writing.Unlock()
	record, err := m.backend.Env.Store.Job(ctx, e.id)
	if err != nil {
		return err
	} else if !record.Exists() {
		return ErrNotFound
	}
	change(record)
	return m.backend.Env.Store.SaveJob(ctx, record)
}

// erase deletes an expired job, and its own record last. While the stages may be writing for the job, it
// only takes their work away, and leaves the rest for the next call.
func (m *Manager) erase(ctx context.Context, e *entry) error {
	env, id := m.backend.Env, model.JobRun(e.id)
	e.writing.Lock()
	e.dismiss()
	e.writing.Unlock()
	e.workers.Wait()
	m.index.discard(e)
	if err := env.Stop(ctx, id, model.Cancelled); err != nil {
		return err
	}
	if ledger, err := env.Store.Ledger(ctx, id); err != nil || ledger.Visits() > 0 {
		return err
	}
	if open, err := env.Store.HasSegments(ctx, id); open || err != nil {
		return errors.Join(err, env.Store.DeleteSegments(ctx, id))
	}
	m.backend.Crawler.TakeBack(id)
	if err := env.Store.DeleteJobData(ctx, id, env.Expires); err != nil {
		return err
	}
	var tx store.Tx
	tx.DeleteJob(e.id)
	err := env.Store.Commit(ctx, &tx)
	if err == nil {
		m.index.remove(e)
	}
	return err
}

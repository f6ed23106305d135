package seed

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// maxTries is how often one upload is read before it is given up.
const maxTries = 4

// lease is one function's exclusive try at an upload. Each of its writes takes effect only while it holds the file.
type lease struct {
	env  *stage.Env
	file *model.SeedsFile
}

// leaseUpload counts a try before the file is opened, since a function that is killed records nothing. It returns nil
// if the file is not to be read now.
func (s *Stage) leaseUpload(ctx context.Context, key string) (*lease, error) {
	object, err := s.env.Store.Upload(ctx, key)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	files, err := s.env.Store.SeedsFiles(ctx, key)
	if err != nil || !files[0].Wants(object.Edition, s.env.Now()) {
		return nil, err
	}
	l, last := &lease{s.env, files[0]}, files[0].Reading
	if last.Edition != object.Edition {
		last = model.Reading{}
	}
	if last.Tries >= maxTries {
		const killed = "seed timed out or ran out of memory; split the file"
		return nil, l.giveUp(ctx, fmt.Sprintf("it was tried %d times, and last: %s", last.Tries, cmp.Or(last.Error, killed)))
	}
	l.file.Reading = model.Reading{Edition: object.Edition, Tries: last.Tries + 1, Until: s.env.LeaseEnd(ctx)}
	if err := l.write(ctx); err != nil {
		return nil, stage.IgnoreConflict(err)
	}
	return l, nil
}

// release ends a try that does not count.
func (l *lease) release(ctx context.Context) error {
	l.file.Reading = model.Reading{Edition: l.file.Reading.Edition, Tries: l.file.Reading.Tries - 1}
	return stage.IgnoreConflict(l.write(ctx))
}

// fail ends a try with an error that may pass.
func (l *lease) fail(ctx context.Context, cause error) error {
	r := &l.file.Reading
	r.Error, r.Until = model.Clip(cause.Error(), 1000), l.env.Now()
	if r.Tries < maxTries {
		r.Until = r.Until.Add(l.env.Tuning.ResendAfter(r.Tries))
	}
	return stage.IgnoreConflict(l.write(ctx))
}

// giveUp records why the upload starts no run.
func (l *lease) giveUp(ctx context.Context, problem string) error {
	f := l.file
	l.env.Log.Error("seeds file starts no run", "file", f.Name, "error", problem)
	f.Edition, f.Run, f.Problem, f.Reading = f.Reading.Edition, model.RunID{}, problem, model.Reading{}
	return stage.IgnoreConflict(l.write(ctx))
}

// write outlives ctx, so that a try that has run out of time can say so.
func (l *lease) write(ctx context.Context) error {
	var tx store.Tx
	tx.PutSeedsFile(l.file)
	return l.env.Store.Commit(context.WithoutCancel(ctx), &tx)
}

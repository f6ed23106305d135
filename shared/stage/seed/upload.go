package seed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/store"
)

// maxLoggedProblems bounds the log lines, and so the cost, of one seeds file.
const maxLoggedProblems = 1000

// unusable is an error in a seeds file itself, so another try would not help.
type unusable struct{ error }

// OpenUpload starts the source that an uploaded file is named after, once for each upload. A file
// that cannot start one is recorded with its problem.
func (s *Stage) OpenUpload(ctx context.Context, key string, settings func(source string) (config.Settings, error)) error {
	if err := s.env.CheckFormat(ctx); err != nil {
		return err
	}
	lease, err := s.leaseUpload(ctx, key)
	if lease == nil {
		return err
	}
	id, err := s.seedUpload(ctx, key, settings)
	switch {
	case err == nil:
		s.env.Log.Info("seeds file taken up", "file", key, "source", id.Source, "run", id.Number)
		return nil
	case errors.Is(err, ErrRunEnding) || errors.Is(err, ErrPaused) || errors.Is(err, store.ErrNotFound):
		s.env.Log.Info("seeds file waits", "file", key, "cause", err)
		return lease.release(ctx)
	case errors.As(err, new(unusable)) || errors.Is(err, ErrNoSeeds):
		return lease.giveUp(ctx, err.Error())
	}
	return errors.Join(err, lease.fail(ctx, err))
}

func (s *Stage) seedUpload(
	ctx context.Context, key string, settings func(string) (config.Settings, error),
) (model.RunID, error) {
	body, object, err := s.env.Store.OpenUpload(ctx, key)
	if err != nil {
		return model.RunID{}, err
	}
	defer body.Close()
	in := Request{Name: object.Key, Edition: object.Edition, once: true}
	if in.Source, err = uploadSource(object.Key); err == nil {
		in.Settings, err = settings(in.Source)
	}
	if err != nil {
		return model.RunID{}, unusable{err}
	}
	in.Read = func(yield func(string) error, bad func(seeds.Problem)) error {
		download, problems := &watchedReader{Reader: body}, 0
		var stored error
		err := seeds.Read(download, object.Key, func(url string) error {
			stored = yield(url)
			return stored
		}, func(p seeds.Problem) {
			problems++
			if problems <= maxLoggedProblems {
				s.env.Log.Warn("bad line in seeds file", "problem", p.String())
			}
			bad(p)
		})
		if passing := errors.Join(stored, download.err); passing != nil || err == nil {
			return passing
		}
		return unusable{err}
	}
	return s.Open(ctx, in)
}

// uploadSource returns the NAME in a key such as seeds/NAME.txt.
func uploadSource(key string) (string, error) {
	name := strings.TrimPrefix(key, store.SeedsPrefix)
	for _, suffix := range []string{".txt", ".csv", ".txt.gz", ".csv.gz"} {
		if n := len(name) - len(suffix); n > 0 && strings.EqualFold(name[n:], suffix) {
			return name[:n], config.CheckSourceName(name[:n])
		}
	}
	return "", fmt.Errorf("%q is not named seeds/NAME.txt or seeds/NAME.csv, with or without .gz", key)
}

// watchedReader records read errors, to tell a failed download from a malformed file.
type watchedReader struct {
	io.Reader
	err error
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}

package store

import (
	"context"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

var sourceFolders = []string{StagedPrefix, IndexPrefix, RowsPrefix, LinksPrefix, WARCPrefix}

// jobItem is the key of an item that, for a user's source, is in a partition that the sources share. So a job is in no
// list of sources, and deleting it reads nothing of the others.
func jobItem(source, name string) Key { return Key{Frontier, "job/" + source, name} }

func jobKey(j *model.Job) Key { return Key{Frontier, "jobs", j.ID} }

// Job reads a job.
func (s *Store) Job(ctx context.Context, id string) (*model.Job, error) {
	return loadOne(ctx, s, &model.Job{ID: id}, jobKey)
}

// Jobs reads every job.
func (s *Store) Jobs(ctx context.Context) ([]*model.Job, error) {
	return scan[model.Job](ctx, s, Range{Table: Frontier, Part: "jobs"})
}

// SaveJob writes a job, whose writers must take turns. It is durable with the next transaction.
func (s *Store) SaveJob(ctx context.Context, j *model.Job) error {
	var t Tx
	t.overwrite(jobKey(j), j)
	_, err := s.CommitEach(ctx, &t)
	return err
}

// DeleteJob deletes a job's own record.
func (t *Tx) DeleteJob(id string) { t.delete(jobKey(&model.Job{ID: id}), Any) }

// DeleteJobData deletes what a job's run has stored. Where the tables expire items, it deletes only those that are due
// or may hold credentials, since finding the others would take a scan of both tables.
func (s *Store) DeleteJobData(ctx context.Context, id model.RunID, expires bool) error {
	for _, part := range []string{runPrefix + runPath(id), jobItem(id.Source, "").Part} {
		if err := s.deletePart(ctx, Frontier, part); err != nil {
			return err
		}
	}
	objects, err := s.Objects(ctx, id.Source, sourceFolders...)
	if err != nil {
		return err
	}
	if err := s.DeleteObjects(ctx, model.Map(objects, func(o Object) string { return o.Key })...); err != nil || expires {
		return err
	}
	return s.deleteItems(ctx, id.Source, nil)
}

// expireJobItems lets the tables delete the items of jobs' sources, once those jobs must have expired.
func (t *Tx) expireJobItems() {
	for i, w := range t.writes {
		if model.IsJob(w.source()) {
			t.writes[i].Expires = time.Now().Add(model.JobLife)
		}
	}
}

// JobPrefixes returns the beginnings of the keys of all jobs' objects.
func JobPrefixes() []string {
	return model.Map(sourceFolders, func(folder string) string { return folder + model.JobRun("").Source })
}

// OfJob reports whether an object belongs to a job.
func OfJob(key string) bool {
	_, rest, _ := strings.Cut(key, "/")
	return model.IsJob(rest)
}

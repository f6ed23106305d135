package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// listedFaults bounds the segments and the dead letters whose causes are read, at a request each.
const listedFaults = 20

func (r Reader) readSeedsFiles(ctx context.Context, report *Report) error {
	files, err := r.Store.AllSeedsFiles(ctx)
	files = slices.DeleteFunc(files, func(f *model.SeedsFile) bool { return f.Problem == "" })
	if err != nil || len(files) == 0 {
		return err
	}
	// The record stays after the file is deleted or replaced, so report only files that are still there.
	uploads, err := r.Store.Uploads(ctx)
	for _, f := range files {
		if slices.ContainsFunc(uploads, func(o store.Object) bool { return o.Key == f.Name && o.Edition == f.Edition }) {
			report.Faults = append(report.Faults,
				Fault{Kind: SeedsFile, What: f.Name + " started no run", Cause: f.Problem})
		}
	}
	return err
}

// ReadDeadLetters adds the dead letters to a report, with their causes.
func (r Reader) ReadDeadLetters(ctx context.Context, report *Report) error {
	if r.DeadLetters == nil {
		return nil
	}
	messages, total, err := r.DeadLetters.Peek(ctx)
	if err != nil {
		return fmt.Errorf("reading the dead letters: %w", err)
	}
	report.DeadLetters = max(total, len(messages))
	for _, m := range messages[:min(len(messages), listedFaults)] {
		cause, err := r.cause(ctx, m, "no error was recorded, so the function timed out or ran out of memory")
		if err != nil {
			return err
		}
		report.Faults = append(report.Faults, Fault{DeadLetter, cmp.Or(m.Run.Source, m.Source), describeMessage(m), cause})
	}
	return nil
}

func (r Reader) cause(ctx context.Context, m model.Message, otherwise string) (string, error) {
	trouble, err := r.Store.Trouble(ctx, m)
	return cmp.Or(trouble.Error, otherwise), err
}

func describeMessage(m model.Message) string {
	switch {
	case m.Segment != "":
		return fmt.Sprintf("%s of segment %s in %s", m.Stage, m.Segment, m.Run)
	case m.Source != "":
		return fmt.Sprintf("%s of source %s", m.Stage, m.Source)
	case m.Host != "" || m.File != "":
		return fmt.Sprintf("%s of %s", m.Stage, cmp.Or(m.Host, m.File))
	}
	return "a message that cannot be read"
}

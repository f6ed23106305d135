package query

import (
	"context"
	"errors"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/catalog"
	"github.com/weftcrawl/weft/shared/store"
)

// saveEvery is well below the day for which the tables of a replaced catalog are kept.
const saveEvery = time.Hour

// Sink takes a stream. It has either Row or Record.
type Sink struct {
	Row    func(Row) error
	Record func(Record) error
}

// Stream is an export since the run before that goes on while a run does. An index that applies it ends equal to the
// export. It is not safe for concurrent use.
type Stream struct {
	// reader reads through live, so its exports since a run give what is new to the stream.
	reader Reader
	sink   Sink
	live   *catalog.Live
	held   *heldRecords
	// start is where the stream began, and where the next begins unless this one gets further.
	start store.Bookmark
	saved time.Time
	// unlogged is set once the sink has had steps that could not be saved.
	unlogged bool
}

// BeginStream notes that the changes of a run are to be streamed, so that a later stream gives them if this one does
// not. It returns the bookmark for OpenStream, which is an earlier stream's if that was cut short.
func BeginStream(ctx context.Context, s *store.Store, id model.RunID) (store.Bookmark, error) {
	left, err := s.Bookmark(ctx, id.Source)
	if err != nil || left.Exists() {
		return *left, err
	}
	at := store.Bookmark{Run: id.Number - 1}
	return at, s.SetBookmark(ctx, id.Source, &at)
}

// OpenStream opens the stream of r.Run. ctx must last until Close.
func (r Reader) OpenStream(ctx context.Context, at store.Bookmark, sink Sink) (*Stream, error) {
	live, err := catalog.OpenLive(ctx, r.source(), at)
	if err != nil {
		return nil, err
	}
	// If the process dies, its steps are lost although the sink has had them.
	dying := at
	dying.Unlogged = true
	if err := r.Store.SetBookmark(ctx, r.Run.ID.Source, &dying); err != nil {
		live.Close()
		return nil, err
	}
	s := &Stream{reader: r, sink: sink, start: at, saved: time.Now(), held: newHeldRecords(ctx)}
	s.follow(live)
	return s, nil
}

func (s *Stream) follow(live *catalog.Live) { s.live, s.reader.open = live, live.Catalog }

// Poll passes on what has changed since the last call. run is the stream's, as it is now.
func (s *Stream) Poll(ctx context.Context, run *model.Run) error {
	s.reader.Run = run
	// The first call begins with what was stored before the stream opened.
	if err := s.emitChanges(ctx); err != nil {
		return err
	}
	s.held.inStep = true
	if err := s.live.Advance(ctx, run); err != nil {
		return err
	}
	if err := s.emitChanges(ctx); err != nil {
		return err
	}
	if run.Open() && time.Since(s.saved) < saveEvery {
		return nil
	}
	if err := s.save(ctx); err != nil || run.Open() {
		return err
	}
	return s.held.release(s.sink.Record)
}

func (s *Stream) emitChanges(ctx context.Context) (err error) {
	if !s.live.Behind() {
		return nil
	}
	defer s.live.Scope()()
	sel := Selection{Since: &s.reader.Run.ID.Number}
	if s.sink.Row != nil {
		err = s.reader.Export(ctx, sel, s.sink.Row)
	} else {
		err = s.reader.Records(ctx, sel, s.held.filter(s.sink.Record))
	}
	if err == nil {
		s.live.CaughtUp()
	}
	return err
}

// save stores the catalog's steps. If another process has saved the catalog meanwhile, the stream moves to that one,
// and passes on the rows in which it differs.
func (s *Stream) save(ctx context.Context) error {
	s.saved = time.Now()
	err := s.live.Save()
	if !errors.Is(err, store.ErrConflict) {
		return err
	}
	s.unlogged = true
	saved, err := s.live.Rejoin(ctx)
	if err != nil {
		return err
	}
	own := s.live
	defer own.Close()
	err = s.emitChanges(ctx)
	s.follow(saved)
	if err != nil || s.sink.Row == nil {
		return err
	}
	return s.reader.read(ctx, catalog.ToRead, func(g *reading) error {
		return saved.Differences(own, func(now catalog.Entry, had catalog.Page) error {
			return s.emitDifference(ctx, g, now, Selection{}.has(had))
		})
	})
}

func (s *Stream) emitDifference(ctx context.Context, g *reading, e catalog.Entry, had bool) error {
	switch has := (Selection{}).has(e.Page); {
	case has:
		row, err := g.contentRow(ctx, e)
		if row.Content == nil {
			return err
		}
		row.Change, row.Records = New, nil
		if had {
			row.Change = Changed
		}
		return s.sink.Row(row)
	case had:
		row := g.plainRow(e)
		row.Change = Gone
		return s.sink.Row(row)
	}
	return nil
}

// Close saves the catalog, and notes where the next stream begins. delivered says that the last Poll succeeded, and
// that the reader is known to have all that the sink has taken. Otherwise the next stream repeats this one.
func (s *Stream) Close(ctx context.Context, delivered bool) (err error) {
	defer func() {
		s.live.Close()
		s.held.Close()
	}()
	source, next := s.reader.Run.ID.Source, s.start
	switch {
	case delivered && !s.reader.Run.Open():
		return s.reader.Store.SetBookmark(ctx, source, nil)
	case delivered:
		err = s.save(ctx)
	default:
		err = s.live.Save()
	}
	// Without a saved catalog, the bookmark of OpenStream stands.
	if errors.Is(err, store.ErrConflict) {
		return nil
	} else if err != nil {
		return err
	}
	next.Unlogged = next.Unlogged || s.unlogged
	if at := s.live.Next(); delivered && s.held.count == 0 && s.live.Unsaved == nil {
		next = store.Bookmark{Run: at.Run, Step: at.Step}
	}
	return s.reader.Store.SetBookmark(ctx, source, &next)
}

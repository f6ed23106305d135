package local

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	service = "Folder"
	// pieceSize is how much of an object one call returns.
	pieceSize = 1 << 20
)

type method string

const (
	callGet      method = "get"
	callScan     method = "scan"
	callTransact method = "transact"
	callPutEach  method = "put each"
	callDue      method = "due"
	callEarliest method = "earliest"
	callPut      method = "put"
	callReplace  method = "replace"
	callPiece    method = "piece"
	callReadAt   method = "read at"
	callList     method = "list"
	callDelete   method = "delete"
	callCompact  method = "compact"
	callKeys     method = "keys"

	// A Guest calls attend and then follow until its run has ended, or release when it is interrupted.
	callAttend  method = "attend"
	callFollow  method = "follow"
	callRelease method = "release"
)

// A request is one call of a port. Requests are stateless, so a new owner can serve the next one. request and reply are
// aliases because net/rpc refuses unexported named types.
type request = struct {
	Method         method
	Keys           []store.Key
	Range          store.Range
	Writes         []store.Write
	By             time.Time
	Name, After    string
	Names          []string
	Data           []byte
	Offset, Length int64
	Limit          int
	Run            model.RunID
	Credentials    config.Credentials
}

type reply = struct {
	Items   []store.Item
	Applied []bool
	Keys    []store.Key
	Objects []store.Object
	Data    []byte
	Ended   bool
	Failure *failure
}

// failure is an error that is still ErrConflict, ErrNotFound or ErrDamaged after crossing the socket.
type failure struct {
	Text                        string
	Conflict, NotFound, Damaged bool
}

func (f *failure) Error() string { return f.Text }

func (f *failure) Is(target error) bool {
	return (f.Conflict && target == store.ErrConflict) || (f.NotFound && target == store.ErrNotFound) ||
		(f.Damaged && target == store.ErrDamaged)
}

// Answer serves a request from net/rpc. Its name is part of the protocol between processes.
func (own *owner) Answer(q request, r *reply) error {
	if err := own.handle(context.Background(), q, r); err != nil {
		r.Failure = &failure{
			Text: err.Error(), Conflict: errors.Is(err, store.ErrConflict),
			NotFound: errors.Is(err, store.ErrNotFound), Damaged: errors.Is(err, store.ErrDamaged),
		}
	}
	return nil
}

func (own *owner) handle(ctx context.Context, q request, r *reply) (err error) {
	if own.readOnly && q.Method.writes() {
		return fmt.Errorf("data folder %s: %w", own.bucket.files.dir, ErrReadOnly)
	}
	switch q.Method {
	case callGet:
		r.Items, err = own.tables.Get(ctx, q.Keys)
	case callScan:
		r.Items, err = own.tables.Scan(ctx, q.Range)
	case callTransact:
		err = own.tables.Transact(ctx, q.Writes)
	case callPutEach:
		r.Applied, err = own.tables.PutEach(ctx, q.Writes)
	case callDue:
		err = own.tables.Due(ctx, q.By, func(keys []store.Key) error {
			r.Keys = append(r.Keys, keys...)
			return nil
		})
	case callEarliest:
		r.Items, err = own.tables.Earliest(ctx, q.By, q.Limit)
	case callPut:
		err = own.bucket.Put(ctx, q.Name, q.Data)
	case callReplace:
		err = own.bucket.Replace(ctx, q.Name, q.Data)
	case callPiece:
		err = own.piece(q, r)
	case callReadAt:
		r.Data, err = own.bucket.ReadAt(ctx, q.Name, q.Offset, q.Length)
	case callList:
		r.Objects, err = own.bucket.List(ctx, q.Name, q.After, q.Limit)
	case callDelete:
		err = own.bucket.Delete(ctx, q.Names)
	case callCompact:
		err = own.bucket.Compact(ctx)
	case callKeys:
		r.Keys, err = own.tables.keysAfter(q.Name, q.Keys[0])
	case callAttend, callFollow, callRelease:
		err = own.answerGuest(ctx, q, r)
	default:
		err = fmt.Errorf("the weft that owns the data folder is too old to know the call %q", q.Method)
	}
	return err
}

func (own *owner) piece(q request, r *reply) error {
	body, object, err := own.bucket.section(q.Name)
	if err != nil {
		return err
	}
	defer body.Close()
	offset := min(q.Offset, object.Size)
	r.Objects = []store.Object{object}
	r.Data, err = body.read(q.Name, offset, min(pieceSize, object.Size-offset))
	if len(r.Data) > 0 && errors.Is(err, store.ErrDamaged) {
		return nil // the read of the next piece reports the damage
	}
	return err
}

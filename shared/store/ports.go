package store

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// Errors that the ports return, wrapped or bare.
var (
	// ErrConflict means that another write came first, and that nothing of this one was applied.
	ErrConflict = errors.New("another write came first")
	// ErrNotFound means that the bucket has no such object.
	ErrNotFound = errors.New("no such object")
	// ErrDamaged means that stored bytes are not those that were written.
	ErrDamaged = errors.New("the stored data is damaged")
)

// Table names one of the two tables.
type Table string

// The tables.
const (
	// Frontier holds the work in progress: sources, runs, hosts, batches and segments.
	Frontier Table = "frontier"
	// Seen holds what has been crawled: URLs, digests and the scope.
	Seen Table = "seen"
)

// Key names an item. Items with the same Part are kept in the byte order of Sort.
type Key struct {
	Table      Table
	Part, Sort string
}

// Item is a stored record.
type Item struct {
	Key
	// Version is 0 for an item that does not exist.
	Version int64
	// Data is UTF-8 text.
	Data []byte
	// Due, if set, lists an item of Frontier in the due index. Reads return it, to the millisecond.
	Due time.Time
	// Expires, if set, lets the table delete the item at some time after. Reads need not return it.
	Expires time.Time
}

// Any is the value of Write.If for an unconditional write.
const Any = -1

// Write puts an item as it is given, or deletes it.
type Write struct {
	Item
	Delete bool
	// If is the version that the stored item must have: 0 for none, or Any.
	If int64
}

// Range selects consecutive items with one Part.
type Range struct {
	Table Table
	Part  string
	// Prefix selects the Sorts that begin with it. After, if set, has that prefix and selects the Sorts that follow it.
	Prefix, After string
	// Limit is the most items to return, and at least 1.
	Limit int
}

// Tables is the port to the tables. Its methods are safe for concurrent use, and refuse what
// CheckWrites refuses. After an error other than ErrConflict, a write may or may not have been applied.
type Tables interface {
	// Get returns an item for each key, in order, as of all finished writes. Keys may repeat, and
	// there may be any number.
	Get(ctx context.Context, keys []Key) ([]Item, error)
	// Scan returns the range's items in order, as of all finished writes. Fewer than Limit means that there are no
	// more.
	Scan(ctx context.Context, r Range) ([]Item, error)
	// Transact applies all of the writes, durably, or none. It returns ErrConflict if a condition
	// does not hold, and may do so if another transaction touches the same items.
	Transact(ctx context.Context, writes []Write) error
	// PutEach applies each put whose own condition holds, and says which. There may be any number, of
	// distinct keys. It costs half as much as Transact. A put that the adapter had to send again may
	// be reported as not applied although it was.
	PutEach(ctx context.Context, puts []Write) ([]bool, error)
	// Due passes on, a batch at a time, the keys of the items that are due at or before the given time. The index may
	// lag, so the caller must read the items. The callback may write to the tables.
	Due(ctx context.Context, by time.Time, batch func([]Key) error) error
	// Earliest returns the first items of the due index that are due at or after the given time, in the order of Due.
	// They have only Key and Due, to the millisecond. Fewer than limit means that there are no more. The index may lag.
	Earliest(ctx context.Context, from time.Time, limit int) ([]Item, error)
	// Keys passes on, a batch at a time and in any order, the keys of the items whose Part has one of the prefixes. No
	// prefix may begin with another. The callback may write to the tables. On DynamoDB this scans the whole table, so
	// no stage may use it.
	Keys(ctx context.Context, table Table, prefixes []string, batch func([]Key) error) error
}

// Object describes an object in the bucket.
type Object struct {
	Key  string
	Size int64
	// Edition changes when a user uploads the key again. Open and List give the same value.
	Edition string
}

// Bucket is the port to the bucket. Its methods are safe for concurrent use.
type Bucket interface {
	// Put stores an object durably, unless the key exists: the first write wins, and a later one is no error.
	Put(ctx context.Context, key string, data []byte) error
	// Replace durably overwrites an existing object under WARCPrefix, RowsPrefix, LinksPrefix or StagedPrefix, and
	// keeps none of the old bytes. A WARC object must keep its size, and after an error it may be partly overwritten.
	// Any other object is replaced atomically.
	Replace(ctx context.Context, key string, data []byte) error
	// Open streams an object, or returns ErrNotFound. If the object is truncated, the stream gives the bytes that are
	// left and then ErrDamaged.
	Open(ctx context.Context, key string) (io.ReadCloser, Object, error)
	// ReadAt returns length bytes, at least 1, from within an object, or ErrNotFound or ErrDamaged.
	ReadAt(ctx context.Context, key string, offset, length int64) ([]byte, error)
	// List returns the objects whose keys have the prefix and follow after, in byte order.
	// Fewer than limit means that there are no more.
	List(ctx context.Context, prefix, after string, limit int) ([]Object, error)
	// Delete removes objects, but none under SeedsPrefix. A missing one is no error.
	Delete(ctx context.Context, keys []string) error
	// Compact returns once the bytes of deleted and replaced objects are erased and their space is free. Where the
	// tables share the bucket's disk, it also erases their deleted and overwritten items.
	Compact(ctx context.Context) error
}

// The top-level folders of the bucket.
const (
	SeedsPrefix  = "seeds/"  // uploaded by users
	StagedPrefix = "staged/" // on its way between stages
	IndexPrefix  = "index/"  // the catalog's files, which are derived from the rows
	WARCPrefix   = "warc/"
	RowsPrefix   = "rows/"
	LinksPrefix  = "links/" // refused links
)

// DeadLetters is the port to the messages that the queues have given up on. The local backend has none.
type DeadLetters interface {
	// Peek returns some of them, without taking them, and about how many there are in all.
	Peek(ctx context.Context) (some []model.Message, total int, err error)
	// Redrive sends them all to their stages again, and returns how many there were.
	Redrive(ctx context.Context) (int, error)
}

// Queue is the port to the queues.
type Queue interface {
	// Send passes each message to its stage. There may be any number.
	Send(ctx context.Context, messages []model.Message) error
	// Depth returns about how many messages wait for a stage. It leaves out those that a function has taken, and the
	// tickets of parked hosts. The count may be a minute old.
	Depth(ctx context.Context, stage model.Stage) (int, error)
}

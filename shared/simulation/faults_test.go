package simulation

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

// fault is what can happen at a write.
type fault int

const (
	none        fault = iota
	crashBefore       // the process dies, and the write is not applied
	crashAfter        // the write is applied, and the process dies
	refusal           // the write is not applied; the process lives on with its caches
	lostReply         // the write is applied, but reported as failed
	partial           // some of a batch is applied, and the rest fails
	stall             // the write takes longer than the sweep waits
)

func (f fault) String() string {
	return [...]string{"none", "crash before", "crash after", "refusal", "lost reply", "partial", "stall"}[f]
}

// faults says what goes wrong in a simulation.
type faults struct {
	// The write with this number, counted from 1, meets this fault.
	write int
	fault fault
	// atRandom is the chance that any write meets some fault. lose and repeat are chances for each message.
	atRandom, lose, repeat float64
	// throttle is the chance that the tables refuse a read. A throttled write is a refusal.
	throttle float64
	// crowded is the chance that Lambda throttles an invocation although the stack is within the limit.
	crowded float64
	// skew is the most by which two processes' clocks differ.
	skew time.Duration
}

var errFault = errors.New("injected fault")

// life is one invocation of a function, or one laptop process from its start to its exit or crash.
type life struct {
	ctx  context.Context
	kill context.CancelFunc
	// faulted is set if it met a fault. Only then may its pages be requested again.
	faulted atomic.Bool
}

func (l *life) die() {
	l.faulted.Store(true)
	l.kill()
}

func (l *life) check() error {
	if l.ctx.Err() != nil {
		l.faulted.Store(true)
		return fmt.Errorf("the process is dead: %w", errFault)
	}
	return nil
}

// process is a warm function or a laptop's process. Its ports inject the faults.
type process struct {
	world  *world
	number int
	role   model.Stage
	life   atomic.Pointer[life]
	// transaction is the mean time for which a transaction holds its items, or 0 on a laptop.
	transaction time.Duration
}

func (p *process) begin(timeout time.Duration) *life {
	l := &life{}
	l.ctx, l.kill = context.WithTimeout(context.Background(), timeout)
	p.life.Store(l)
	return l
}

func (p *process) backend() stage.Backend {
	w := p.world
	// Clocks are as far apart as they may be.
	offset := w.faults.skew * time.Duration(p.number%2)
	return stage.Backend{
		Tables: tables{w.folder.Tables, p}, Bucket: bucket{w.folder.Bucket, p}, Transport: transport{p},
		Clock:       func() time.Time { return time.Now().Add(offset) },
		Rand:        rand.NewPCG(w.seed, uint64(p.number)),
		Credentials: func(_ context.Context, c config.Credentials) (config.Credentials, error) { return c, nil },
		Parse:       p.parse,
	}
}

// parse crashes on a poison page: a function panics, and a laptop's process dies as if out of memory.
func (p *process) parse(in extract.Input, o extract.Options) (*extract.Document, error) {
	if p.world.web.page(in.URL).crashes == model.Parse {
		time.Sleep(50 * time.Millisecond)
		if p.role == model.Parse {
			panic(errFault)
		}
		p.life.Load().die()
	}
	if p.world.web.page(in.URL).slow {
		return nil, &extract.LimitError{Rule: extract.RuleParseTime}
	}
	return extract.Parse(in, o)
}

// delay sleeps for a call's latency. No two calls end at the same instant, so the goroutines run in a fixed order.
func (p *process) delay(what any) error {
	life := p.life.Load()
	if life.check() == nil {
		time.Sleep(p.world.between(time.Millisecond, 20*time.Millisecond, p.number, what))
	}
	return life.check()
}

func (p *process) read(what any) error {
	if err := p.delay(what); err != nil {
		return err
	}
	if w := p.world; w.faults.throttle > 0 && w.chance("throttle") < w.faults.throttle {
		p.life.Load().faulted.Store(true)
		return fmt.Errorf("throttled: %w", errFault)
	}
	return nil
}

// write runs a write under whatever fault is due. apply is told if it should do only a part.
func (p *process) write(what any, apply func(part bool) error) error {
	if err := p.delay(what); err != nil {
		return err
	}
	f, life := p.world.nextFault(), p.life.Load()
	if f != none {
		life.faulted.Store(true)
	}
	var err error
	switch f {
	case none:
		return errors.Join(apply(false), p.delay("reply"))
	case stall:
		if err := model.Sleep(life.ctx, 100*time.Second); err != nil {
			return life.check()
		}
		return apply(false)
	case crashAfter, lostReply, partial:
		err = apply(f == partial)
	}
	if f == crashBefore || f == crashAfter {
		life.kill()
	}
	if err != nil && !errors.Is(err, store.ErrConflict) {
		return err
	}
	return fmt.Errorf("%s: %w", f, errFault)
}

type tables struct {
	store.Tables
	p *process
}

func (t tables) Get(ctx context.Context, keys []store.Key) ([]store.Item, error) {
	if err := t.p.read(keys[0]); err != nil {
		return nil, err
	}
	return t.Tables.Get(ctx, keys)
}

func (t tables) Scan(ctx context.Context, r store.Range) ([]store.Item, error) {
	if err := t.p.read(r); err != nil {
		return nil, err
	}
	return t.Tables.Scan(ctx, r)
}

func (t tables) Due(ctx context.Context, by time.Time, batch func([]store.Key) error) error {
	if err := t.p.read("due"); err != nil {
		return err
	}
	return t.Tables.Due(ctx, by, batch)
}

func (t tables) Transact(ctx context.Context, writes []store.Write) error {
	return t.p.write(writes[0].Key, func(bool) error {
		err := t.transact(ctx, writes)
		if errors.Is(err, store.ErrConflict) {
			t.p.world.note("conflict in " + string(t.p.role))
		} else if t.p.role == model.LinkExtract && slices.ContainsFunc(writes, func(w store.Write) bool {
			return bytes.Contains(w.Data, []byte(`"state":"`+frontier.Visiting+`"`))
		}) {
			t.p.world.note("new URLs during a visit")
		}
		return err
	})
}

// transact fails a transaction that overlaps another, as DynamoDB does. The adapter has a single write wait instead.
func (t tables) transact(ctx context.Context, writes []store.Write) error {
	if t.p.transaction == 0 {
		return t.Tables.Transact(ctx, writes)
	}
	w := t.p.world
	for !w.items.hold(writes) {
		if len(writes) > 1 {
			return store.ErrConflict
		}
		time.Sleep(w.between(10*time.Millisecond, 30*time.Millisecond, t.p.number, writes[0].Key))
	}
	defer w.items.release(writes)
	if len(writes) > 1 {
		time.Sleep(w.between(t.p.transaction/2, 3*t.p.transaction/2, t.p.number, writes[0].Key))
	}
	return t.Tables.Transact(ctx, writes)
}

func (t tables) PutEach(ctx context.Context, puts []store.Write) (applied []bool, err error) {
	err = t.p.write(puts[0].Key, func(part bool) (err error) {
		if part {
			puts = puts[:(len(puts)+1)/2]
		}
		applied, err = t.Tables.PutEach(ctx, puts)
		return err
	})
	return applied, err
}

type bucket struct {
	store.Bucket
	p *process
}

func (b bucket) Open(ctx context.Context, key string) (io.ReadCloser, store.Object, error) {
	if err := b.p.delay(key); err != nil {
		return nil, store.Object{}, err
	}
	return b.Bucket.Open(ctx, key)
}

func (b bucket) Put(ctx context.Context, key string, data []byte) error {
	return b.p.write(key, func(bool) error { return b.Bucket.Put(ctx, key, data) })
}

func (b bucket) Delete(ctx context.Context, keys []string) error {
	return b.p.write(keys[0], func(bool) error { return b.Bucket.Delete(ctx, keys) })
}

// someFaults returns a mix of random faults, or none for seed 0.
func someFaults(seed uint64) faults {
	if seed == 0 {
		return faults{}
	}
	return faults{atRandom: 0.03, lose: 0.1, repeat: 0.4, crowded: 0.02}
}

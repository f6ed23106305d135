package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/rpc"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	// callTimeout ends the wait for a holder that is suspended.
	callTimeout = 30 * time.Second
	// maxHandovers bounds the holders that one call can outlive.
	maxHandovers = 100
)

// errHolderGone means that a call was cut off, and errUnsent that it never left.
var (
	errHolderGone = errors.New("the process that held the data folder has ended")
	errUnsent     = fmt.Errorf("%w already", errHolderGone)
)

// answerer is the holder: this process, or another.
type answerer interface {
	answer(context.Context, request, *reply) error
	io.Closer
}

// looker is the ports for a process that does not crawl. It holds the folder while nobody else does,
// and is the holder's client otherwise.
type looker struct {
	dir string
	// mu is read-locked during a call. holder is nil once the looker is closed.
	mu     sync.RWMutex
	holder answerer
}

// connect finds a holder in place of the given one, unless another call has done so.
func (l *looker) connect(ctx context.Context, gone answerer) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.holder != gone {
		return nil
	}
	next, err := reach(ctx, l.dir)
	if err != nil {
		return err
	}
	if l.holder = next; gone != nil {
		_ = gone.Close() // it is broken already
	}
	return nil
}

func reach(ctx context.Context, dir string) (answerer, error) {
	for deadline := time.Now().Add(patience); ; {
		if h, err := hold(dir, Options{}); err == nil {
			return h, nil
		} else if !errors.Is(err, ErrInUse) {
			return nil, err
		}
		n, cause := readNote(dir), errors.New("it has no socket")
		if n.Socket != "" {
			c, err := rpc.Dial("unix", n.socketPath(dir))
			if cause = err; err == nil {
				return client{c, n}, nil
			}
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("%w%s and cannot be reached: %w; wait until it ends", ErrInUse, n.describe(), cause)
		}
		if err := model.Sleep(ctx, lockRetry); err != nil {
			return nil, err
		}
	}
}

// call repeats a request that a holder did not live to answer.
func (l *looker) call(ctx context.Context, q request) (reply, error) {
	sent := false
	for range maxHandovers {
		r, asked, err := l.ask(ctx, q)
		if sent && errors.Is(err, store.ErrConflict) {
			// The write that came first may be this one.
			return r, fmt.Errorf("%w during a write; run the command again", errHolderGone)
		} else if !errors.Is(err, errHolderGone) {
			return r, err
		}
		sent = sent || !errors.Is(err, errUnsent)
		if err := l.connect(ctx, asked); err != nil {
			return r, fmt.Errorf("data folder %s: %w", l.dir, err)
		}
	}
	return reply{}, errHolderGone
}

func (l *looker) ask(ctx context.Context, q request) (r reply, asked answerer, err error) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if l.holder == nil {
		return r, nil, fs.ErrClosed
	}
	err = l.holder.answer(ctx, q, &r)
	return r, l.holder, err
}

// crawling reports whether the holder is a process that runs the stages.
func (l *looker) crawling() bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	c, other := l.holder.(client)
	return other && c.of.Crawls
}

// Close implements io.Closer.
func (l *looker) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	last := l.holder
	if l.holder = nil; last == nil {
		return nil
	}
	return last.Close()
}

// client calls a holder in another process.
type client struct {
	*rpc.Client
	of note
}

func (c client) answer(ctx context.Context, q request, r *reply) error {
	if q.Method == callPut && c.of.Format < model.Format {
		return fmt.Errorf("an older weft holds the data folder%s; wait until it ends", c.of.describe())
	}
	// Compacting takes as long as the data is large.
	var timeout <-chan time.Time
	if q.Method != callCompact {
		timeout = time.After(callTimeout)
	}
	// Sending can block as well as waiting, and the reply may come after the caller has left.
	late, done := new(reply), make(chan error, 1)
	go func() { done <- c.Call(service+".Answer", q, late) }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-timeout:
		return fmt.Errorf("the process that holds the data folder%s does not answer; is it suspended?", c.of.describe())
	case err := <-done:
		if errors.Is(err, rpc.ErrShutdown) {
			return errUnsent
		} else if err != nil {
			return errHolderGone
		}
	}
	if *r = *late; r.Failure != nil {
		return r.Failure
	}
	return nil
}

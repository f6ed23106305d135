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
	// callTimeout ends the wait for an owner that is suspended.
	callTimeout = 30 * time.Second
	// maxOwnerChanges bounds the owners that one call can outlive.
	maxOwnerChanges = 100
)

// errOwnerGone means that a call was cut off, and errUnsent that it never left.
var (
	errOwnerGone = errors.New("the process that held the data folder has ended")
	errUnsent    = fmt.Errorf("%w already", errOwnerGone)
)

// handler is the owner: this process, or another.
type handler interface {
	handle(context.Context, request, *reply) error
	io.Closer
}

// client is the ports for a process that does not crawl. It holds the folder while nobody else does,
// and is the owner's remoteOwner otherwise.
type client struct {
	dir string
	// mu is read-locked during a call. owner is nil once the client is closed.
	mu    sync.RWMutex
	owner handler
}

// connect finds an owner in place of the given one, unless another call has done so.
func (c *client) connect(ctx context.Context, gone handler) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.owner != gone {
		return nil
	}
	next, err := findOwner(ctx, c.dir)
	if err != nil {
		return err
	}
	if c.owner = next; gone != nil {
		_ = gone.Close() // it is broken already
	}
	return nil
}

func findOwner(ctx context.Context, dir string) (handler, error) {
	for deadline := time.Now().Add(lockTimeout); ; {
		if h, err := acquire(dir, Options{}); err == nil {
			return h, nil
		} else if !errors.Is(err, ErrInUse) {
			return nil, err
		}
		n, cause := readOwnerInfo(dir), errors.New("it has no socket")
		if n.Socket != "" {
			c, err := rpc.Dial("unix", n.socketPath(dir))
			if cause = err; err == nil {
				return remoteOwner{c, n}, nil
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

// call repeats a request that an owner did not live to answer.
func (c *client) call(ctx context.Context, q request) (reply, error) {
	sent := false
	for range maxOwnerChanges {
		r, called, err := c.callOnce(ctx, q)
		if sent && errors.Is(err, store.ErrConflict) {
			// The write that came first may be this one.
			return r, fmt.Errorf("%w during a write; run the command again", errOwnerGone)
		} else if !errors.Is(err, errOwnerGone) {
			return r, err
		}
		sent = sent || !errors.Is(err, errUnsent)
		if err := c.connect(ctx, called); err != nil {
			return r, fmt.Errorf("data folder %s: %w", c.dir, err)
		}
	}
	return reply{}, errOwnerGone
}

func (c *client) callOnce(ctx context.Context, q request) (r reply, called handler, err error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.owner == nil {
		return r, nil, fs.ErrClosed
	}
	err = c.owner.handle(ctx, q, &r)
	return r, c.owner, err
}

// crawling reports whether the owner is a process that runs the stages.
func (c *client) crawling() bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	remote, ok := c.owner.(remoteOwner)
	return ok && remote.info.Crawls
}

// Close implements io.Closer.
func (c *client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	last := c.owner
	if c.owner = nil; last == nil {
		return nil
	}
	return last.Close()
}

// remoteOwner calls an owner in another process.
type remoteOwner struct {
	*rpc.Client
	info ownerInfo
}

func (c remoteOwner) handle(ctx context.Context, q request, r *reply) error {
	if q.Method == callPut && c.info.Format < model.Format {
		return fmt.Errorf("an older weft holds the data folder%s; wait until it ends", c.info.describe())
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
		return fmt.Errorf("the process that holds the data folder%s does not answer; is it suspended?", c.info.describe())
	case err := <-done:
		if errors.Is(err, rpc.ErrShutdown) {
			return errUnsent
		} else if err != nil {
			return errOwnerGone
		}
	}
	if *r = *late; r.Failure != nil {
		return r.Failure
	}
	return nil
}

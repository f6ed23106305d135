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
	// maxOwnerChanges bounds how often one call is retried with a new owner.
	maxOwnerChanges = 100
)

// errOwnerGone means that the owner exited during a call, and errUnsent that it had exited before the call was sent.
var (
	errOwnerGone = errors.New("the process that owned the data folder has ended")
	errUnsent    = fmt.Errorf("%w already", errOwnerGone)
)

// handler serves requests. It is an owner in this process, or a remoteOwner.
type handler interface {
	handle(context.Context, request, *reply) error
	io.Closer
}

// client implements the ports for a process that does not crawl. It sends each call to the folder's owner, and becomes
// the owner itself when there is none.
type client struct {
	dir string
	// mu is read-locked during a call. owner is nil once the client is closed.
	mu    sync.RWMutex
	owner handler
}

// connect replaces an owner that has gone, unless another call has already done so.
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
	c.owner = next
	if gone != nil {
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
			cause = err
			if err == nil {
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

// call sends a request, and sends it again to the next owner if this one exits before it replies.
func (c *client) call(ctx context.Context, q request) (reply, error) {
	sent := false
	for range maxOwnerChanges {
		r, called, err := c.callOnce(ctx, q)
		if sent && errors.Is(err, store.ErrConflict) {
			// The conflict may be with this request's own first try.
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
	c.owner = nil
	if last == nil {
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
	// An older owner would put the catalog's files into packs, which the next owner would delete as strays.
	if q.Method == callPut && c.info.Format < model.Format {
		return fmt.Errorf("an older weft owns the data folder%s; wait until it ends", c.info.describe())
	}
	// Compact has no timeout, since its duration grows with the data.
	var timeout <-chan time.Time
	if q.Method != callCompact {
		timeout = time.After(callTimeout)
	}
	// Sending can block too, and the reply may arrive after the caller has returned.
	late, done := new(reply), make(chan error, 1)
	go func() { done <- c.Call(service+".Answer", q, late) }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-timeout:
		return fmt.Errorf("the process that owns the data folder%s does not answer; is it suspended?", c.info.describe())
	case err := <-done:
		if errors.Is(err, rpc.ErrShutdown) {
			return errUnsent
		} else if err != nil {
			return errOwnerGone
		}
	}
	*r = *late
	if r.Failure != nil {
		return r.Failure
	}
	return nil
}

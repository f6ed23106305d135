// Package budget shares a number of bytes among all that a process does at once. It imports nothing of weft.
//
// A claim is firm if its holder can finish without waiting for more, and loose otherwise. Loose claims
// are granted from a small share only. A firm one that does not fit waits until it is the only firm one.
// So somebody can always finish, whatever the others hold.
package budget

import (
	"context"
	"slices"
	"sync"
)

// Loose claims are granted from 1/looseShare of a budget.
const looseShare = 5

// Budget is safe for concurrent use.
type Budget struct {
	mu          sync.Mutex
	size        int
	loose, firm int
	line        []*waiter
}

// Claim is one holder's part of a budget. It is for one goroutine at a time.
type Claim struct {
	budget *Budget
	size   int
	firm   bool
}

// waiter is a claim that waits to become firm with most bytes or, if some is set, loose with some bytes.
type waiter struct {
	claim      *Claim
	some, most int
	granted    chan struct{}
}

// New returns a budget of so many bytes.
func New(size int) *Budget { return &Budget{size: size} }

// Claim returns a claim that holds nothing yet.
func (b *Budget) Claim() *Claim { return &Claim{budget: b} }

// Tight reports whether memory is short, so that optional work should wait.
func (b *Budget) Tight() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.loose > b.size/looseShare || slices.ContainsFunc(b.line, func(w *waiter) bool { return w.some > 0 })
}

// Take waits until the claim is firm, and at least of the given size. Meanwhile it holds only kept bytes.
func (c *Claim) Take(ctx context.Context, size, kept int) error {
	if size == 0 || (c.firm && size <= c.size) {
		return nil
	}
	c.Keep(kept)
	return c.await(ctx, 0, size)
}

// Grow waits until the claim has the given size. most is the largest size that it will need. If the loose share has
// no room, it waits for a firm claim of most bytes, so that later calls never wait.
func (c *Claim) Grow(ctx context.Context, size, most int) error {
	switch {
	case size <= c.size:
		return nil
	case c.firm:
		c.Force(size)
		return nil
	}
	return c.await(ctx, size, max(size, most))
}

// Force makes the claim a firm one without waiting, for work that ends by freeing more than it takes.
func (c *Claim) Force(size int) { c.change(size, true) }

// Keep makes the claim a loose one without waiting, for what finished work leaves in memory.
func (c *Claim) Keep(size int) { c.change(size, false) }

// Release gives back all of the claim.
func (c *Claim) Release() { c.Keep(0) }

func (c *Claim) change(size int, firm bool) {
	b := c.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	c.set(size, firm)
	b.grant()
}

func (c *Claim) set(size int, firm bool) {
	*c.sum() -= c.size
	c.size, c.firm = size, firm
	*c.sum() += size
}

func (c *Claim) sum() *int {
	if c.firm {
		return &c.budget.firm
	}
	return &c.budget.loose
}

func (c *Claim) await(ctx context.Context, some, most int) error {
	b, mine := c.budget, &waiter{c, some, most, make(chan struct{})}
	b.mu.Lock()
	b.line = append(b.line, mine)
	b.grant()
	b.mu.Unlock()
	select {
	case <-mine.granted:
		return nil
	case <-ctx.Done():
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.line = slices.DeleteFunc(b.line, func(w *waiter) bool { return w == mine })
	b.grant()
	return ctx.Err()
}

// grant gives firm claims in the order of asking, so that a large one cannot starve.
func (b *Budget) grant() {
	share, first := b.size/looseShare, true
	b.line = slices.DeleteFunc(b.line, func(w *waiter) bool {
		switch others := b.loose - w.claim.size; {
		case w.some > 0 && others+w.some <= share:
			w.claim.set(w.some, false)
		case first && (b.firm == 0 || b.firm+w.most+max(others, share) <= b.size):
			w.claim.set(w.most, true)
		default:
			first = false
			return false
		}
		close(w.granted)
		return true
	})
}

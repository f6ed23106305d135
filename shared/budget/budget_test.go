package budget

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func (b *Budget) held() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.loose + b.firm
}

// Holders that all grow at once would block each other for ever under a plain semaphore.
func TestGrowingHoldersFinishWithinTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size = 1000
		b := New(size)
		var group sync.WaitGroup
		for seed := range uint64(300) {
			group.Go(func() {
				dice, c := rand.New(rand.NewPCG(seed, 0)), b.Claim()
				defer c.Release()
				most := 1 + dice.IntN(size/2)
				for n := 1; n <= most; n *= 2 {
					err := c.Grow(t.Context(), n, most)
					if seed%10 == 0 {
						err = c.Take(t.Context(), most, n)
					}
					if held := b.held(); err != nil || held > size+size/2 || c.size < n {
						t.Errorf("a claim for %d has %d, and all have %d: %v", n, c.size, held, err)
					}
					time.Sleep(time.Duration(dice.IntN(100)))
				}
			})
		}
		group.Wait()
		if b.held() != 0 || b.Tight() {
			t.Errorf("%d bytes are still held", b.held())
		}
	})
}

func TestLargeClaimWaitsItsTurnAndRunsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, began := New(100), time.Now()
		var group sync.WaitGroup
		for i, size := range []int{30, 30, 500, 10} {
			group.Go(func() {
				c := b.Claim()
				defer c.Release()
				want := []time.Duration{0, 0, time.Second, 2 * time.Second}[i]
				if err := c.Take(t.Context(), size, 0); err != nil || time.Since(began) != want {
					t.Errorf("claim %d came after %s, want %s: %v", i, time.Since(began), want, err)
				}
				time.Sleep(time.Second)
			})
			synctest.Wait()
		}
		// A small step passes the line.
		if err := b.Claim().Grow(t.Context(), 5, 50); err != nil || time.Since(began) != 0 {
			t.Errorf("a small step came after %s: %v", time.Since(began), err)
		}
		group.Wait()
	})
}

func TestKeptBytesBlockNobodyForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(100)
		b.Claim().Keep(200)
		first := b.Claim()
		if err := first.Grow(t.Context(), 1, 10); err != nil || !b.Tight() {
			t.Fatalf("tight: %v, %v", b.Tight(), err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if err := b.Claim().Grow(ctx, 1, 10); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a second claim beyond the budget: %v", err)
		}
		first.Release()
		if b.held() != 200 {
			t.Errorf("%d bytes are held", b.held())
		}
	})
}

// Package storetest is the contract of the ports in package store, as tests that every adapter must pass. Of weft, it
// imports only store and model.
//
// The stores may hold other data and have other users: the suite writes under names of its own, and lists nothing in
// the due index at a time that a sweep would reach.
package storetest

import (
	"crypto/rand"
	"strings"
	"sync"
	"testing"
)

// racers is the number of goroutines that compete for one item or object.
const racers = 8

// unique returns a name that nothing else in the store has. It is also a valid source and host name.
func unique() string { return "contract-" + strings.ToLower(rand.Text()) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// race runs the racers at once, and waits for them.
func race(racer func(i int)) {
	var wg sync.WaitGroup
	start := make(chan struct{})
	for i := range racers {
		wg.Go(func() {
			<-start
			racer(i)
		})
	}
	close(start)
	wg.Wait()
}

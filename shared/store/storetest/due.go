package storetest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/store"
)

// indexLag is how long the due index may take to show a write.
const indexLag = 10 * time.Second

// farOff is a time that no sweep of the store reaches while the suite runs.
func farOff() time.Time { return time.Now().AddDate(10, 0, 0).Truncate(time.Second) }

func dueAt(w store.Write, at time.Time) store.Write {
	w.Due = at
	return w
}

// expectDue waits until the check's own keys in the index are those of the writes.
func (p partition) expectDue(by time.Time, writes ...store.Write) {
	p.Helper()
	var got, want []string
	for _, w := range writes {
		want = append(want, fmt.Sprint(w.Key))
	}
	slices.Sort(want)
	for deadline := time.Now().Add(indexLag); ; time.Sleep(100 * time.Millisecond) {
		got = nil
		must(p.T, p.tables.Due(p.Context(), by, func(keys []store.Key) error {
			for _, key := range keys {
				if strings.HasPrefix(key.Part, p.part) {
					got = append(got, fmt.Sprint(key))
				}
			}
			return nil
		}))
		slices.Sort(got)
		if slices.Equal(got, want) {
			return
		}
		if time.Now().After(deadline) {
			p.Fatalf("due by %v: %q, want %q", by, got, want)
		}
	}
}

func dueIndex(p partition) {
	at := farOff()
	later := at.Add(time.Hour)
	early := dueAt(p.put("early", 1, ""), at.Add(-time.Hour))
	exact, late := dueAt(p.put("exact", 1, ""), at), dueAt(p.put("late", 1, ""), later)
	fraction := dueAt(p.put("fraction", 1, ""), at.Add(1500*time.Microsecond))
	p.transact(early, late, fraction, p.put("never", 1, ""))
	p.putAll(exact)
	p.expectDue(later, early, exact, fraction, late)
	p.expectDue(fraction.Due, early, exact, fraction)
	items, err := p.tables.Get(p.Context(), []store.Key{exact.Key, fraction.Key})
	must(p.T, err)
	if !items[0].Due.Equal(at) || !items[1].Due.Truncate(time.Millisecond).Equal(at.Add(time.Millisecond)) {
		p.Errorf("items that are due at %v and 1.5 ms later are read with %v and %v", at, items[0].Due, items[1].Due)
	}
	p.transact(p.remove("fraction", 1))
	p.expectDue(at, early, exact)
	p.expectDue(at.Add(-time.Second), early)

	p.expectConflict(dueAt(p.put("never", 1, ""), at))
	p.transact(dueAt(p.put("early", 2, ""), later), p.remove("exact", 1))
	p.putAll(dueAt(p.put("late", 2, ""), at))
	p.expectDue(at, late)
	p.expectDue(later, early, late)

	p.transact(p.put("early", 3, ""))
	p.putAll(p.put("late", 3, ""))
	p.expectDue(later)
}

func dueCallback(p partition) {
	at := farOff()
	writes := p.numbered(120, "")
	for i := range writes {
		// Many Parts reach every shard of a sharded index.
		writes[i].Part, writes[i].Due = fmt.Sprint(p.part, i%60), at
	}
	p.putAll(writes...)
	p.expectDue(at, writes...)

	stop := errors.New("the caller gave up")
	calls := 0
	err := p.tables.Due(p.Context(), at, func([]store.Key) error {
		calls++
		return stop
	})
	if !errors.Is(err, stop) || calls != 1 {
		p.Errorf("Due gave %v after %d calls, want the error of the first", err, calls)
	}

	must(p.T, p.tables.Due(p.Context(), at, func(keys []store.Key) error {
		var puts []store.Write
		for _, key := range keys {
			if strings.HasPrefix(key.Part, p.part) {
				puts = append(puts, store.Write{Item: store.Item{Key: key, Version: 2}, If: 1})
			}
		}
		_, err := p.tables.PutEach(p.Context(), puts)
		return err
	}))
	p.expectDue(at)
}

func earliest(p partition) {
	// No other check's items are due this late.
	from := farOff().AddDate(1, 0, 0)
	writes := make([]store.Write, 30)
	for i := range writes {
		writes[i] = dueAt(p.put(fmt.Sprint(len(writes)-i), 1, ""), from.Add(time.Duration(i-1)*time.Millisecond))
	}
	p.putAll(writes...)
	p.expectDue(from.Add(time.Second), writes...)
	items, err := p.tables.Earliest(p.Context(), from, 20)
	must(p.T, err)
	same := func(item store.Item, w store.Write) bool { return item.Key == w.Key && item.Due.Equal(w.Due) }
	if !slices.EqualFunc(items, writes[1:21], same) {
		p.Errorf("the earliest are %v, want %v", items, writes[1:21])
	}
	for i, w := range writes {
		writes[i] = p.remove(w.Sort, 1)
	}
	p.transact(writes...)
}

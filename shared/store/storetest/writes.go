package storetest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/store"
)

func (p partition) expectConflict(writes ...store.Write) {
	p.Helper()
	if err := p.tables.Transact(p.Context(), writes); !errors.Is(err, store.ErrConflict) {
		p.Fatalf("Transact gave %v, want ErrConflict", err)
	}
}

func conditions(p partition) {
	p.expectConflict(p.put("a", 2, "an update of nothing"))
	p.expectConflict(p.remove("a", 1))
	p.transact(p.remove("a", 0))
	p.transact(p.remove("a", store.Any))

	second := p.put("a", 2, "second")
	second.Expires = time.Now().Add(time.Hour)
	p.transact(p.put("a", 1, "first"))
	p.expectConflict(p.put("a", 1, "created again"))
	p.transact(second)
	p.expectConflict(second)
	p.expectConflict(p.put("a", 4, "from the future"))
	p.expectConflict(p.remove("a", 0))
	p.expectConflict(p.remove("a", 1))
	p.expect(second)

	over, fresh := p.put("a", 7, "whatever is there"), p.put("b", 7, "though nothing is there")
	over.If, fresh.If = store.Any, store.Any
	p.transact(over, fresh)
	p.expect(over, fresh)

	deletes := []store.Write{p.remove("a", 7), p.remove("b", store.Any)}
	p.transact(deletes...)
	p.expect(deletes...)
	p.expectScan(store.Range{Limit: 10})
	p.transact(p.put("a", 1, "created after a delete"))
}

func atomicity(p partition) {
	a, b, c := p.put("a", 1, "a"), p.put("b", 1, "b"), p.put("c", 1, "c")
	p.transact(a, b, c)
	seen := p.put("new", 1, "new")
	seen.Table = store.Seen
	good, stale := []store.Write{p.put("a", 2, "changed"), p.remove("b", 1), seen}, p.put("c", 1, "stale")
	for place := range len(good) + 1 {
		p.expectConflict(slices.Insert(slices.Clone(good), place, stale)...)
		p.expect(a, b, c, store.Write{Item: store.Item{Key: seen.Key}})
	}
	p.transact(good...)
	p.expect(good...)
}

func putEach(p partition) {
	kept := p.put("kept", 1, "kept")
	p.putAll(kept, p.put("updated", 1, "old"), p.put("replaced", 1, "old"))
	replaced := p.put("replaced", 9, "new")
	replaced.If = store.Any
	puts := []store.Write{p.put("kept", 1, "loses"), p.put("updated", 2, "new"),
		p.put("none", 2, "loses"), p.put("created", 1, "new"), replaced}
	applied, err := p.tables.PutEach(p.Context(), puts)
	must(p.T, err)
	if want := []bool{false, true, false, true, true}; !slices.Equal(applied, want) {
		p.Errorf("PutEach applied %v, want %v", applied, want)
	}
	p.expect(kept, puts[1], p.remove("none", 0), puts[3], replaced)
	p.putAll()
}

func limits(p partition) {
	withPart := func(part string) store.Write {
		w := p.put("a", 1, "")
		w.Part = part
		return w
	}
	good := p.put("good", 1, "")
	refused := func(t *testing.T, call string, err error) {
		if err == nil || errors.Is(err, store.ErrConflict) {
			t.Errorf("%s gave %v, want a refusal", call, err)
		}
	}
	for name, bad := range map[string]store.Write{
		"empty Part":     withPart(""),
		"empty Sort":     p.put("", 1, ""),
		"long Part":      withPart(strings.Repeat("x", 2049)),
		"long Sort":      p.put(strings.Repeat("é", 513), 1, ""),
		"large item":     p.put("a", 1, strings.Repeat("x", 400_000)),
		"one key, twice": good,
	} {
		p.Run(name, func(t *testing.T) {
			refused(t, "Transact", p.tables.Transact(t.Context(), []store.Write{good, bad}))
			_, err := p.tables.PutEach(t.Context(), []store.Write{good, bad})
			refused(t, "PutEach", err)
		})
	}
	refused(p.T, "Transact of 101 items", p.tables.Transact(p.Context(), p.numbered(store.MaxTransactItems+1, "")))
	refused(p.T, "Transact of over 4 MB", p.tables.Transact(p.Context(), p.numbered(11, strings.Repeat("x", 390_000))))
	_, err := p.tables.PutEach(p.Context(), []store.Write{good, p.remove("a", store.Any)})
	refused(p.T, "PutEach of a delete", err)
	p.expectScan(store.Range{Limit: 1})

	full := append(p.numbered(store.MaxTransactItems-3, ""),
		withPart(p.part+strings.Repeat("x", 2048-len(p.part))),
		p.put(strings.Repeat("é", 512), 1, ""),
		p.put("large", 1, strings.Repeat("x", 399_000)))
	p.transact(full...)
	p.expect(full...)
	p.clear(full)
}

func createRace(p partition) {
	won := make([]bool, racers)
	race(func(i int) {
		applied, err := p.tables.PutEach(p.Context(), []store.Write{p.put("a", 1, fmt.Sprint(i))})
		if err != nil {
			p.Error(err)
			return
		}
		won[i] = applied[0]
	})
	winner := slices.Index(won, true)
	if winner < 0 || slices.Contains(won[winner+1:], true) {
		p.Fatalf("the racers' puts were applied %v, want exactly one", won)
	}
	p.expect(p.put("a", 1, fmt.Sprint(winner)))
}

// updateRace has each racer add its mark to a shared item, together with a receipt of its own.
// A lost update drops a mark; a conflict that was applied leaves a receipt that blocks the next try.
func updateRace(p partition) {
	const maxTries = 200
	race(func(i int) {
		for range maxTries {
			items, err := p.tables.Get(p.Context(), []store.Key{p.key("shared")})
			if err == nil {
				err = p.tables.Transact(p.Context(), []store.Write{
					p.put(fmt.Sprint("receipt ", i), 1, ""),
					p.put("shared", items[0].Version+1, string(items[0].Data)+"x"),
				})
			}
			if !errors.Is(err, store.ErrConflict) {
				if err != nil {
					p.Error(err)
				}
				return
			}
			time.Sleep(time.Duration(i) * time.Millisecond)
		}
		p.Errorf("racer %d met %d conflicts", i, maxTries)
	})
	p.expect(p.put("shared", racers, strings.Repeat("x", racers)))
	for i := range racers {
		p.expect(p.put(fmt.Sprint("receipt ", i), 1, ""))
	}
}

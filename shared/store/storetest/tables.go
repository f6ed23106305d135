package storetest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/store"
)

// Tables checks an adapter against the contract of store.Tables.
func Tables(t *testing.T, tables store.Tables) {
	for _, c := range []struct {
		name  string
		check func(partition)
	}{
		{"Get keeps order, repeats and gaps", getInOrder},
		{"Get and PutEach take over 100 keys", manyKeys},
		{"text and keys come back unchanged", oddText},
		{"the tables are separate", separateTables},
		{"Scan keeps to its range", scanRanges},
		{"Scan and Get read past 1 MB", largeReads},
		{"Keys lists across partitions, and allows deletes", listKeys},
		{"conditions", conditions},
		{"a failed transaction applies nothing", atomicity},
		{"PutEach judges each put alone", putEach},
		{"limits", limits},
		{"one racer creates an item", createRace},
		{"racing transactions lose no update", updateRace},
		{"the due index follows the items", dueIndex},
		{"the earliest items of the due index", earliest},
		{"Due allows writes and stops on an error", dueCallback},
	} {
		t.Run(c.name, func(t *testing.T) { c.check(partition{t, tables, unique()}) })
	}
}

// partition is the Part of Frontier that one check uses.
type partition struct {
	*testing.T
	tables store.Tables
	part   string
}

func (p partition) key(sort string) store.Key {
	return store.Key{Table: store.Frontier, Part: p.part, Sort: sort}
}

// put returns a write of the given version, on the condition that the stored one is the one before.
func (p partition) put(sort string, version int64, data string) store.Write {
	return store.Write{Item: store.Item{Key: p.key(sort), Version: version, Data: []byte(data)}, If: version - 1}
}

func (p partition) remove(sort string, condition int64) store.Write {
	return store.Write{Item: store.Item{Key: p.key(sort)}, Delete: true, If: condition}
}

// numbered returns n new items in the order of their keys.
func (p partition) numbered(n int, data string) []store.Write {
	writes := make([]store.Write, n)
	for i := range writes {
		writes[i] = p.put(fmt.Sprintf("%04d", i), 1, fmt.Sprint(i, data))
	}
	return writes
}

func (p partition) transact(writes ...store.Write) {
	p.Helper()
	must(p.T, p.tables.Transact(p.Context(), writes))
}

// putAll stores items without a transaction.
func (p partition) putAll(puts ...store.Write) {
	p.Helper()
	applied, err := p.tables.PutEach(p.Context(), puts)
	must(p.T, err)
	if len(applied) != len(puts) {
		p.Fatalf("PutEach gave %d results for %d puts", len(applied), len(puts))
	}
	for i, ok := range applied {
		if !ok {
			p.Fatalf("PutEach did not apply %q", puts[i].Sort)
		}
	}
}

// expect checks that Get shows what the writes leave behind.
func (p partition) expect(want ...store.Write) {
	p.Helper()
	keys := make([]store.Key, len(want))
	for i, w := range want {
		keys[i] = w.Key
	}
	got, err := p.tables.Get(p.Context(), keys)
	must(p.T, err)
	p.compare("Get", got, want)
}

func (p partition) expectScan(r store.Range, want ...store.Write) {
	p.Helper()
	r.Table, r.Part = store.Frontier, p.part
	got, err := p.tables.Scan(p.Context(), r)
	must(p.T, err)
	p.compare(fmt.Sprintf("Scan of prefix %q after %q, limit %d", r.Prefix, r.After, r.Limit), got, want)
}

func (p partition) compare(call string, got []store.Item, want []store.Write) {
	p.Helper()
	if len(got) != len(want) {
		p.Fatalf("%s gave %d items, want %d", call, len(got), len(want))
	}
	for i, g := range got {
		if w := want[i]; g.Key != w.Key || g.Version != w.Version || !bytes.Equal(g.Data, w.Data) {
			p.Fatalf("%s: item %d is %.60q, version %d, %.60q; want %.60q, version %d, %.60q",
				call, i, g.Key, g.Version, g.Data, w.Key, w.Version, w.Data)
		}
	}
}

func getInOrder(p partition) {
	a, b, none := p.put("a", 1, "first"), p.put("b", 1, "second"), p.remove("none", 0)
	p.transact(a, b)
	p.expect(b, none, a, b, none, a)
	p.expect()
}

func manyKeys(p partition) {
	writes := p.numbered(130, "")
	p.putAll(writes...)
	p.expect(append(writes, writes[0], p.remove("none", 0), writes[129])...)
	p.expectScan(store.Range{Limit: 1000}, writes...)
	p.expectScan(store.Range{Limit: 110}, writes[:110]...)
}

func oddText(p partition) {
	// The first two keys would collide if Part and Sort were joined without a separator.
	left, right := p.put("b/c", 1, "left"), p.put("c", 1, "right")
	right.Part += "/b"
	big := p.put("version", 1<<53+1, "not a float")
	big.If = 0
	writes := []store.Write{left, right, big, p.put("한글 #:%+\\'", 1, "{\"é\": \"\x00\n<𝄞>\"}"), p.put("empty", 1, "")}
	p.transact(writes...)
	p.expect(writes...)
}

func separateTables(p partition) {
	frontier, seen := p.put("a", 1, "frontier"), p.put("a", 1, "seen")
	seen.Table = store.Seen
	p.transact(frontier, seen)
	p.expect(seen, frontier)
	p.expectScan(store.Range{Limit: 10}, frontier)
	got, err := p.tables.Scan(p.Context(), store.Range{Table: store.Seen, Part: p.part, Limit: 10})
	must(p.T, err)
	p.compare("Scan of Seen", got, []store.Write{seen})
}

func scanRanges(p partition) {
	// In UTF-16, the last two of prefix "b/" would change places.
	sorts := []string{"B", "a", "b", "b/", "b/1", "b/10", "b/2", "b/~", "b/é", "b/\uffff", "b/𝄞", "b0", "c"}
	w := make([]store.Write, len(sorts))
	for i, sort := range sorts {
		w[i] = p.put(sort, 1, sort)
	}
	neighbour := p.put("b/3", 1, "of a longer Part")
	neighbour.Part += "b"
	p.putAll(append([]store.Write{neighbour}, w...)...)

	p.expectScan(store.Range{Limit: 100}, w...)
	p.expectScan(store.Range{Limit: 1}, w[0])
	p.expectScan(store.Range{After: "b0", Limit: 100}, w[12])
	p.expectScan(store.Range{After: "c", Limit: 100})
	p.expectScan(store.Range{Prefix: "b/", Limit: 100}, w[3:11]...)
	p.expectScan(store.Range{Prefix: "b/", After: "b/", Limit: 2}, w[4:6]...)
	p.expectScan(store.Range{Prefix: "b/", After: "b/15", Limit: 100}, w[6:11]...)
	p.expectScan(store.Range{Prefix: "b/", After: "b/𝄞", Limit: 100})
	p.expectScan(store.Range{Prefix: "d", Limit: 100})
}

func largeReads(p partition) {
	writes := p.numbered(7, strings.Repeat("x", 350_000))
	p.putAll(writes...)
	p.expect(writes...)
	p.expectScan(store.Range{Limit: 100}, writes...)
	p.expectScan(store.Range{After: writes[0].Sort, Limit: 5}, writes[1:6]...)
	p.clear(writes)
}

// clear deletes items that would slow down the store's other users.
func (p partition) clear(writes []store.Write) {
	p.Helper()
	deletes := make([]store.Write, len(writes))
	for i, w := range writes {
		deletes[i] = store.Write{Item: store.Item{Key: w.Key}, Delete: true, If: store.Any}
	}
	p.transact(deletes...)
	p.expect(deletes...)
}

func listKeys(p partition) {
	var puts []store.Write
	for _, part := range []string{"/a/1", "/a/2", "/ab", "/b"} {
		for _, sort := range []string{"x", "y"} {
			w := p.put(sort, 1, "{}")
			w.Part += part
			puts = append(puts, w)
		}
	}
	must(p.T, p.tables.Transact(p.Context(), puts))
	take := func(table store.Table, prefixes ...string) (listed []string) {
		must(p.T, p.tables.Keys(p.Context(), table, prefixes, func(keys []store.Key) error {
			var deletes []store.Write
			for _, key := range keys {
				listed = append(listed, strings.TrimPrefix(key.Part, p.part)+key.Sort)
				deletes = append(deletes, store.Write{Item: store.Item{Key: key}, Delete: true, If: store.Any})
			}
			return p.tables.Transact(p.Context(), deletes)
		}))
		slices.Sort(listed)
		return listed
	}
	got := fmt.Sprint(take(store.Seen, p.part+"/"), take(store.Frontier, p.part+"/b", p.part+"/a/"),
		take(store.Frontier, p.part+"/"))
	if want := "[] [/a/1x /a/1y /a/2x /a/2y /bx /by] [/abx /aby]"; got != want {
		p.Errorf("Keys gave %s, want %s", got, want)
	}
}

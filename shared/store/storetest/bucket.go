package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weftcrawl/weft/shared/store"
)

// Bucket checks an adapter against the contract of store.Bucket.
func Bucket(t *testing.T, bucket store.Bucket) {
	for _, c := range []struct {
		name  string
		check func(folder)
	}{
		{"objects come back unchanged", roundTrip},
		{"ReadAt reads within an object", readAt},
		{"a missing object is ErrNotFound", missing},
		{"the first write wins", firstWriteWins},
		{"racers all see one whole object", putRace},
		{"List keeps to its range, in byte order", listRanges},
		{"List and Delete take over 100 keys", manyObjects},
		{"Delete removes only what it is given", deleteObjects},
		{"Replace changes only what it is given", replaceObjects},
		{"lasting objects can be deleted, and Compact keeps the others", compactObjects},
	} {
		t.Run(c.name, func(t *testing.T) { c.check(folder{t, bucket, unique()}) })
	}
}

// folder is the prefix of the bucket that one check uses.
type folder struct {
	*testing.T
	bucket store.Bucket
	source string
}

func (f folder) staged(name string) string { return store.StagedPrefix + f.source + "/" + name }

func (f folder) warc(id string) string {
	return store.WARCPrefix + f.source + "/000001/" + id + ".warc.gz"
}

// putAll stores each key with itself as its content.
func (f folder) putAll(keys ...string) {
	f.Helper()
	for _, key := range keys {
		must(f.T, f.bucket.Put(f.Context(), key, []byte(key)))
	}
}

func (f folder) read(key string) ([]byte, store.Object, error) {
	body, object, err := f.bucket.Open(f.Context(), key)
	if err != nil {
		return nil, object, err
	}
	data, err := io.ReadAll(body)
	return data, object, errors.Join(err, body.Close())
}

func (f folder) expect(key string, want []byte) store.Object {
	f.Helper()
	got, object, err := f.read(key)
	must(f.T, err)
	if !bytes.Equal(got, want) || object.Key != key || object.Size != int64(len(want)) {
		f.Fatalf("Open of %s gave %+v with %.40q, want %d bytes, %.40q", key, object, got, len(want), want)
	}
	return object
}

func (f folder) expectList(prefix, after string, limit int, want ...string) {
	f.Helper()
	objects, err := f.bucket.List(f.Context(), prefix, after, limit)
	must(f.T, err)
	var got []string
	for _, object := range objects {
		got = append(got, object.Key)
	}
	if !slices.Equal(got, want) {
		f.Fatalf("List of %q after %q, limit %d, gave %q; want %q", prefix, after, limit, got, want)
	}
}

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // never fails
	return data
}

func roundTrip(f folder) {
	for key, data := range map[string][]byte{
		f.warc("large"): noise(1<<20 + 1), f.staged("a/small"): {0, 0xff}, f.staged("a/empty"): nil,
	} {
		must(f.T, f.bucket.Put(f.Context(), key, data))
		opened := f.expect(key, data)
		listed, err := f.bucket.List(f.Context(), key, "", 2)
		must(f.T, err)
		if opened.Edition == "" || !slices.Equal(listed, []store.Object{opened}) {
			f.Errorf("Open gave %+v and List %+v; want the same, with an edition", opened, listed)
		}
	}
}

func readAt(f folder) {
	data := noise(100_000)
	for _, key := range []string{f.warc("a"), f.staged("a.answers")} {
		must(f.T, f.bucket.Put(f.Context(), key, data))
		for _, r := range [][2]int64{{0, 1}, {99_999, 1}, {1234, 70_000}, {0, 100_000}} {
			got, err := f.bucket.ReadAt(f.Context(), key, r[0], r[1])
			must(f.T, err)
			if !bytes.Equal(got, data[r[0]:r[0]+r[1]]) {
				f.Errorf("ReadAt of %s gave %d wrong bytes for %d at %d", key, len(got), r[1], r[0])
			}
		}
	}
}

func missing(f folder) {
	f.putAll(f.staged("a/pages"), f.warc("a"))
	for _, key := range []string{f.staged("a/page"), f.staged("b/pages"), f.warc("b")} {
		if _, _, err := f.read(key); !errors.Is(err, store.ErrNotFound) {
			f.Errorf("Open of %s gave %v, want ErrNotFound", key, err)
		}
		if _, err := f.bucket.ReadAt(f.Context(), key, 0, 1); !errors.Is(err, store.ErrNotFound) {
			f.Errorf("ReadAt of %s gave %v, want ErrNotFound", key, err)
		}
	}
}

func firstWriteWins(f folder) {
	for _, key := range []string{f.warc("a"), f.staged("a/pages")} {
		f.putAll(key)
		before := f.expect(key, []byte(key))
		must(f.T, f.bucket.Put(f.Context(), key, []byte("later")))
		if after := f.expect(key, []byte(key)); after != before {
			f.Errorf("a second Put changed %+v to %+v", before, after)
		}
	}
}

func putRace(f folder) {
	const size = 50_000
	for _, key := range []string{f.warc("a"), f.staged("a/pages")} {
		saw := make([][]byte, racers)
		race(func(i int) {
			err := f.bucket.Put(f.Context(), key, bytes.Repeat([]byte{byte(i)}, size))
			if err == nil {
				saw[i], _, err = f.read(key)
			}
			if err != nil {
				f.Error(err)
			}
		})
		for i, data := range saw {
			if len(data) != size || bytes.Count(data, data[:1]) != size || !bytes.Equal(data, saw[0]) {
				f.Errorf("racer %d read %d bytes of %s, %.4q; racer 0 read %.4q", i, len(data), key, data, saw[0])
			}
		}
	}
}

func listRanges(f folder) {
	// A walk through folders would put "a/" before "a-1/" and "a.1/".
	keys := []string{
		f.staged("B/x"), f.staged("a-1/x"), f.staged("a.1/x"), f.staged("a/x"), f.staged("a/y"), f.staged("a0/x"),
	}
	f.putAll(keys[4], keys[0], keys[5], keys[2], keys[3], keys[1],
		store.StagedPrefix+f.source+"x/a/x", f.warc("b"), f.warc("a"))
	all := f.staged("")
	f.expectList(all, "", 100, keys...)
	f.expectList(all, "", 1, keys[0])
	f.expectList(all, keys[1], 3, keys[2:5]...)
	f.expectList(all, f.staged("a/xx"), 100, keys[4:]...)
	f.expectList(all, keys[5], 100)
	f.expectList(f.staged("a"), "", 100, keys[1:]...)
	f.expectList(f.staged("a/"), "", 100, keys[3:5]...)
	f.expectList(f.staged("a/"), keys[0], 100, keys[3:5]...)
	f.expectList(f.staged("none/"), "", 100)
	f.expectList(store.WARCPrefix+f.source+"/", "", 100, f.warc("a"), f.warc("b"))
	f.expectList(store.WARCPrefix+f.source, f.warc("a"), 100, f.warc("b"))
}

func manyObjects(f folder) {
	keys := make([]string, 110)
	for i := range keys {
		keys[i] = f.staged(fmt.Sprintf("a/%04d", i))
	}
	f.putAll(keys...)
	f.expectList(f.staged(""), "", 5000, keys...)
	f.expectList(f.staged(""), keys[2], 105, keys[3:108]...)

	// S3 deletes at most 1,000 keys in one call; those that exist come last.
	var doomed []string
	for i := range 900 {
		doomed = append(doomed, f.staged(fmt.Sprintf("none/%04d", i)))
	}
	must(f.T, f.bucket.Delete(f.Context(), append(doomed, keys...)))
	f.expectList(f.staged(""), "", 10)
}

func deleteObjects(f folder) {
	doomed, kept := f.staged("a/pages"), f.staged("a/pages2")
	f.putAll(doomed, kept)
	must(f.T, f.bucket.Delete(f.Context(), nil))
	must(f.T, f.bucket.Delete(f.Context(), []string{f.staged("none/pages"), doomed}))
	f.expectList(f.staged(""), "", 10, kept)
	if _, _, err := f.read(doomed); !errors.Is(err, store.ErrNotFound) {
		f.Errorf("Open of a deleted object gave %v, want ErrNotFound", err)
	}
	must(f.T, f.bucket.Put(f.Context(), doomed, []byte("again")))
	f.expect(doomed, []byte("again"))
}

func replaceObjects(f folder) {
	rows := func(id string) string { return store.RowsPrefix + f.source + "/000001/" + id + ".jsonl.zst" }
	f.putAll(f.warc("a"), f.warc("b"), rows("a"), rows("b"))
	replace := func(key string, data []byte) {
		must(f.T, f.bucket.Replace(f.Context(), key, data))
		must(f.T, f.bucket.Put(f.Context(), key, []byte("later")))
		f.expect(key, data)
	}
	replace(f.warc("a"), noise(len(f.warc("a"))))
	for _, size := range []int{len(rows("a")), 5000, 20, 0} {
		replace(rows("a"), noise(size))
	}
	staged := store.StagedPrefix + f.source + "/a.answers"
	f.putAll(rows("c"), staged)
	for _, size := range []int{100 << 10, 90 << 10, 20} {
		replace(staged, noise(size))
	}
	for _, key := range []string{f.warc("b"), rows("b"), rows("c")} {
		f.expect(key, []byte(key))
	}
	f.expectList(store.RowsPrefix+f.source+"/", "", 10, rows("a"), rows("b"), rows("c"))
}

func compactObjects(f folder) {
	f.putAll(f.warc("a"), f.warc("b"), f.warc("c"))
	must(f.T, f.bucket.Delete(f.Context(), []string{f.warc("b"), f.warc("none")}))
	must(f.T, f.bucket.Compact(f.Context()))
	f.putAll(f.warc("d"))
	left := []string{f.warc("a"), f.warc("c"), f.warc("d")}
	f.expectList(store.WARCPrefix+f.source+"/", "", 10, left...)
	for _, key := range left {
		f.expect(key, []byte(key))
	}

	must(f.T, f.bucket.Delete(f.Context(), left))
	must(f.T, f.bucket.Compact(f.Context()))
	f.expectList(store.WARCPrefix+f.source+"/", "", 10)
	must(f.T, f.bucket.Put(f.Context(), f.warc("a"), []byte("again")))
	f.expect(f.warc("a"), []byte("again"))
}

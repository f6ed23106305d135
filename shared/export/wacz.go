package export

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"path"
	"time"

	"github.com/weftcrawl/weft/shared/query"
	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	archivePath = "archive/data.warc.gz"
	blocksPath  = "indexes/index.cdx.gz"
	packagePath = "datapackage.json"
)

// writeWACZ writes the parts of a WACZ 1.1.1 file in an order that needs no seeking.
func writeWACZ(out io.Writer, s Source) error {
	w := waczWriter{zip: zip.NewWriter(out), created: time.Now().UTC().Truncate(time.Second)}
	scratch := lsm.Open(context.Background(), nil, &store.CatalogRecord{})
	defer scratch.Close()
	index := newCDXIndex(scratch)
	var directory []byte
	w.add(archivePath, func(out *hashingWriter) error { return writeArchive(out, s, w.created, index) })
	w.add(blocksPath, func(out *hashingWriter) (err error) {
		directory, err = index.writeBlocks(out)
		return err
	})
	w.add("indexes/index.idx", func(out *hashingWriter) error {
		_, err := out.Write(directory)
		return err
	})
	w.add("pages/pages.jsonl", func(out *hashingWriter) error { return writePages(out, s) })
	w.addJSON(packagePath, map[string]any{
		"profile": "data-package", "wacz_version": "1.1.1", "software": "weft",
		"title": s.Name, "created": w.created, "resources": w.resources,
	})
	sum := w.resources[len(w.resources)-1].Hash
	w.addJSON("datapackage-digest.json", map[string]any{"path": packagePath, "hash": sum})
	if w.err != nil {
		return w.err
	}
	return w.zip.Close()
}

// writePages lists the pages that a replayer offers to open.
func writePages(out io.Writer, s Source) error {
	var encoder jsonEncoder
	header := map[string]string{"format": "json-pages-1.0", "id": "pages", "title": "All Pages"}
	if err := encoder.line(out, header); err != nil {
		return err
	}
	return s.Rows(func(r query.Row) error {
		if r.Content == nil || r.Change == "gone" {
			return nil
		}
		id := sha256.Sum256([]byte(r.URL))
		return encoder.line(out, struct {
			ID    string    `json:"id"`
			URL   string    `json:"url"`
			Time  time.Time `json:"ts"`
			Title string    `json:"title,omitzero"`
		}{fmt.Sprintf("%x", id[:16]), r.URL, r.FetchedAt, r.Title})
	})
}

// waczWriter keeps its first error, and then adds nothing more.
type waczWriter struct {
	zip       *zip.Writer
	created   time.Time
	resources []resource
	err       error
}

// resource is an entry of datapackage.json.
type resource struct {
	Name  string `json:"name"`
	Path  string `json:"path"`
	Hash  string `json:"hash"`
	Bytes int64  `json:"bytes"`
}

// add stores an entry uncompressed, since replayers read it by ranges.
func (w *waczWriter) add(name string, write func(*hashingWriter) error) {
	if w.err != nil {
		return
	}
	header := &zip.FileHeader{Name: name, Method: zip.Store, Modified: w.created}
	header.SetMode(0o644)
	entry := &hashingWriter{hash: sha256.New()}
	entry.out, w.err = w.zip.CreateHeader(header)
	if w.err == nil {
		w.err = write(entry)
	}
	sum := fmt.Sprintf("sha256:%x", entry.hash.Sum(nil))
	w.resources = append(w.resources, resource{path.Base(name), name, sum, entry.size})
}

func (w *waczWriter) addJSON(name string, v any) {
	w.add(name, func(out *hashingWriter) error {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(v)
	})
}

// hashingWriter counts and hashes what passes through it.
type hashingWriter struct {
	out  io.Writer
	hash hash.Hash
	size int64
}

func (m *hashingWriter) Write(p []byte) (int, error) {
	n, err := m.out.Write(p)
	m.hash.Write(p[:n])
	m.size += int64(n)
	return n, err
}

package main

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/weftcrawl/weft/shared/model"
)

// A stored folder's URLs cannot hold a test's port, so its site is reached with the listener as a proxy.
const storedSite = "http://old.localhost"

func storedProject(t *testing.T) *project {
	p := newProject(t)
	p.write("weft.yaml", "defaults:\n  delay: 0\n  proxy: http://127.0.0.1"+p.port+"\n")
	p.page(storedSite+storedSite+"/", "The town.", "bread", "copy", "lost", "late", "/tag/x")
	p.page(storedSite+storedSite+"/bread", "A loaf costs one pound.")
	p.page(storedSite+storedSite+"/copy", "A loaf costs one pound.")
	p.page(storedSite+storedSite+"/late", "Still here.")
	return p
}

// Each released format has a data folder in testdata, which must never be made again. This makes
// the one for a new format: a whole crawl, and a recrawl that was interrupted.
func TestThisFormatHasAStoredFolder(t *testing.T) {
	path := fmt.Sprintf("testdata/format-%d.zip", model.Format)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return
	}
	p := storedProject(t)
	p.weft(0, "crawl "+storedSite+"/ --exclude /tag/")
	ctx, interrupt := context.WithCancel(t.Context())
	p.page(storedSite+storedSite+"/", "The town, in spring.", "bread", "copy", "lost", "late", "/tag/x")
	p.handle(storedSite+storedSite+"/late", func(_ http.ResponseWriter, r *http.Request) {
		interrupt()
		<-r.Context().Done()
	})
	p.weftUntil(ctx, exitInterrupted, "recrawl --all")

	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	archive := zip.NewWriter(file)
	err = errors.Join(archive.AddFS(os.DirFS(filepath.Join(p.dir, "data"))), archive.Close(), file.Close())
	t.Errorf("there was no %s; commit the one just made (%v)", path, err)
}

// openStored returns a project with a copy of the stored folder of a format.
func openStored(t *testing.T, format int) *project {
	return openFolder(t, fmt.Sprintf("testdata/format-%d.zip", format))
}

func openFolder(t *testing.T, path string) *project {
	p := storedProject(t)
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(os.CopyFS(filepath.Join(p.dir, "data"), archive), archive.Close()); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestStoredFoldersOpenWhole(t *testing.T) {
	for format := 1; format <= model.Format; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			p := openStored(t, format)
			want := map[string]string{
				storedSite + "/": "ok", storedSite + "/copy": "ok", storedSite + "/bread": "duplicate",
				storedSite + "/lost": "missing", storedSite + "/late": "ok",
			}
			p.wantRows("--all", want)
			p.wantRows("--since 0", map[string]string{storedSite + "/": "new", storedSite + "/copy": "new", storedSite + "/late": "new"})
			explanation, _ := p.weft(0, "why "+storedSite+"/tag/x")
			wantText(t, explanation, "exclude", storedSite+"/\n")

			p.weft(0, "recrawl --all")
			conditional := map[string]bool{}
			for _, r := range p.requests() {
				conditional[r.URL.Path] = r.Header.Get("If-None-Match") != ""
			}
			if _, again := conditional["/"]; again || !conditional["/late"] {
				t.Errorf("the interrupted recrawl went on with %v", conditional)
			}
			changes, _ := p.weft(0, "changes")
			wantText(t, changes, "+The town, in spring.")
			p.weft(0, "reparse")
			// The export also has the rows that this release extracts differently.
			p.wantChanges("--since 1", map[string]string{storedSite + "/": "changed"})
			wantEqual(t, "the edited page's row", p.export("--since 1")[storedSite+"/"].Change, "changed")
			p.wantRows("--all", want)
		})
	}
}

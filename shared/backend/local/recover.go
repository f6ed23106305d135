package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// packName matches a pack's path within the data folder, with its source, run and number.
var packName = regexp.MustCompile(`^\w+/([^/]+)/(\d+)/(\d{5,})\.(?:warc\.gz|jsonl\.zst)$`)

// packFile is a pack as the file system shows it.
type packFile struct {
	name         string
	run          model.RunID
	number, size int64
}

// findPacks returns the packs whose paths within the data folder match one of the patterns.
func findPacks(dir string, patterns ...string) ([]packFile, error) {
	var packs []packFile
	for _, pattern := range patterns {
		names, err := fs.Glob(os.DirFS(dir), pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			parts := packName.FindStringSubmatch(name)
			if parts == nil {
				continue
			}
			info, err := os.Stat(filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			p := packFile{name: name, run: model.RunID{Source: parts[1]}, size: info.Size()}
			p.run.Number, _ = strconv.Atoi(parts[2])
			p.number, _ = strconv.ParseInt(parts[3], 10, 64)
			packs = append(packs, p)
		}
	}
	return packs, nil
}

func allPacks(dir string) ([]packFile, error) {
	return findPacks(dir, store.WARCPrefix+"*/*/*", store.RowsPrefix+"*/*/*", store.LinksPrefix+"*/*/*")
}

// checkTablesExist keeps Pebble from making new tables in a folder that has lost its own.
func checkTablesExist(dir string) error {
	found, err := pebble.Peek(filepath.Join(dir, tablesDir), vfs.Default)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return unopenedTables(err)
	} else if err == nil && found.Exists {
		return nil
	}
	packs, err := allPacks(dir)
	if len(packs) > 0 {
		return fmt.Errorf("%w: %s/ is missing or empty, but %s holds crawled data.\n%s",
			ErrTables, tablesDir, packs[0].name, restoreAdvice)
	}
	return err
}

const restoreAdvice = "Restore the whole folder from a backup, or crawl into a new one with --data. " +
	"The files under warc/ and rows/ are untouched, and zcat and zstdcat read them"

// unopenedTables explains why Pebble does not open. Whatever is not the system's refusal is in its files.
func unopenedTables(err error) error {
	if _, system := errors.AsType[*fs.PathError](err); system && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return damagedTables(err)
}

func damagedTables(cause error) error {
	first, _, _ := strings.Cut(cause.Error(), "\n")
	return fmt.Errorf("%w: a file under %s/ is damaged or missing (%s).\n%s", ErrTables, tablesDir, first, restoreAdvice)
}

// explain passes on the error of a read of Pebble, and says what to do if it is damage.
func explain(err error) error {
	if pebble.IsCorruptionError(err) && !errors.Is(err, ErrTables) {
		return damagedTables(err)
	}
	return err
}

func unknownPacks(names ...string) error {
	const most = 10
	list := strings.Join(names[:min(len(names), most)], ", ")
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return fmt.Errorf("%w: %s/ is older than %s.\n%s. "+
		"To go on from these tables, move the named files out of the folder and run weft repair",
		ErrTables, tablesDir, list, restoreAdvice)
}

// indexedSize returns how much of a pack the tables know. They know all of one that has a successor.
func (b *bucket) indexedSize(p packFile) (int64, error) {
	end, _, err := b.lookup(packSpace, path.Dir(p.name))
	switch {
	case p.number < end.offset:
		return p.size, err
	case p.number == end.offset:
		return end.size, err
	}
	return 0, err
}

// recover brings the files in line with the tables, or refuses the folder and changes no pack. The
// only bytes that it may cut are a crash's: those beyond the indexed end of a pack that was open for
// writing. The stage that wrote them writes them again.
func (b *bucket) recover(t *tables, readOnly bool) error {
	inTables, inFile, err := b.generation.read()
	if err != nil {
		return err
	}
	var open []string
	err = walk(b.db, []byte{openSpace}, nil, -1, func(key, _ []byte) error {
		open = append(open, string(key[1:]))
		return nil
	})
	if err != nil {
		return err
	}
	inStep := inFile > 0 && inFile <= inTables
	packs, err := findPacks(b.dir, open...)
	if !inStep {
		packs, err = allPacks(b.dir)
	}
	if err != nil {
		return err
	}
	crashed := func(p packFile) (bool, error) { return inFile <= inTables && slices.Contains(open, p.name), nil }
	if inTables == 0 && inFile == 0 {
		// Format 1 did not note its open packs, but it wrote them only for a segment that was open.
		crashed = func(p packFile) (bool, error) { return store.New(t, b).HasSegments(context.Background(), p.run) }
	}
	tails, err := b.crashTails(packs, crashed)
	if err != nil || readOnly {
		return err
	}
	for name, size := range tails {
		err = errors.Join(err, b.cut(name, size))
	}
	if err != nil {
		return err
	}
	for _, name := range open {
		err = errors.Join(err, b.db.Delete(spaced(openSpace, name), pebble.NoSync))
	}
	if !inStep {
		err = errors.Join(err, b.generation.advance(0))
	}
	return errors.Join(err, b.removeStrays(store.StagedPrefix), b.removeStrays(store.IndexPrefix), b.coverOld())
}

// crashTails returns the indexed size of each pack that is longer than that, if crashes explain them all.
func (b *bucket) crashTails(packs []packFile, crashed func(packFile) (bool, error)) (map[string]int64, error) {
	tails := map[string]int64{}
	var unknown []string
	for _, p := range packs {
		indexed, err := b.indexedSize(p)
		if err != nil {
			return nil, err
		} else if p.size <= indexed {
			continue
		}
		explained, err := crashed(p)
		if err != nil {
			return nil, err
		} else if !explained {
			unknown = append(unknown, p.name)
		}
		tails[p.name] = indexed
	}
	if len(unknown) > 0 {
		return nil, unknownPacks(unknown...)
	}
	return tails, nil
}

// cut durably shortens a pack, and removes one that has nothing left.
func (b *bucket) cut(name string, size int64) error {
	if size == 0 {
		return errors.Join(os.Remove(b.path(name)), b.syncDir(path.Dir(name)))
	}
	file, err := os.OpenFile(b.path(name), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Truncate(size), b.sync(file), file.Close())
}

// removeStrays removes the files that a crash has kept out of the index.
func (b *bucket) removeStrays(folder string) error {
	indexed := map[string]bool{}
	err := walk(b.db, spaced(objectSpace, folder), nil, -1, func(_, value []byte) error {
		indexed[decodePlace(value).file] = true
		return nil
	})
	if err != nil {
		return err
	}
	files, err := os.ReadDir(b.path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range files {
		if name := folder + file.Name(); !indexed[name] {
			err = errors.Join(err, os.RemoveAll(b.path(name)))
		}
	}
	return err
}

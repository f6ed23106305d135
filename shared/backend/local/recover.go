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
	var found []packFile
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
			found = append(found, p)
		}
	}
	return found, nil
}

func allPacks(dir string) ([]packFile, error) {
	return findPacks(dir, store.WARCPrefix+"*/*/*", store.RowsPrefix+"*/*/*", store.LinksPrefix+"*/*/*")
}

// checkTablesExist keeps Pebble from making new tables in a folder that has lost its own.
func checkTablesExist(dir string) error {
	desc, err := pebble.Peek(filepath.Join(dir, tablesDir), vfs.Default)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return unopenedTables(err)
	} else if err == nil && desc.Exists {
		return nil
	}
	found, err := allPacks(dir)
	if len(found) > 0 {
		return fmt.Errorf("%w: %s/ is missing or empty, but %s holds crawled data.\n%s",
			ErrTables, tablesDir, found[0].name, restoreAdvice)
	}
	return err
}

const restoreAdvice = "Restore the whole folder from a backup, or crawl into a new one with --data. " +
	"The files under warc/ and rows/ are untouched, and zcat and zstdcat read them"

// unopenedTables explains why Pebble does not open. Any error that is not from the operating system means damage.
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

// explain adds advice to a Pebble error that means corruption.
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

// indexedSize returns how much of a pack the index covers. Every pack but a folder's last is covered in full.
func (ps *packs) indexedSize(p packFile) (int64, error) {
	end, _, err := lookup(ps.db, packSpace, path.Dir(p.name))
	switch {
	case p.number < end.offset:
		return p.size, err
	case p.number == end.offset:
		return end.size, err
	}
	return 0, err
}

// recover makes the files agree with the tables, or refuses the folder and changes no pack. It truncates only what a
// crash has left beyond the indexed end of an open pack. The stage that wrote those bytes writes them again.
func (b *bucket) recover(t *tables, readOnly bool) error {
	inTables, inFile, err := b.packs.generation.read()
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
	found, err := findPacks(b.files.dir, open...)
	if !inStep {
		found, err = allPacks(b.files.dir)
	}
	if err != nil {
		return err
	}
	crashed := func(p packFile) (bool, error) { return inFile <= inTables && slices.Contains(open, p.name), nil }
	if inTables == 0 && inFile == 0 {
		// Format 1 did not record its open packs, but it wrote to them only for an open segment.
		crashed = func(p packFile) (bool, error) { return store.New(t, b).HasSegments(context.Background(), p.run) }
	}
	tails, err := b.packs.crashTails(found, crashed)
	if err != nil || readOnly {
		return err
	}
	for name, size := range tails {
		err = errors.Join(err, b.files.cut(name, size))
	}
	if err != nil {
		return err
	}
	for _, name := range open {
		err = errors.Join(err, b.db.Delete(spaceKey(openSpace, name), pebble.NoSync))
	}
	if !inStep {
		err = errors.Join(err, b.packs.generation.advance(0))
	}
	return errors.Join(err, b.removeStrays(store.StagedPrefix), b.removeStrays(store.IndexPrefix), b.packs.blankMoved())
}

// crashTails returns the indexed size of each pack that is longer than that. It fails if a crash does not explain one
// of them.
func (ps *packs) crashTails(found []packFile, crashed func(packFile) (bool, error)) (map[string]int64, error) {
	tails := map[string]int64{}
	var unknown []string
	for _, p := range found {
		indexed, err := ps.indexedSize(p)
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

// removeStrays removes the files that were written but, because of a crash, never indexed.
func (b *bucket) removeStrays(folder string) error {
	indexed := map[string]bool{}
	for _, prefix := range append(store.JobPrefixes(), folder) {
		err := walk(b.db, spaceKey(objectSpace, prefix), nil, -1, func(_, value []byte) error {
			indexed[decodeLocation(value).file] = true
			return nil
		})
		if err != nil {
			return err
		}
	}
	entries, err := os.ReadDir(b.files.path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, file := range entries {
		if name := folder + file.Name(); !indexed[name] {
			err = errors.Join(err, os.RemoveAll(b.files.path(name)))
		}
	}
	return err
}

package export

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/weftcrawl/weft/shared/query"
)

func writeMarkdown(path string, s Source) error {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return err
	}
	// A Root follows no symbolic link that leads out of it.
	tree, err := os.OpenRoot(path)
	if err != nil {
		return err
	}
	defer tree.Close()
	var encoder jsonEncoder
	return s.Rows(func(r query.Row) (err error) {
		switch {
		case r.Change == "gone":
			err = removePage(tree, pagePath(r.URL))
		case r.Content != nil:
			err = writePage(tree, r, &encoder)
		}
		if err != nil {
			return fmt.Errorf("the file of %q: %w", r.URL, err)
		}
		return nil
	})
}

func writePage(tree *os.Root, r query.Row, encoder *jsonEncoder) error {
	page := []byte("---\n")
	for _, c := range rowCells(r) {
		// Without change, a tree that is kept up to date with --since equals one from a full export.
		if c.value == nil || c.value == false || c.name == "text" || c.name == "markdown" || c.name == "change" {
			continue
		}
		// JSON is YAML, on one line.
		value, err := encoder.encode(c.value)
		if err != nil {
			return err
		}
		// Some readers end the front matter at three hyphens anywhere. JSON has them only in strings.
		page = fmt.Appendf(page, "%s: %s\n", c.name, bytes.ReplaceAll(value, []byte("---"), []byte(`--\u002d`)))
	}
	page = append(page, "---\n"...)
	if body := strings.TrimRight(WithoutControls(r.Markdown), "\n"); body != "" {
		page = fmt.Appendf(page, "\n%s\n", body)
	}
	name := pagePath(r.URL)
	if err := tree.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return replace(tree, name, func(file *os.File) error {
		_, err := file.Write(page)
		return err
	})
}

// removePage also removes the folders that this leaves empty.
func removePage(tree *os.Root, name string) error {
	if err := tree.Remove(name); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for folder := filepath.Dir(name); folder != "." && removeIfEmpty(tree, folder); {
		folder = filepath.Dir(folder)
	}
	return nil
}

// removeIfEmpty skips a symbolic link, which Remove would delete even if its target holds files.
func removeIfEmpty(tree *os.Root, folder string) bool {
	info, err := tree.Lstat(folder)
	return err == nil && info.IsDir() && tree.Remove(folder) == nil
}

package export

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// checkOut finds the mistakes in --out that can be reported before any row is read.
func checkOut(path string, f format) error {
	info, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("--out: %w", err)
	case f.folder != nil && err == nil && !info.IsDir():
		return fmt.Errorf("--out %s is a file, and --format %s writes a folder", path, f.name)
	case f.folder != nil:
		return nil
	case err == nil && info.IsDir():
		return fmt.Errorf("--out %s is a folder, and --format %s writes a file", path, f.name)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("--out %s: there is no folder %s", path, filepath.Dir(path))
	}
	return nil
}

func writeFile(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	exists := err == nil
	if exists && (!old.Mode().IsRegular() || isDescriptor(path)) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	if exists {
		// If --out is a symbolic link, its target is replaced.
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	folder, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	return replace(folder, filepath.Base(path), func(file *os.File) error {
		if exists {
			// Some file systems have no modes, which is no reason to fail.
			_ = file.Chmod(old.Mode().Perm())
		}
		if err := write(file); err != nil {
			return err
		}
		return file.Sync()
	})
}

// isDescriptor reports whether path names a file that is open already. If that is a regular file,
// the shell that opened it would not see a replacement.
func isDescriptor(path string) bool {
	path = filepath.Clean(path)
	return path == "/dev/stdout" || path == "/dev/stderr" ||
		strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/")
}

// replace writes a temporary file in the same folder and renames it. So a failure leaves the old file, and a
// symbolic link of that name is replaced and not followed.
func replace(folder *os.Root, name string, write func(*os.File) error) error {
	draft := filepath.Join(filepath.Dir(name), ".weft-"+rand.Text()[:12])
	file, err := folder.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err = errors.Join(write(file), file.Close()); err == nil {
		err = folder.Rename(draft, name)
	}
	if err != nil {
		return errors.Join(err, folder.Remove(draft))
	}
	return nil
}

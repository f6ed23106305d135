//go:build unix

package local

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

func writeDenied(path string) bool {
	const mayWrite = 2 // W_OK
	err := syscall.Access(path, mayWrite)
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// rootAmongOthersFiles reports whether this process runs as root in another user's folder. It creates a test file,
// because on some mounts all files belong to one user, whoever makes them.
func rootAmongOthersFiles(dir string) bool {
	var folder, made syscall.Stat_t
	if os.Geteuid() != 0 || syscall.Stat(dir, &folder) != nil || folder.Uid == 0 {
		return false
	}
	file, err := os.CreateTemp(dir, "owner-")
	if err != nil {
		return false
	}
	defer os.Remove(file.Name())
	defer file.Close()
	return syscall.Stat(file.Name(), &made) == nil && made.Uid != folder.Uid
}

// lockShared takes a read lock, or returns ErrInUse. A copy that lacks the lock file, or a file system without locks,
// is read unlocked.
func lockShared(path string) (io.Closer, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return io.NopCloser(nil), nil
	} else if err != nil {
		return nil, err
	}
	err = syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &syscall.Flock_t{Type: syscall.F_RDLCK})
	if errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EACCES) {
		_ = file.Close()
		return nil, ErrInUse
	}
	return file, nil
}

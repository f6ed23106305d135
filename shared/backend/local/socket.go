package local

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"net/rpc"
	"os"
	"path/filepath"
	"sync"
	"time"
)

const (
	socketFile = "weft.sock"
	// maxSocketPath is macOS's limit, the lowest, less the closing NUL.
	maxSocketPath = 103
	// drainTimeout is how long a closing owner tries to send its outstanding replies.
	drainTimeout = time.Second
)

// socket is where an owner serves the ports. It is in a folder that only its user can enter.
type socket struct {
	net.Listener
	// name is the value of ownerInfo.Socket.
	name string
}

// realPath is the same however a process names the folder, so all agree on whether a socket's path fits.
func realPath(dir string) string {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}

// listen puts the socket in the data folder, which every client can see, or else in a temporary folder. It returns nil
// if neither works.
func listen(dir string) *socket {
	inside := filepath.Join(realPath(dir), socketDir)
	removeStaleSocket(filepath.Join(inside, socketFile))
	if os.Mkdir(inside, 0o700) == nil {
		if l := listenIn(inside); l != nil {
			return &socket{l, filepath.Join(socketDir, socketFile)}
		}
	}
	for _, temp := range []string{realPath(os.TempDir()), "/tmp"} {
		if private, err := os.MkdirTemp(temp, "weft-"); err == nil {
			if l := listenIn(private); l != nil {
				return &socket{l, l.Addr().String()}
			}
		}
	}
	return nil
}

// listenIn listens in a private folder, and removes the folder if that fails.
func listenIn(private string) net.Listener {
	if path := filepath.Join(private, socketFile); len(path) <= maxSocketPath {
		if l, err := net.Listen("unix", path); err == nil {
			return l
		}
	}
	_ = os.Remove(private)
	return nil
}

// removeStaleSocket removes the socket of a killed owner. It leaves a live one, which a copy of a folder can name.
func removeStaleSocket(path string) {
	if filepath.Base(path) != socketFile {
		return
	}
	if conn, err := net.Dial("unix", path); err == nil {
		_ = conn.Close()
		return
	}
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSocket != 0 {
		_ = os.Remove(path)
	}
	if info, err := os.Lstat(filepath.Dir(path)); err == nil && info.IsDir() {
		_ = os.Remove(filepath.Dir(path))
	}
}

func (s *socket) close() {
	_ = s.Close()
	_ = os.Remove(filepath.Dir(s.Addr().String()))
}

// serve handles calls until stop, which waits only for those in progress.
func (s *socket) serve(own *owner) (stop func() error) {
	server := rpc.NewServer()
	_ = server.RegisterName(service, own) // fails only on a type without such a method as Answer
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for {
			conn, err := s.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err != nil {
				time.Sleep(lockRetry) // out of file descriptors
				continue
			}
			running.Go(func() {
				defer context.AfterFunc(ctx, func() {
					_ = conn.SetReadDeadline(time.Now())
					_ = conn.SetWriteDeadline(time.Now().Add(drainTimeout))
				})()
				server.ServeConn(conn)
			})
		}
	})
	return func() error {
		cancel()
		err := s.Close()
		running.Wait()
		return err
	}
}

package local

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

const (
	// diskVariable names the binary, in the copy of the test that has mounts of its own.
	diskVariable = "WEFT_TEST_DISK"
	sitePages    = 60
)

func TestFullDisk(t *testing.T) {
	if weft := os.Getenv(diskVariable); weft != "" {
		fullDisk(t, weft)
		return
	}
	if testing.Short() {
		t.Skip("builds weft")
	}
	t.Parallel()
	weft := filepath.Join(t.TempDir(), "weft")
	if out, err := exec.Command("go", "build", "-o", weft, "github.com/weftcrawl/weft/cmd/weft").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	c := exec.Command(os.Args[0], "-test.run=^TestFullDisk$", "-test.v")
	c.Env = append(os.Environ(), diskVariable+"="+weft)
	c.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	switch out, err := c.CombinedOutput(); {
	case c.ProcessState == nil || bytes.Contains(out, []byte("--- SKIP")):
		t.Skipf("a tmpfs cannot be mounted here: %v\n%s", err, out)
	case err != nil:
		t.Fatalf("%v\n%s", err, out)
	default:
		t.Logf("%s", out)
	}
}

func fullDisk(t *testing.T, weft string) {
	for name, c := range map[string]struct {
		size, pageSize int
		// Another program fills the disk during this request.
		fillAt int64
		// fileLimit, in blocks, causes write failures that a check of the free space cannot foresee.
		fileLimit string
	}{
		"room for one file":       {size: 4 << 10},
		"no room to start":        {size: 8 << 20},
		"the reserve is reached":  {size: 33 << 20, pageSize: 400 << 10},
		"filled at the beginning": {size: 64 << 20, fillAt: 1},
		"filled half-way":         {size: 64 << 20, fillAt: sitePages / 2},
		"Pebble cannot open":      {size: 64 << 20, fileLimit: "1"},
		"Pebble's log fails":      {size: 64 << 20, fileLimit: "40"},
		"an object fails":         {size: 64 << 20, pageSize: 50 << 10, fileLimit: "1000"},
	} {
		t.Run(name, func(t *testing.T) {
			disk := t.TempDir()
			if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, fmt.Sprint("size=", c.size)); err != nil {
				t.Skip(err)
			}
			defer func() { must(t, syscall.Unmount(disk, 0)) }()
			var requests atomic.Int64
			site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if requests.Add(1) == c.fillAt {
					_ = os.WriteFile(filepath.Join(disk, "filler"), make([]byte, c.size), 0o666)
				}
				servePage(w, r, c.pageSize)
			}))
			defer site.Close()
			run := func(fileLimit string, args ...string) (stdout, stderr string, status int) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				args = append([]string{"-c", `ulimit -f "$0" && exec "$@"`, fileLimit, weft},
					append(args, "--data", filepath.Join(disk, "data"))...)
				command, complaints := exec.CommandContext(ctx, "sh", args...), &strings.Builder{}
				command.Stderr = complaints
				out, err := command.Output()
				if _, ended := errors.AsType[*exec.ExitError](err); !ended {
					must(t, err)
				}
				return string(out), complaints.String(), command.ProcessState.ExitCode()
			}
			crawl, limit, cause := []string{"crawl", site.URL + "/0", "--delay", "0"}, "unlimited", "the disk is full"
			if c.fileLimit != "" {
				limit, cause = c.fileLimit, "file too large"
			}
			_, said, status := run(limit, crawl...)
			t.Log(said)
			if status != 1 || (!strings.Contains(said, cause) && !strings.Contains(said, "no space left")) ||
				strings.Contains(said, "goroutine") {
				t.Errorf("the crawl ended with status %d", status)
			}

			must(t, syscall.Mount("tmpfs", disk, "tmpfs", syscall.MS_REMOUNT, "size=300m"))
			if _, said, status := run("unlimited", crawl...); status != 0 {
				t.Errorf("with room, the crawl ended with status %d: %s", status, said)
			}
			if rows, said, _ := run("unlimited", "export"); strings.Count(rows, "\n") != sitePages {
				t.Errorf("%d of %d pages are exported: %s", strings.Count(rows, "\n"), sitePages, said)
			}
		})
	}
}

// servePage serves a tree of pages, each with a comment that does not compress well.
func servePage(w http.ResponseWriter, r *http.Request, size int) {
	n, err := strconv.Atoi(r.URL.Path[1:])
	if err != nil {
		http.NotFound(w, r)
		return
	}
	noise := make([]byte, size/2)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(noise)
	fmt.Fprintf(w, "<html><!-- %s --><p>Page %d", hex.EncodeToString(noise), n)
	for child := 3*n + 1; child <= 3*n+3 && child < sitePages; child++ {
		fmt.Fprintf(w, ` <a href="/%d">more</a>`, child)
	}
}

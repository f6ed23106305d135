package local

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/control"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/stage/seed"
	"github.com/weftcrawl/weft/shared/store"
)

const holdVariable = "WEFT_TEST_HOLD"

// TestMain lets the test binary stand in for a crawl in another process, until its input ends.
func TestMain(m *testing.M) {
	if dir := os.Getenv(holdVariable); dir != "" {
		_, err := Open(dir, toCrawl)
		fmt.Println(err)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	m.Run()
}

func startCrawl(t *testing.T, dir string) (pid int, kill func()) {
	t.Helper()
	c := exec.Command(os.Args[0])
	c.Env = append(os.Environ(), holdVariable+"="+dir)
	_, err := c.StdinPipe()
	must(t, err)
	out, err := c.StdoutPipe()
	must(t, errors.Join(err, c.Start()))
	kill = sync.OnceFunc(func() { _, _ = c.Process.Kill(), c.Wait() })
	t.Cleanup(kill)
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "<nil>\n" {
		t.Fatalf("the crawl said %q", line)
	}
	return c.Process.Pid, kill
}

func create(part string) []store.Write {
	return []store.Write{{Item: store.Item{
		Key: store.Key{Table: store.Frontier, Part: part, Sort: "-"}, Version: 1, Data: []byte("{}"),
	}}}
}

func TestSecondCrawlIsRefused(t *testing.T) {
	dir := t.TempDir()
	pid, _ := startCrawl(t, dir)
	_, err := Open(dir, toCrawl)
	if want := fmt.Sprintf("to crawl (weft, process %d)", pid); !errors.Is(err, ErrInUse) ||
		!strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestCrawlWaitsForAClient(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	client := opened(t, dir, Options{Create: true})
	_, err := Open(dir, toCrawl)
	if want := fmt.Sprintf("using it (weft, process %d)", os.Getpid()); !errors.Is(err, ErrInUse) ||
		!strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
	time.AfterFunc(4*lockRetry, func() { _ = client.Close() })
	opened(t, dir, toCrawl)
}

func TestClientsOutliveAKilledCrawl(t *testing.T) {
	for name, folder := range map[string]string{"short": "d", "long": strings.Repeat("d", 120)} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), folder)
			_, kill := startCrawl(t, dir)
			socket := readOwnerInfo(dir).socketPath(dir)
			if info, err := os.Stat(filepath.Dir(socket)); err != nil ||
				(runtime.GOOS != "windows" && info.Mode().Perm() != 0o700) {
				t.Fatalf("the socket's folder is not private: %v, %v", info, err)
			}
			a, b := opened(t, dir, Options{}), opened(t, dir, Options{})
			const key = "warc/s/000001/a.warc.gz"
			data := bytes.Repeat([]byte("0123456"), pieceSize/2)
			must(t, errors.Join(a.Bucket.Put(t.Context(), key, data), a.Tables.Transact(t.Context(), create("x"))))
			body, _, err := a.Bucket.Open(t.Context(), key)
			must(t, err)

			kill()
			if got, err := io.ReadAll(body); err != nil || !bytes.Equal(got, data) {
				t.Errorf("the stream gave %d of %d bytes, %v", len(got), len(data), err)
			}
			must(t, errors.Join(b.Tables.Transact(t.Context(), create("y")), a.Close()))
			if items, err := b.Tables.Get(t.Context(), []store.Key{
				create("x")[0].Key, create("y")[0].Key,
			}); err != nil || items[0].Version+items[1].Version != 2 {
				t.Errorf("the last client read %v, %v", items, err)
			}
			must(t, b.Close())
			if _, err := os.Stat(filepath.Dir(socket)); err == nil {
				t.Errorf("%s is left behind", socket)
			}
		})
	}
}

func TestClientsComeAndGo(t *testing.T) {
	dir := t.TempDir()
	must(t, opened(t, dir, toCrawl).Close())
	var clients sync.WaitGroup
	for i := range 4 {
		clients.Go(func() {
			for n := range 10 {
				f, err := Open(dir, Options{})
				if err != nil {
					t.Error(err)
					return
				}
				writes := create(fmt.Sprint(i, "/", n))
				writes[0].If = store.Any
				err = f.Tables.Transact(t.Context(), writes)
				items, readErr := f.Tables.Get(t.Context(), []store.Key{writes[0].Key})
				if err := errors.Join(err, readErr, f.Close()); err != nil || items[0].Version != 1 {
					t.Errorf("read %v, %v", items, err)
				}
			}
		})
	}
	clients.Wait()
}

// The crawl does not read a client's queue, so pause and deny must work through the tables alone.
func TestControlsSendNothing(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	held := opened(t, dir, toCrawl)
	c, err := NewCrawler(ctx, stage.Backend{Tables: held.Tables, Bucket: held.Bucket}, "s", nil)
	must(t, err)
	defer c.Close()
	id, err := c.Start(ctx, seedsOf("http://a.localhost/"))
	must(t, err)

	f, q := opened(t, dir, Options{}), NewQueue()
	env := stage.NewEnv(stage.Backend{Tables: f.Tables, Bucket: f.Bucket, Queue: q})
	must(t, errors.Join(control.Deny(ctx, env, "a.localhost/", false), control.Pause(ctx, env, "s")))
	if run, err := c.store.Run(ctx, id); err != nil || run.Ending != model.Paused || len(q.changed) > 0 {
		t.Errorf("the run's ending is %q, %v, and %d sends were made", run.Ending, err, len(q.changed))
	}
}

func seedsOf(url string) seed.Request {
	return seed.Request{Source: "s", Settings: config.Default(),
		Read: func(yield func(string) error, _ func(seeds.Problem)) error { return yield(url) }}
}

func TestFolderThatCannotHaveASocket(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, socketDir), nil, 0o666))
	must(t, opened(t, dir, toCrawl).Tables.Transact(t.Context(), create("x")))
	if err := opened(t, dir, Options{}).Tables.Transact(t.Context(), create("x")); !errors.Is(err, store.ErrConflict) {
		t.Errorf("a second write gave %v, want a conflict", err)
	}
}

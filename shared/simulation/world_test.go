package simulation

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"runtime/debug"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/store"
)

const source = "sim"

// The heap is small and each simulation discards a whole store, so the default GC would take a third of the time.
func TestMain(m *testing.M) {
	defer debug.SetGCPercent(debug.SetGCPercent(300))
	m.Run()
}

// world is one simulation: a web, a store, and the faults that the stages meet when they use them.
type world struct {
	t        *testing.T
	seed     uint64
	faults   faults
	web      *web
	settings config.Settings
	folder   *local.Folder
	items    itemLocks
	// tune, if set, changes each new process's backend before its stages are made.
	tune func(*process, *stage.Backend)
	// store reads with no faults and no latency.
	store *store.Store
	// onLaptop chooses the backend that run uses. stack is the AWS backend, once aws has made it.
	onLaptop bool
	stack    *fakeAWS
	// round holds the numbers of requests and runs before the latest recrawl.
	round struct{ requests, runs int }

	mu        sync.Mutex
	writes    int
	processes int
	notes     map[string]int
}

// simulate runs body in a new world, under a clock that moves only when every goroutine waits.
func simulate(t *testing.T, seed uint64, f faults, w *web, body func(*world)) {
	t.Helper()
	if testing.Short() {
		t.Skip("the simulations are slow")
	}
	folder := &local.Folder{Tables: newMemoryTables(), Bucket: newMemoryBucket()}
	synctest.Test(t, func(t *testing.T) {
		body(&world{
			t: t, seed: seed, faults: f, web: w, settings: config.Default(),
			folder: folder, store: store.New(folder.Tables, folder.Bucket), notes: map[string]int{},
		})
	})
}

func (w *world) fatalf(format string, args ...any) {
	w.t.Helper()
	w.t.Fatalf("seed %d, faults %+v, %s: %s", w.seed, w.faults, w.faults.fault, fmt.Sprintf(format, args...))
}

// expect fails the test on an error that no fault explains.
func (w *world) expect(err error) {
	if err != nil && !errors.Is(err, errFault) {
		w.t.Errorf("seed %d, faults %+v: %v", w.seed, w.faults, err)
	}
}

// chance returns a number from 0 up to 1. It depends on the seed, the time and its arguments, but not on the order in
// which goroutines call it.
func (w *world) chance(what ...any) float64 {
	b := binary.BigEndian.AppendUint64(make([]byte, 0, 256), w.seed)
	b = binary.BigEndian.AppendUint64(b, uint64(time.Now().UnixNano()))
	for _, v := range what {
		// Every call to a port comes here, and fmt would take a twentieth of the tests' time.
		switch v := v.(type) {
		case int:
			b = binary.AppendVarint(b, int64(v))
		case string:
			b = append(b, v...)
		case store.Key:
			b = append(append(b, v.Part...), v.Sort...)
		case store.Range:
			b = append(append(b, v.Part...), v.Prefix...)
		default:
			b = fmt.Append(b, v)
		}
	}
	sum := sha256.Sum256(b)
	return float64(binary.BigEndian.Uint64(sum[:])>>11) / (1 << 53)
}

func (w *world) between(least, most time.Duration, what ...any) time.Duration {
	return least + time.Duration(w.chance(what...)*float64(most-least))
}

func (w *world) nextFault() fault {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writes++
	switch {
	case w.writes == w.faults.write:
		return w.faults.fault
	case w.chance("fault") < w.faults.atRandom:
		return crashBefore + fault(w.chance("which")*float64(stall))
	}
	return none
}

// note counts an event, so that a test can show that its race took place.
func (w *world) note(event string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.notes[event]++
}

func (w *world) newProcess(role model.Stage) *process {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.processes++
	return &process{world: w, number: w.processes, role: role}
}

func (w *world) runs() []*model.Run { return w.runsOf(source) }

func (w *world) lastRun() *model.Run {
	s, err := w.store.Source(w.t.Context(), source)
	if err != nil {
		w.fatalf("%v", err)
	}
	run, err := w.store.Run(w.t.Context(), s.LastRun())
	if err != nil || !run.Exists() {
		w.fatalf("%s cannot be read: %v", s.LastRun(), err)
	}
	return run
}

func (w *world) runsOf(source string) []*model.Run {
	s, err := w.store.Source(w.t.Context(), source)
	runs := make([]*model.Run, s.Runs)
	for i := 0; i < len(runs) && err == nil; i++ {
		runs[i], err = w.store.Run(w.t.Context(), model.RunID{Source: source, Number: i + 1})
	}
	if err != nil {
		w.fatalf("%v", err)
	}
	return runs
}

var (
	seedCount = flag.Uint64("seeds", 6, "how many seeds the random simulations try")
	full      = flag.Bool("full", false, "run the simulations at full size, which takes minutes")
)

// twoShards is a max_pages that gives a run two shards. The default gives sixteen, which are slower to read.
const twoShards = 20_000

// sized chooses a size by the flag -full.
func sized(usual, whole int) int {
	if *full {
		return whole
	}
	return usual
}

// eachBackend runs body in a parallel subtest for each backend, with the function that crawls on it.
func eachBackend(t *testing.T, body func(t *testing.T, crawl func(*world))) {
	backends := map[string]func(*world){"aws": (*world).crawlOnAWS, "local": (*world).crawlOnLaptop}
	for name, crawl := range backends {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			body(t, crawl)
		})
	}
}

// onBothBackends runs body once on AWS and once on a laptop, each time with a new web.
func onBothBackends(t *testing.T, seed uint64, f faults, sites func() *web, body func(*world)) {
	t.Helper()
	for _, backend := range []string{"aws", "local"} {
		t.Run(backend, func(t *testing.T) {
			simulate(t, seed, f, sites(), func(w *world) {
				w.settings.MaxPages = twoShards
				w.onLaptop = backend == "local"
				body(w)
			})
		})
	}
}

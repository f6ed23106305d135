// Package meter wraps the ports and counts what AWS bills for the requests that backend/aws makes. Where a port does
// not tell enough, it errs on the high side. It cannot see the SDK's retries. It may import cost, model and store.
package meter

import (
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/weftcrawl/weft/shared/cost"
	"github.com/weftcrawl/weft/shared/store"
)

// rememberedItems is several times the items that a stage reads before it writes them.
const rememberedItems = 1 << 14

// Meter counts one process's usage. It implements stage.Meter, and is safe for concurrent use.
type Meter struct {
	// Arch is the processor of the function that is metered, as in GOARCH. If it is empty, time is priced as arm64.
	Arch string
	// HostGroups is the stack's number of ticket queues. If it is 0, it is the default.
	HostGroups int

	// recent caches how the items that were last read or written are stored.
	recent *lru.Cache[store.Key, stored]

	mu   sync.Mutex
	used cost.Usage
	// runningMB is the memory of the invocations in progress, whose time is counted up to since.
	runningMB int
	since     time.Time
}

// New returns a meter at zero.
func New() *Meter {
	recent, _ := lru.New[store.Key, stored](rememberedItems) // fails only on a size under 1
	return &Meter{recent: recent}
}

// Take returns what has been used since it was last called, with the time that the invocations in
// progress have run so far.
func (m *Meter) Take() cost.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.countTime()
	used := m.used
	m.used = cost.Usage{}
	return used
}

// Return puts back usage that was taken but could not be added to a run.
func (m *Meter) Return(used cost.Usage) { m.add(used) }

// Invoke counts a call of this function, and its time until end is first called.
func (m *Meter) Invoke(memoryMB int) (end func()) {
	m.add(cost.Usage{Calls: 1})
	m.resize(memoryMB)
	return sync.OnceFunc(func() { m.resize(-memoryMB) })
}

// Ran counts a call of another function.
func (m *Meter) Ran(arch string, memoryMB int, d time.Duration) {
	m.add(cost.Usage{Calls: 1, GBSeconds: cost.GBSeconds(memoryMB, d)}.On(arch))
}

func (m *Meter) add(used cost.Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.used = m.used.Plus(used, 1)
}

func (m *Meter) resize(byMB int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.countTime()
	m.runningMB += byMB
}

func (m *Meter) countTime() {
	now := time.Now()
	m.used = m.used.Plus(cost.Usage{GBSeconds: cost.GBSeconds(m.runningMB, now.Sub(m.since))}.On(m.Arch), 1)
	m.since = now
}

// units divides an amount by its billing unit, rounding up. An empty request costs one unit.
func units(amount, unit int) float64 { return float64(max((amount+unit-1)/unit, 1)) }

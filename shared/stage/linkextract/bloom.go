package linkextract

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/bits-and-blooms/bloom/v3"
)

const (
	firstFilter   = 50_000
	largestFilter = 800_000
	maxFilters    = 4
	// falsePositives is the rate of all the filters together.
	falsePositives = 1e-9
)

// linkFilter holds Bloom filters of the links that this process has handled in a run, which saves table reads for
// menus and footers. A link is added only after its write has succeeded, so a retry never skips one. When a filter is
// full a larger one is added, and beyond maxFilters the oldest is dropped. Each linkFilter has its own salt, so a
// false positive does not repeat in another.
type linkFilter struct {
	mu sync.Mutex
	// The newest filter is last. size is its capacity, and room how many more links it takes.
	filters    []*bloom.BloomFilter
	size, room uint
	// key begins with the salt.
	key []byte
}

func newLinkFilter(salt uint64) *linkFilter {
	return &linkFilter{key: binary.LittleEndian.AppendUint64(nil, salt)}
}

func (m *linkFilter) has(s string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := m.salted(s)
	return slices.ContainsFunc(m.filters, func(f *bloom.BloomFilter) bool { return f.Test(key) })
}

func (m *linkFilter) add(list []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range list {
		if m.room == 0 {
			if len(m.filters) == maxFilters {
				m.filters = slices.Delete(m.filters, 0, 1)
			}
			m.size = min(max(4*m.size, firstFilter), largestFilter)
			m.filters, m.room = append(m.filters, bloom.NewWithEstimates(m.size, falsePositives/maxFilters)), m.size
		}
		m.filters[len(m.filters)-1].Add(m.salted(s))
		m.room--
	}
}

func (m *linkFilter) salted(s string) []byte {
	m.key = append(m.key[:8], s...)
	return m.key
}

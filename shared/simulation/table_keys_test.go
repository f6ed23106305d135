package simulation

import (
	"context"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/store"
)

func (m *memoryTables) Keys(_ context.Context, table store.Table, prefixes []string, batch func([]store.Key) error) error {
	var keys []store.Key
	m.mu.Lock()
	for name, part := range m.parts {
		if name.Table == table && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name.Part, prefix) }) {
			for _, item := range part.items {
				keys = append(keys, item.Key)
			}
		}
	}
	m.mu.Unlock()
	if len(keys) == 0 {
		return nil
	}
	return batch(keys)
}

package store

import (
	"errors"
	"fmt"
)

// DynamoDB's limits. Both backends enforce them, so that what works on a laptop works on AWS.
const (
	MaxTransactItems = 100
	maxTransactBytes = 4_000_000
	maxItemBytes     = 400_000
	maxPartBytes     = 2048
	maxSortBytes     = 1024
	// itemOverhead covers the names and values of an item's other attributes.
	itemOverhead = 100
)

// CheckWrites refuses writes that DynamoDB would refuse, alone or, if atomic, as one transaction.
func CheckWrites(writes []Write, atomic bool) error {
	if atomic && len(writes) > MaxTransactItems {
		return fmt.Errorf("a transaction of %d items is over the limit of %d", len(writes), MaxTransactItems)
	}
	total, keys := 0, make(map[Key]bool, len(writes))
	for _, w := range writes {
		switch {
		case w.Part == "" || len(w.Part) > maxPartBytes || w.Sort == "" || len(w.Sort) > maxSortBytes:
			return fmt.Errorf("key %.100q %.100q is empty or too long", w.Part, w.Sort)
		case w.size() > maxItemBytes:
			return fmt.Errorf("item %.100q %.100q has %d bytes, over the limit of %d",
				w.Part, w.Sort, w.size(), maxItemBytes)
		case keys[w.Key]:
			return fmt.Errorf("item %.100q %.100q is written twice at once", w.Part, w.Sort)
		case w.Delete && !atomic:
			return errors.New("a delete needs a transaction")
		}
		keys[w.Key] = true
		total += w.size()
	}
	if atomic && total > maxTransactBytes {
		return fmt.Errorf("a transaction of %d bytes is over the limit of %d", total, maxTransactBytes)
	}
	return nil
}

func (w Write) size() int { return len(w.Part) + len(w.Sort) + len(w.Data) + itemOverhead }

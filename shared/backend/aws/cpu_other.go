//go:build !linux

package aws

import "time"

// stalled has nothing to estimate, since Lambda runs Linux.
func stalled(int) time.Duration { return 0 }

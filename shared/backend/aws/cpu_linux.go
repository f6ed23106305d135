package aws

import (
	"syscall"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// stalled estimates for how long in all the process has waited for a CPU. Lambda gives a function its memory's share of
// a vCPU, and stops it for the rest of the time.
func stalled(memoryMB int) time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for bad arguments
	used := time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	return used / time.Duration(memoryMB) * time.Duration(max(model.OneCPU-memoryMB, 0))
}

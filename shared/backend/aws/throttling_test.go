package aws

import (
	"context"
	"slices"
	"testing"
	"time"
)

func TestAWriteWithADeadlineWaitsOutThrottling(t *testing.T) {
	throttles := slices.Repeat([]response{jsonError(400, "ProvisionedThroughputExceededException")}, 2*maxTries)
	throttles = append(throttles, ok("{}"))
	afterALoss := slices.Concat([]response{jsonError(500, "InternalServerError")}, throttles)
	for name, c := range map[string]struct {
		responses         []response
		deadline, applied bool
	}{
		"with a deadline":           {throttles, true, true},
		"without one":               {throttles, false, false},
		"if it may have been taken": {afterALoss, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			for n := 1; n <= 2; n++ {
				s, _ := scripted(t, inTurn(c.responses...))
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				if !c.deadline {
					ctx = t.Context()
				}
				err := s.Tables.Transact(ctx, writes(n))
				cancel()
				if (err == nil) != c.applied {
					t.Errorf("%d writes: %v", n, err)
				}
			}
		})
	}
}

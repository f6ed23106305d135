package aws

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/aws/smithy-go"
	"golang.org/x/sync/errgroup"

	"github.com/weftcrawl/weft/shared/model"
)

const (
	// maxTries and firstPause wait six seconds at most, which fits in the time that fetch keeps for its commit.
	maxTries   = 9
	firstPause = 25 * time.Millisecond
	// maxParallel is the most requests that one call has in flight. A function has 1,024 descriptors.
	maxParallel = 16
)

// again marks a refusal that passes with time, and that the SDK does not retry by itself.
type again struct{ error }

// persist calls try until it returns anything but again.
func persist(ctx context.Context, try func() error) error {
	for n := 1; ; n++ {
		err := try()
		var passing again
		if !errors.As(err, &passing) {
			return err
		}
		if n == maxTries {
			return fmt.Errorf("after %d tries: %w", n, passing.error)
		}
		pause := firstPause << (n - 1)
		if err := model.Sleep(ctx, pause-rand.N(pause/2)); err != nil {
			return err
		}
	}
}

// inParallel does n jobs, maxParallel at a time. The first error cancels the rest.
func inParallel(ctx context.Context, n int, job func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxParallel)
	for i := range n {
		group.Go(func() error { return job(ctx, i) })
	}
	return group.Wait()
}

// errorCode returns AWS's name for an error, or "" if AWS did not answer.
func errorCode(err error) string {
	var api smithy.APIError
	if errors.As(err, &api) {
		return api.ErrorCode()
	}
	return ""
}

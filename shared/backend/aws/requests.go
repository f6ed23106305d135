package aws

import (
	"context"
	"errors"
	"time"

	"github.com/aws/smithy-go"
	"github.com/sethvargo/go-retry"
)

const (
	// With these, the pauses add up to about six seconds at most, which fits in the time that fetch keeps for its
	// commit.
	maxTries   = 9
	firstPause = 18 * time.Millisecond
	// maxParallel is the most requests that one call has in flight. A function has only 1,024 file descriptors.
	maxParallel = 16
)

// retrying repeats a request while it returns a retry.RetryableError. It is for the temporary failures that the SDK
// does not retry, such as the failed entries of a batch.
func retrying(ctx context.Context, request retry.RetryFunc) error {
	pauses := retry.WithJitterPercent(33, retry.NewExponential(firstPause))
	return retry.Do(ctx, retry.WithMaxRetries(maxTries-1, pauses), request)
}

// errorCode returns AWS's code for an error, or "" if there was no response.
func errorCode(err error) string {
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		return api.ErrorCode()
	}
	return ""
}

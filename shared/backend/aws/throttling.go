package aws

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/sethvargo/go-retry"
)

// retryingWrite is retrying for a write to DynamoDB. If ctx has a deadline, as a step's does, it waits out throttling
// until then. Visits that end together send more to a key in a few seconds than it takes, and a step that gave up
// would keep its pages' links from their hosts until the sweep sends it again.
func retryingWrite(ctx context.Context, watch *resendWatch, request retry.RetryFunc) error {
	_, bounded := ctx.Deadline()
	for {
		err := retrying(ctx, request)
		if !bounded || watch.unsure || !isThrottled(err) {
			return err
		}
	}
}

// The codes of a throttled request, and of a throttled item of a transaction.
var (
	throttledCodes   = []string{"ThrottlingException", "ProvisionedThroughputExceededException", "RequestLimitExceeded"}
	throttledReasons = []string{"ThrottlingError", "ProvisionedThroughputExceeded", "RequestLimitExceeded"}
	invalidReasons   = []string{"ValidationError", "ItemCollectionSizeLimitExceeded"}
)

func isThrottled(err error) bool {
	return slices.Contains(throttledCodes, errorCode(err)) ||
		(cancelledFor(err, throttledReasons...) && !cancelledFor(err, invalidReasons...))
}

// cancelledFor reports whether a transaction was cancelled for one of the reasons.
func cancelledFor(err error, codes ...string) bool {
	cancelled, ok := errors.AsType[*types.TransactionCanceledException](err)
	return ok && slices.ContainsFunc(cancelled.CancellationReasons, func(r types.CancellationReason) bool {
		return slices.Contains(codes, aws.ToString(r.Code))
	})
}

// resendWatch notes whether the SDK sends a request again that may have been applied.
type resendWatch struct {
	aws.Retryer
	unsure bool
}

// install is the option that puts a request under the watch.
func (w *resendWatch) install(o *dynamodb.Options) { o.Retryer = w }

func (w *resendWatch) RetryDelay(attempt int, err error) (time.Duration, error) {
	if !isThrottled(err) {
		w.unsure = true
	}
	return w.Retryer.RetryDelay(attempt, err)
}

package aws

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/sethvargo/go-retry"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// eventsPerPut keeps a PutEvents within its 256 KB, and so within its 10 entries.
const eventsPerPut = 256_000 / store.MaxEventBytes

// eventBus is store.Events on the account's default bus.
type eventBus struct {
	client        *eventbridge.Client
	stack, bucket string
}

func (b *eventBus) Publish(ctx context.Context, events []model.Event) error {
	entries := make([]types.PutEventsRequestEntry, len(events))
	for i, e := range events {
		e.Stack, e.Bucket = b.stack, b.bucket
		detail, err := store.Marshal(e)
		if err != nil {
			return err
		}
		entries[i] = types.PutEventsRequestEntry{
			Source: new(model.EventSource), DetailType: new(e.Type()), Detail: new(string(detail)),
		}
	}
	for some := range slices.Chunk(entries, eventsPerPut) {
		if err := b.put(ctx, some); err != nil {
			return fmt.Errorf("putting events on EventBridge: %w", err)
		}
	}
	return nil
}

// put retries only the entries that failed. EventBridge returns 200 even if some did.
func (b *eventBus) put(ctx context.Context, entries []types.PutEventsRequestEntry) error {
	return retrying(ctx, func(ctx context.Context) error {
		out, err := b.client.PutEvents(ctx, &eventbridge.PutEventsInput{Entries: entries})
		if err != nil {
			return err
		}
		var failed []types.PutEventsRequestEntry
		for i, result := range out.Entries {
			if result.ErrorCode != nil {
				failed = append(failed, entries[i])
				err = retry.RetryableError(fmt.Errorf("%s: %s", *result.ErrorCode, aws.ToString(result.ErrorMessage)))
			}
		}
		entries = failed
		return err
	})
}

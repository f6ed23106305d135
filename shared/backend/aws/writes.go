package aws

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/sethvargo/go-retry"
	"golang.org/x/sync/errgroup"

	"github.com/weftcrawl/weft/shared/store"
)

// errUnsure differs from ErrConflict, which promises that nothing was applied.
var errUnsure = errors.New("a response from DynamoDB was lost, so the write may or may not have been applied")

func (t *tables) Transact(ctx context.Context, writes []store.Write) error {
	err := checkWrites(writes, true)
	switch {
	case err != nil || len(writes) == 0:
		return err
	case len(writes) == 1:
		// One write is atomic by itself, at half the price.
		err = t.writeOne(ctx, writes[0])
	default:
		err = t.writeAll(ctx, writes)
	}
	if err != nil {
		return fmt.Errorf("writing table %s: %w", writes[0].Table, err)
	}
	return nil
}

func (t *tables) PutEach(ctx context.Context, puts []store.Write) ([]bool, error) {
	if err := checkWrites(puts, false); err != nil {
		return nil, err
	}
	// BatchWriteItem takes no conditions, and would cost the same.
	applied := make([]bool, len(puts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxParallel)
	for i, put := range puts {
		group.Go(func() error {
			err := t.writeOne(ctx, put)
			applied[i] = err == nil
			if err == nil || errors.Is(err, store.ErrConflict) || errors.Is(err, errUnsure) {
				return nil
			}
			return fmt.Errorf("writing table %s: %w", put.Table, err)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return applied, nil
}

// checkWrites also refuses what is not UTF-8, which the SDK would silently replace.
func checkWrites(writes []store.Write, atomic bool) error {
	for _, w := range writes {
		if !utf8.ValidString(w.Part) || !utf8.ValidString(w.Sort) || !utf8.Valid(w.Data) {
			return fmt.Errorf("item %.100q %.100q is not UTF-8", w.Part, w.Sort)
		}
	}
	return store.CheckWrites(writes, atomic)
}

func condition(w store.Write) (*string, attributes) {
	switch w.If {
	case store.Any:
		return nil, nil
	case 0:
		return new("attribute_not_exists(" + PartAttribute + ")"), nil
	}
	return new(versionAttribute + " = :version"), attributes{":version": number(w.If)}
}

// writeOne has no idempotency token, so a retried write can fail its condition because its first try succeeded.
func (t *tables) writeOne(ctx context.Context, w store.Write) error {
	table := new(t.names[w.Table])
	expression, values := condition(w)
	watch := &resendWatch{Retryer: t.db.Options().Retryer}
	return retryingWrite(ctx, watch, func(ctx context.Context) (err error) {
		if w.Delete {
			_, err = t.db.DeleteItem(ctx, &dynamodb.DeleteItemInput{
				TableName: table, Key: encodeKey(w.Key), ConditionExpression: expression, ExpressionAttributeValues: values,
			}, watch.install)
		} else {
			_, err = t.db.PutItem(ctx, &dynamodb.PutItemInput{
				TableName: table, Item: encodeItem(w.Item), ConditionExpression: expression,
				ExpressionAttributeValues: values,
			}, watch.install)
		}
		switch errorCode(err) {
		case "TransactionConflictException":
			// The condition was not evaluated, and the transaction that holds the item may still fail.
			return retry.RetryableError(err)
		case "ConditionalCheckFailedException":
			if watch.unsure {
				return errUnsure
			}
			return store.ErrConflict
		}
		return err
	})
}

func (t *tables) writeAll(ctx context.Context, writes []store.Write) error {
	items := make([]types.TransactWriteItem, len(writes))
	for i, w := range writes {
		table := new(t.names[w.Table])
		expression, values := condition(w)
		if w.Delete {
			items[i].Delete = &types.Delete{TableName: table, Key: encodeKey(w.Key), ConditionExpression: expression,
				ExpressionAttributeValues: values}
		} else {
			items[i].Put = &types.Put{TableName: table, Item: encodeItem(w.Item), ConditionExpression: expression,
				ExpressionAttributeValues: values}
		}
	}
	watch := &resendWatch{Retryer: t.db.Options().Retryer}
	return retryingWrite(ctx, watch, func(ctx context.Context) error {
		// The SDK gives each call a token and keeps it over its own retries, so a transaction whose response was lost
		// is not applied again. A cancelled one applied nothing, and gets a new token.
		_, err := t.db.TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{TransactItems: items}, watch.install)
		switch {
		case cancelledFor(err, invalidReasons...):
			return err
		case cancelledFor(err, "ConditionalCheckFailed", "TransactionConflict"):
			return store.ErrConflict
		case cancelledFor(err, throttledReasons...):
			return retry.RetryableError(err)
		}
		return err
	})
}

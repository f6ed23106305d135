package aws

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/sethvargo/go-retry"
	"golang.org/x/sync/errgroup"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

const maxGetKeys = 100

// tables is store.Tables on DynamoDB. Apart from Keys it reads with BatchGetItem and Query alone,
// and the functions' roles allow nothing else.
type tables struct {
	db    *dynamodb.Client
	names map[store.Table]string
}

func (t *tables) Get(ctx context.Context, keys []store.Key) ([]store.Item, error) {
	// DynamoDB refuses a whole request for one repeated key.
	found := make(map[store.Key]store.Item, len(keys))
	distinct := map[store.Table][]attributes{}
	for _, key := range keys {
		if _, repeated := found[key]; !repeated {
			found[key] = store.Item{Key: key}
			distinct[key.Table] = append(distinct[key.Table], encodeKey(key))
		}
	}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxParallel)
	for table, all := range distinct {
		for some := range slices.Chunk(all, maxGetKeys) {
			group.Go(func() error {
				items, err := t.getBatch(ctx, table, some)
				if err != nil {
					return fmt.Errorf("reading table %s: %w", table, err)
				}
				mu.Lock()
				defer mu.Unlock()
				for _, item := range items {
					found[item.Key] = item
				}
				return nil
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	items := make([]store.Item, len(keys))
	for i, key := range keys {
		items[i] = found[key]
		items[i].Data = bytes.Clone(items[i].Data)
	}
	return items, nil
}

// getBatch returns the items that exist, in any order.
func (t *tables) getBatch(ctx context.Context, table store.Table, keys []attributes) ([]store.Item, error) {
	var items []store.Item
	name := t.names[table]
	// The tries start again after any progress, because a large response is cut short even without throttling.
	for len(keys) > 0 {
		err := retrying(ctx, func(ctx context.Context) error {
			out, err := t.db.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{
				RequestItems: map[string]types.KeysAndAttributes{name: {Keys: keys, ConsistentRead: new(true)}},
			})
			if err != nil {
				return err
			}
			left := out.UnprocessedKeys[name].Keys
			if len(left) == len(keys) {
				return retry.RetryableError(errors.New("DynamoDB left every key unprocessed"))
			}
			keys = left
			items, err = appendItems(items, table, out.Responses[name])
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (t *tables) Scan(ctx context.Context, r store.Range) ([]store.Item, error) {
	in := &dynamodb.QueryInput{
		TableName:                 new(t.names[r.Table]),
		ConsistentRead:            new(true),
		KeyConditionExpression:    new(PartAttribute + " = :part"),
		ExpressionAttributeValues: attributes{":part": text(r.Part)},
	}
	if r.Prefix != "" {
		*in.KeyConditionExpression += " AND begins_with(" + SortAttribute + ", :prefix)"
		in.ExpressionAttributeValues[":prefix"] = text(r.Prefix)
	}
	if r.After != "" {
		in.ExclusiveStartKey = encodeKey(store.Key{Part: r.Part, Sort: r.After})
	}
	var items []store.Item
	// A page ends at 1 MB, whatever the limit.
	for len(items) < r.Limit {
		in.Limit = new(int32(min(r.Limit-len(items), math.MaxInt32)))
		out, err := t.db.Query(ctx, in)
		if err == nil {
			items, err = appendItems(items, r.Table, out.Items)
		}
		if err != nil {
			return nil, fmt.Errorf("scanning table %s: %w", r.Table, err)
		}
		in.ExclusiveStartKey = out.LastEvaluatedKey
		if len(out.LastEvaluatedKey) == 0 {
			break
		}
	}
	return items, nil
}

// dueBatch bounds the keys that Due passes on at once, so that the caller acts on them while they are fresh.
const dueBatch = 500

func (t *tables) Due(ctx context.Context, by time.Time, batch func([]store.Key) error) error {
	// The first shard changes every minute, so that no shard starves if sweeps run out of time.
	first := by.Minute()
	for i := range dueShards {
		pages := dynamodb.NewQueryPaginator(t.db, &dynamodb.QueryInput{
			TableName:                 new(t.names[store.Frontier]),
			IndexName:                 new(DueIndex),
			KeyConditionExpression:    new(DueShardAttribute + " = :shard AND " + DueAttribute + " <= :by"),
			ExpressionAttributeValues: attributes{":shard": number(int64((first + i) % dueShards)), ":by": instant(by)},
			Limit:                     new(int32(dueBatch)),
		})
		for pages.HasMorePages() {
			page, err := pages.NextPage(ctx)
			if err != nil {
				return fmt.Errorf("reading the due index: %w", err)
			}
			if err := passKeys(store.Frontier, page.Items, batch); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tables) Keys(ctx context.Context, table store.Table, prefixes []string, batch func([]store.Key) error) error {
	values, conditions := attributes{}, make([]string, len(prefixes))
	for i, prefix := range prefixes {
		name := fmt.Sprint(":prefix", i)
		values[name], conditions[i] = text(prefix), "begins_with("+PartAttribute+", "+name+")"
	}
	pages := dynamodb.NewScanPaginator(t.db, &dynamodb.ScanInput{
		TableName:                 new(t.names[table]),
		ConsistentRead:            new(true),
		ProjectionExpression:      new(PartAttribute + ", " + SortAttribute),
		FilterExpression:          new(strings.Join(conditions, " OR ")),
		ExpressionAttributeValues: values,
	})
	for len(prefixes) > 0 && pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return fmt.Errorf("listing table %s: %w", table, err)
		}
		if err := passKeys(table, page.Items, batch); err != nil {
			return err
		}
	}
	return nil
}

func passKeys(table store.Table, items []attributes, batch func([]store.Key) error) error {
	if len(items) == 0 {
		return nil
	}
	keys := model.Map(items, func(a attributes) store.Key { return decodeKey(table, a) })
	return batch(keys)
}

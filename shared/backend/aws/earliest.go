package aws

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/weftcrawl/weft/shared/store"
)

// dueShard reads one shard of the due index in order. items holds what has been read and not yet used.
type dueShard struct {
	pages *dynamodb.QueryPaginator
	items []store.Item
}

// Earliest merges the shards of the due index.
func (t *tables) Earliest(ctx context.Context, from time.Time, limit int) ([]store.Item, error) {
	shards := make([]dueShard, dueShards)
	for i := range shards {
		shards[i].pages = dynamodb.NewQueryPaginator(t.db, &dynamodb.QueryInput{
			TableName:                 new(t.names[store.Frontier]),
			IndexName:                 new(DueIndex),
			KeyConditionExpression:    new(DueShardAttribute + " = :shard AND " + DueAttribute + " >= :from"),
			ExpressionAttributeValues: attributes{":shard": number(int64(i)), ":from": instant(from)},
			// Items are spread evenly, so a little more than a shard's share seldom needs a second page.
			Limit: new(int32(limit/dueShards + 16)),
		})
	}
	var items []store.Item
	for len(items) < limit {
		var first *dueShard
		for i := range shards {
			s := &shards[i]
			if err := s.fill(ctx); err != nil {
				return nil, fmt.Errorf("reading the due index: %w", err)
			}
			if len(s.items) > 0 && (first == nil || s.items[0].Due.Before(first.items[0].Due)) {
				first = s
			}
		}
		if first == nil {
			break
		}
		items, first.items = append(items, first.items[0]), first.items[1:]
	}
	return items, nil
}

// fill reads on until the shard has an item, or has no more.
func (s *dueShard) fill(ctx context.Context) error {
	for len(s.items) == 0 && s.pages.HasMorePages() {
		page, err := s.pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, a := range page.Items {
			s.items = append(s.items, store.Item{Key: decodeKey(store.Frontier, a), Due: instantOf(a[DueAttribute])})
		}
	}
	return nil
}

// instantOf is the inverse of instant, to the millisecond.
func instantOf(a types.AttributeValue) time.Time {
	n, ok := a.(*types.AttributeValueMemberN)
	if !ok {
		return time.Time{}
	}
	since, _ := time.ParseDuration(n.Value + "s") // DynamoDB has checked that it is a number
	return time.UnixMilli(since.Milliseconds())
}

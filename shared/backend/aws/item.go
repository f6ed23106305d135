package aws

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/weftcrawl/weft/shared/store"
)

// The tables' schema, which the CDK app declares under the same names.
const (
	PartAttribute    = "pk"
	SortAttribute    = "sk"
	ExpiresAttribute = "expires_at"
	// DueIndex is a sparse, keys-only index of the frontier. Both of its keys are numbers.
	DueIndex          = "due"
	DueShardAttribute = "due_shard"
	DueAttribute      = "due_at"

	// None of these names is reserved in expressions.
	versionAttribute = "ver"
	dataAttribute    = "doc"
)

// dueShards spreads the index over partitions, each good for 1,000 writes a second. Every sweep
// queries every shard. It may be raised, but lowering it would hide the items in the upper shards.
const dueShards = 8

type attributes = map[string]types.AttributeValue

func text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }

func number(n int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(n, 10)}
}

// instant encodes a time as seconds with nine decimals, which DynamoDB's 38-digit numbers hold exactly.
func instant(t time.Time) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: fmt.Sprintf("%d.%09d", t.Unix(), t.Nanosecond())}
}

func encodeKey(key store.Key) attributes {
	return attributes{PartAttribute: text(key.Part), SortAttribute: text(key.Sort)}
}

func encodeItem(item store.Item) attributes {
	a := encodeKey(item.Key)
	a[versionAttribute] = number(item.Version)
	if len(item.Data) > 0 {
		a[dataAttribute] = text(string(item.Data))
	}
	if !item.Due.IsZero() {
		shard := crc32.ChecksumIEEE([]byte(item.Part+item.Sort)) % dueShards
		a[DueShardAttribute], a[DueAttribute] = number(int64(shard)), instant(item.Due)
	}
	if !item.Expires.IsZero() {
		a[ExpiresAttribute] = number(item.Expires.Add(time.Second - 1).Unix())
	}
	return a
}

func decodeKey(table store.Table, a attributes) store.Key {
	return store.Key{Table: table, Part: textOf(a[PartAttribute]), Sort: textOf(a[SortAttribute])}
}

func appendItems(items []store.Item, table store.Table, stored []attributes) (_ []store.Item, err error) {
	for _, a := range stored {
		item := store.Item{Key: decodeKey(table, a)}
		if data := textOf(a[dataAttribute]); data != "" {
			item.Data = []byte(data)
		}
		version, ok := a[versionAttribute].(*types.AttributeValueMemberN)
		if ok {
			item.Version, err = strconv.ParseInt(version.Value, 10, 64)
		}
		if !ok || err != nil {
			return nil, fmt.Errorf("item %.100q %.100q has no version, so weft did not write it", item.Part, item.Sort)
		}
		item.Due = timeOf(a[DueAttribute])
		items = append(items, item)
	}
	return items, nil
}

// timeOf undoes instant, to the millisecond. DynamoDB trims a number's final zeros.
func timeOf(value types.AttributeValue) time.Time {
	n, ok := value.(*types.AttributeValueMemberN)
	if !ok {
		return time.Time{}
	}
	sinceEpoch, _ := time.ParseDuration(n.Value + "s") // a time past 2262 gives 0, and is written anew
	return time.UnixMilli(sinceEpoch.Milliseconds())
}

func textOf(value types.AttributeValue) string {
	if s, ok := value.(*types.AttributeValueMemberS); ok {
		return s.Value
	}
	return ""
}

package simulation

import (
	"context"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/cost/meter"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// DynamoDB's limits, in units a second. The model treats a partition key as one partition that never splits, and a
// table never grows past the throughput that it starts with.
const (
	partitionWrites, partitionReads = 1000, 3000
	dueIndexShards                  = 8
)

// The usual latencies of AWS's calls.
const (
	itemLatency = 6 * time.Millisecond
	// transactItemTime is what each item adds to a transaction.
	transactItemTime = time.Millisecond
	getLatency       = 30 * time.Millisecond
	putLatency       = 60 * time.Millisecond
	sendLatency      = 15 * time.Millisecond
	bucketByteTime   = 20 * time.Nanosecond
	// inFlight is how many requests one call of the adapter has under way.
	inFlight = 16
)

// limitedTables is the tables with DynamoDB's latency, rates and conflicts.
type limitedTables struct {
	store.Tables
	*limits
	deployment
	role model.Stage
}

func (t limitedTables) demands(doing string, key store.Key, units, partition, table float64) []demand {
	family, _, _ := strings.Cut(key.Part, "/")
	return []demand{
		{resource{doing + " of one " + family + "/ key", key.Part, partition}, units},
		{resource{doing + " of table " + string(key.Table), "", table}, units},
	}
}

func (t limitedTables) reading(key store.Key, bytes int) []demand {
	return t.demands("reads", key, max(math.Ceil(float64(bytes)/4096), 1), partitionReads, 3*t.tableWrites)
}

func (t limitedTables) writing(ctx context.Context, w store.Write, factor float64) []demand {
	item := w.Item
	if w.Delete {
		if stored, err := t.Tables.Get(ctx, []store.Key{w.Key}); err == nil {
			item = stored[0]
		}
	}
	units := factor * math.Ceil(float64(meter.Size(item))/1024)
	t.countWrite(t.role, w.Key, units)
	demands := t.demands("writes", w.Key, units, partitionWrites, t.tableWrites)
	if w.MayBeDue() {
		shard := strconv.Itoa(int(crc32.ChecksumIEEE([]byte(w.Part+w.Sort)) % dueIndexShards))
		demands = append(demands,
			demand{resource{"writes of one due shard", shard, partitionWrites}, 2},
			demand{resource{"writes of the due index", "", t.tableWrites}, 2})
	}
	return demands
}

func (t limitedTables) wait(latency time.Duration, requests int) {
	time.Sleep(t.about(latency) * time.Duration((requests+inFlight-1)/inFlight))
}

func (t limitedTables) Get(ctx context.Context, keys []store.Key) ([]store.Item, error) {
	t.wait(itemLatency+time.Duration(min(len(keys), 100))*200*time.Microsecond, (len(keys)+99)/100)
	items, err := t.Tables.Get(ctx, keys)
	for i := 0; i < len(items) && err == nil; i++ {
		err = t.retry(t.ownPause, t.reading(keys[i], meter.Size(items[i]))...)
	}
	return items, err
}

func (t limitedTables) Scan(ctx context.Context, r store.Range) ([]store.Item, error) {
	t.wait(itemLatency, 1)
	items, err := t.Tables.Scan(ctx, r)
	if err != nil {
		return nil, err
	}
	bytes := 0
	for _, item := range items {
		bytes += meter.Size(item)
	}
	time.Sleep(time.Duration(bytes) * bucketByteTime)
	return items, t.retry(t.sdkPause, t.reading(store.Key{Table: r.Table, Part: r.Part}, bytes)...)
}

func (t limitedTables) Due(ctx context.Context, by time.Time, batch func([]store.Key) error) error {
	time.Sleep(dueIndexShards * itemLatency)
	return t.Tables.Due(ctx, by, batch)
}

func (t limitedTables) Transact(ctx context.Context, writes []store.Write) (err error) {
	defer func() { t.countCommit(err) }()
	var demands []demand
	for _, w := range writes {
		demands = append(demands, t.writing(ctx, w, float64(min(len(writes), 2)))...)
	}
	if err := t.retryWrite(ctx, t.ownPause, demands...); err != nil {
		return err
	}
	if !t.hold(writes) {
		t.wait(itemLatency, 1)
		return store.ErrConflict
	}
	defer t.release(writes)
	// The adapter sends a single write as a plain one.
	if len(writes) == 1 {
		t.wait(itemLatency, 1)
	} else {
		t.wait(t.transaction+time.Duration(len(writes))*transactItemTime, 1)
	}
	return t.Tables.Transact(ctx, writes)
}

// PutEach sends its puts in waves. A put waits for a transaction that holds its item.
func (t limitedTables) PutEach(ctx context.Context, puts []store.Write) ([]bool, error) {
	var applied []bool
	for wave := range slices.Chunk(puts, inFlight) {
		t.wait(itemLatency, 1)
		for _, w := range wave {
			if err := t.retryWrite(ctx, t.sdkPause, t.writing(ctx, w, 1)...); err != nil {
				return nil, err
			}
		}
		for !t.hold(wave) {
			time.Sleep(t.ownPause(0))
		}
		some, err := t.Tables.PutEach(ctx, wave)
		t.release(wave)
		if err != nil {
			return nil, err
		}
		applied = append(applied, some...)
	}
	return applied, nil
}

// slowBucket is the bucket with S3's latency. S3's rate limits are too high to matter here.
type slowBucket struct {
	store.Bucket
	*limits
}

func (b slowBucket) Put(ctx context.Context, key string, data []byte) error {
	time.Sleep(b.about(putLatency) + time.Duration(len(data))*bucketByteTime)
	return b.Bucket.Put(ctx, key, data)
}

func (b slowBucket) Open(ctx context.Context, key string) (io.ReadCloser, store.Object, error) {
	body, object, err := b.Bucket.Open(ctx, key)
	time.Sleep(b.about(getLatency) + time.Duration(object.Size)*bucketByteTime)
	return body, object, err
}

func (b slowBucket) List(ctx context.Context, prefix, after string, limit int) ([]store.Object, error) {
	time.Sleep(b.about(getLatency))
	return b.Bucket.List(ctx, prefix, after, limit)
}

func (b slowBucket) Delete(ctx context.Context, keys []string) error {
	time.Sleep(b.about(putLatency))
	return b.Bucket.Delete(ctx, keys)
}

// slowBus is EventBridge with its latency, and no subscriber.
type slowBus struct{ *limits }

func (b slowBus) Publish(context.Context, []model.Event) error {
	time.Sleep(b.about(getLatency))
	return nil
}

package simulation

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

var errThrottled = errors.New("throttled on every try")

// maxTries is that of the AWS adapters, and of the SDK as they set it up.
const maxTries = 9

// resource is one thing that AWS limits: an instance of a kind, such as one partition key's writes.
type resource struct {
	kind, name string
	perSecond  float64
}

type demand struct {
	resource
	units float64
}

// gauge is a token bucket that holds one second's worth. AWS allows longer bursts, but promises none.
type gauge struct {
	spent     float64
	at        time.Time
	used      float64
	throttled int
}

// limits is the state of AWS's rate limits and of the transactions in progress.
type limits struct {
	itemLocks
	mu        sync.Mutex
	rng       *rand.Rand
	gauges    map[resource]*gauge
	commits   int
	conflicts int
	// written holds the write units of each kind of item, by the stage that wrote it, without the due index.
	written map[string]map[model.Stage]float64
}

func newLimits(seed uint64) *limits {
	return &limits{
		rng: rand.New(rand.NewPCG(seed, 0)), gauges: map[resource]*gauge{},
		written: map[string]map[model.Stage]float64{},
	}
}

func (l *limits) countWrite(role model.Stage, key store.Key, units float64) {
	kind, _, _ := strings.Cut(key.Part, "/")
	if strings.HasPrefix(key.Sort, "shard/") {
		kind += " shard"
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.written[kind] == nil {
		l.written[kind] = map[model.Stage]float64{}
	}
	l.written[kind][role] += units
}

// about returns from a half to one and a half times d.
func (l *limits) about(d time.Duration) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return d/2 + time.Duration(l.rng.Int64N(int64(d)))
}

// admit grants all of a request's demands, or none if one of its resources is spent.
func (l *limits) admit(demands []demand) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	for _, d := range demands {
		g := l.gauges[d.resource]
		if g == nil {
			g = &gauge{}
			l.gauges[d.resource] = g
		}
		g.spent, g.at = max(g.spent-now.Sub(g.at).Seconds()*d.perSecond, 0), now
		if g.spent >= d.perSecond {
			g.throttled++
			return false
		}
	}
	for _, d := range demands {
		g := l.gauges[d.resource]
		g.spent, g.used = g.spent+d.units, g.used+d.units
	}
	return true
}

// The pauses after a refusal: the SDK's, and the adapter's own for what the SDK does not retry.
func (l *limits) sdkPause(int) time.Duration     { return time.Second }
func (l *limits) ownPause(try int) time.Duration { return l.about(18 * time.Millisecond << try) }

// retry sends a request until it is admitted.
func (l *limits) retry(pause func(try int) time.Duration, demands ...demand) error {
	for try := 0; !l.admit(demands); try++ {
		if try+1 == maxTries {
			return errThrottled
		}
		time.Sleep(pause(try))
	}
	return nil
}

func (l *limits) countCommit(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.commits++
	if errors.Is(err, store.ErrConflict) {
		l.conflicts++
	}
}

// retryWrite is retry for a write to DynamoDB, which goes on until ctx's deadline if there is one.
func (l *limits) retryWrite(ctx context.Context, pause func(try int) time.Duration, demands ...demand) error {
	_, bounded := ctx.Deadline()
	for {
		if err := l.retry(pause, demands...); err == nil || !bounded || ctx.Err() != nil {
			return err
		}
	}
}

// load is how much the busiest resource of a kind was used.
type load struct {
	resource
	used      float64
	throttled int
}

// takeLoads returns each kind's load since the last call, with the nearest to its limit first.
func (l *limits) takeLoads() []load {
	l.mu.Lock()
	defer l.mu.Unlock()
	kinds := map[string]load{}
	for r, g := range l.gauges {
		s := kinds[r.kind]
		s.throttled += g.throttled
		if g.used >= s.used {
			s.resource, s.used = r, g.used
		}
		kinds[r.kind], g.used, g.throttled = s, 0, 0
	}
	return slices.SortedFunc(maps.Values(kinds), func(a, b load) int {
		return cmp.Compare(b.used/b.perSecond, a.used/a.perSecond)
	})
}

package fetch

import (
	"context"
	"errors"
	"time"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

const (
	// otherHostWait is how long a visit waits for another host to be free, and then for its delay.
	otherHostWait = 3 * time.Second
	otherHostPoll = 250 * time.Millisecond
	// maxBusy is how often a robots.txt may find that host busy before it has failed.
	maxBusy = 12
)

// askOtherHost follows a robots.txt that redirects to another host. It leases that host like a visit, so that
// politeness holds there too.
func (f *robotsFetcher) askOtherHost(ctx, writes context.Context, o, at *origin) (moved bool, err error) {
	name := urls.Host(o.URL())
	if f.visit.gate.spent() {
		return false, nil
	}
	h, err := f.borrow(ctx, writes, name)
	if h != nil {
		defer func() { err = errors.Join(err, f.giveBack(writes, h)) }()
	}
	if err != nil || ctx.Err() != nil {
		return false, err
	}
	if moved, err := f.adoptRobots(writes, o); moved || err != nil {
		return moved, err
	}
	if h == nil {
		// A visit of this same invocation may hold the host until it commits, so waiting longer would not help.
		o.Busy++
		f.robotsFailed(o, frontier.Fault{Reason: "it redirects to " + name + ", which is busy"}, o.Busy, maxBusy)
		return true, f.saveRobots(writes, o, nil)
	}
	if prefix, denied := h.Denies(urls.PathQuery(o.URL())); denied {
		o.State, o.Trouble = frontier.RobotsFailed, "it redirects to "+prefix+", which is on the deny list"
		return true, f.saveRobots(writes, o, nil)
	}
	waited := model.Sleep(ctx, h.Politeness.NotBefore().Sub(f.env.Now())) == nil
	if !waited || f.visit.gate.spent() {
		return false, nil
	}
	request := f.visit.call(o.URL(), at, f.visit.keys)
	request.Jar, request.gap = httpclient.LoadJar(nil), h.Politeness.Delay
	f.visit.gate.countRequest()
	r := f.fetchRobots(ctx, o, request)
	h.Politeness.Last = r.end
	if r.cancelled {
		return false, nil
	}
	if r.fault != nil {
		h.Politeness.Quiet(r.end, r.fault.RetryAfter)
	}
	return true, f.takeRobots(writes, o, at, r)
}

// giveBack ends the lease of a borrowed host, which may have got new URLs meanwhile.
func (f *robotsFetcher) giveBack(ctx context.Context, borrowed *frontier.Host) error {
	return f.env.Retry(ctx, func(int) error {
		hosts, err := f.env.Store.Hosts(ctx, borrowed.Name)
		if err != nil || hosts[0].Lease != borrowed.Lease {
			return err
		}
		hosts[0].Politeness = borrowed.Politeness
		hosts[0].Schedule(f.env.Now(), f.env.Policy)
		var tx store.Tx
		tx.PutHost(hosts[0])
		return f.env.CommitHosts(ctx, &tx, hosts[0])
	})
}

// borrow leases a host on behalf of no run. It returns nil if the host stays busy.
func (f *robotsFetcher) borrow(ctx, writes context.Context, name string) (*frontier.Host, error) {
	for range otherHostWait / otherHostPoll {
		hosts, err := f.env.Store.Hosts(writes, name)
		if err != nil {
			return nil, err
		}
		h, now := hosts[0], f.env.Now()
		h.Politeness.Adopt(now, f.env.Tuning.Skew)
		h.Politeness.Delay = max(h.Politeness.Delay, h.SharedDelay(), f.plan.Delay)
		if h.State != frontier.Visiting && h.Politeness.NotBefore().Sub(now) <= max(f.env.Tuning.Wait, otherHostWait) {
			h.Begin(frontier.Lease{ID: f.env.NewID()}, f.visit.shift.leaseEnd)
			var tx store.Tx
			tx.PutHost(h)
			if err := f.env.Store.Commit(writes, &tx); err == nil {
				return h, nil
			} else if !errors.Is(err, store.ErrConflict) {
				return nil, err
			}
		}
		if model.Sleep(ctx, otherHostPoll) != nil {
			break
		}
	}
	return nil, nil //nolint:nilerr // an ended context ends the visit, and is no failure
}

package stage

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
	// abroadWait is how long a visit waits for another host to be free, and then for its spacing.
	abroadWait = 3 * time.Second
	abroadPoll = 250 * time.Millisecond
	// maxBusy is how often a robots.txt may find that host busy before it has failed.
	maxBusy = 12
)

// askRobotsAbroad follows a robots.txt that redirects to another host. It leases that host like a
// visit, so that it too gets one request at a time and its spacing.
func (v *visit) askRobotsAbroad(ctx, writes context.Context, o, at *origin) (moved bool, err error) {
	name := urls.Host(o.URL())
	if v.spent() {
		return false, nil
	}
	h, err := v.borrow(ctx, writes, name)
	if h != nil {
		defer func() { err = errors.Join(err, v.giveBack(writes, h)) }()
	}
	if err != nil || ctx.Err() != nil {
		return false, err
	}
	if moved, err := v.adoptRobots(writes, o); moved || err != nil {
		return moved, err
	}
	if h == nil {
		// The host may be free only when this visit's own function has committed.
		o.Busy++
		v.robotsFailed(o, frontier.Fault{Reason: "it redirects to " + name + ", which is busy"}, o.Busy, maxBusy)
		return true, v.saveRobots(writes, o, nil)
	}
	if prefix, denied := h.Denies(urls.PathQuery(o.URL())); denied {
		o.State, o.Trouble = frontier.RobotsFailed, "it redirects to "+prefix+", which is on the deny list"
		return true, v.saveRobots(writes, o, nil)
	}
	if waited := model.Sleep(ctx, h.Politeness.NotBefore().Sub(v.now())) == nil; !waited || v.spent() {
		return false, nil
	}
	request := v.robotsCall(o.URL(), at)
	request.Jar, request.gap = httpclient.LoadJar(nil), h.Politeness.Delay
	v.countRequest()
	r := v.fetchRobots(ctx, o, request)
	if h.Politeness.Last = r.end; r.cancelled {
		return false, nil
	}
	if r.fault != nil {
		h.Politeness.Quiet(r.end, r.fault.RetryAfter)
	}
	return true, v.takeRobots(writes, o, at, r)
}

// giveBack ends the lease of a borrowed host, which may have got new URLs meanwhile.
func (v *visit) giveBack(ctx context.Context, borrowed *frontier.Host) error {
	return v.retry(ctx, func(int) error {
		hosts, err := v.store.Hosts(ctx, borrowed.Name)
		if err != nil || hosts[0].Lease != borrowed.Lease {
			return err
		}
		hosts[0].Politeness = borrowed.Politeness
		hosts[0].Schedule(v.now(), v.policy)
		if err := v.putHost(ctx, hosts[0]); err != nil {
			return err
		}
		v.send(ctx, tickets(hosts[0])...)
		return nil
	})
}

// borrow leases a host for no run, or returns nil.
func (v *visit) borrow(ctx, writes context.Context, name string) (*frontier.Host, error) {
	for range abroadWait / abroadPoll {
		hosts, err := v.store.Hosts(writes, name)
		if err != nil {
			return nil, err
		}
		h, now := hosts[0], v.now()
		h.Politeness.Adopt(now, v.tuning.Skew)
		h.Politeness.Delay = max(h.Politeness.Delay, h.SharedDelay(), v.plan.Delay)
		if h.State != frontier.Visiting && h.Politeness.NotBefore().Sub(now) <= max(v.tuning.Wait, abroadWait) {
			h.Begin(frontier.Lease{ID: v.newID()}, v.leaseEnd)
			if err := v.putHost(writes, h); err == nil {
				return h, nil
			} else if !errors.Is(err, store.ErrConflict) {
				return nil, err
			}
		}
		if model.Sleep(ctx, abroadPoll) != nil {
			break
		}
	}
	return nil, nil //nolint:nilerr // an ended context ends the visit, and is no failure
}

func (s *Stages) putHost(ctx context.Context, h *frontier.Host) error {
	var tx store.Tx
	tx.PutHost(h)
	return s.store.Commit(ctx, &tx)
}

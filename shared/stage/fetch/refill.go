package fetch

import (
	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// refill opens a segment that claims more of the host's backlog, if the visit has used enough of what was claimed
// ahead. It goes straight to linkextract, so that it need not wait for parse. refill returns its message.
func (v *visit) refill(tx *store.Tx, h *frontier.Host) []model.Message {
	var used [fresh.Bands]int
	for band := range used {
		used[band] = v.queue.ready[band].used
	}
	if !h.WorkFor(v.lease.Run).Drew(v.env.Tuning, used) {
		return nil
	}
	segment := &model.Segment{Run: v.lease.Run, ID: v.env.NewID(), Kind: model.Refill, Host: h.Name}
	segment.HandTo(model.LinkExtract, v.env.Now(), v.env.Tuning)
	tx.PutSegment(segment)
	return []model.Message{segment.Message()}
}

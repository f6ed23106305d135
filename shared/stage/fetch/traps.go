package fetch

import (
	"context"

	"github.com/weftcrawl/weft/shared/frontier"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/trap"
)

// maxSuspects is how many URLs of a likely trap one visit asks for, since nothing is learnt from them until it ends.
const maxSuspects = 16

// trapWatch keeps a visit out of the traps that were found while its URLs waited.
type trapWatch struct {
	// record is read when the visit meets its first URL with a Doubt.
	record   *store.Traps
	suspects int
}

// cuts returns the pattern under which a waiting URL is refused, or "".
func (w *trapWatch) cuts(ctx context.Context, v *visit, e frontier.Entry) (string, error) {
	if e.Doubt == (model.Doubt{}) || e.Answered {
		return "", nil
	}
	if w.record == nil {
		records, err := v.env.Store.Traps(ctx, v.plan.ID.Source, v.host.Name)
		if err != nil {
			return "", err
		}
		w.record = records[0]
	}
	return w.record.Cuts(e.Link), nil
}

// asked counts a request.
func (w *trapWatch) asked(e frontier.Entry) {
	if w.record != nil && !e.Answered && w.record.Suspects(e.Link) {
		w.suspects++
	}
}

func trapResult(pattern string) model.Result {
	return model.Result{Unasked: true}.Skip(model.RuleTrap, trap.Detail(pattern))
}

package stage

import (
	"context"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// NoteTrouble keeps the error that handling a message met, to explain it if it becomes a dead letter.
func (e *Env) NoteTrouble(ctx context.Context, m model.Message, cause error) {
	var tx store.Tx
	tx.PutTrouble(m, model.Trouble{Error: model.Clip(cause.Error(), 1000), At: e.Now()})
	if _, err := e.Store.CommitEach(ctx, &tx); err != nil {
		e.Log.Warn("an error could not be recorded", "error", err)
	}
}

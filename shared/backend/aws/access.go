package aws

import (
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// The actions that the table adapter uses. A transaction has no action of its own: it is authorised as the
// puts and deletes that it holds.
const (
	GetItems   = "dynamodb:BatchGetItem"
	Query      = "dynamodb:Query"
	PutItem    = "dynamodb:PutItem"
	DeleteItem = "dynamodb:DeleteItem"
)

// Access is all that a function may do, besides taking its own messages and writing its logs.
type Access struct {
	Frontier, Seen []string
	Due            bool
	// These are folders of the bucket.
	Opens, Puts, Deletes, Lists []string
	Sends                       []model.Stage
	// Publishes allows events with weft's source, on the default bus.
	Publishes bool
	// Secrets allows every parameter that the settings name, and Webhooks only those in notify.
	Secrets, Webhooks bool
}

// AccessOf returns what a function's role allows, which is also what weft doctor has the function try.
func AccessOf(stage model.Stage) Access {
	// Parse and dedup scan and delete to close a segment whose staged objects have expired.
	all, staged := []string{GetItems, Query, PutItem, DeleteItem}, []string{store.StagedPrefix}
	return map[model.Stage]Access{
		model.Seed: {
			Frontier: []string{GetItems, Query, PutItem},
			Opens:    []string{store.SeedsPrefix}, Puts: staged,
			Sends: []model.Stage{model.LinkExtract},
		},
		model.Fetch: {
			Frontier: all, Seen: []string{GetItems, Query},
			Opens: staged, Puts: staged,
			Sends: []model.Stage{model.Fetch, model.Parse, model.LinkExtract}, Secrets: true,
		},
		model.Parse: {
			Frontier: all, Seen: []string{GetItems},
			Opens: []string{store.StagedPrefix, store.WARCPrefix, store.RowsPrefix}, Puts: staged,
			Sends: []model.Stage{model.Dedup},
		},
		model.Dedup: {
			Frontier: all, Seen: []string{GetItems, PutItem},
			Opens: staged, Puts: []string{store.WARCPrefix, store.RowsPrefix},
			Sends: []model.Stage{model.LinkExtract}, Publishes: true,
		},
		model.LinkExtract: {
			Frontier: all, Seen: all,
			Opens: []string{store.StagedPrefix, store.LinksPrefix, store.RowsPrefix},
			Puts:  []string{store.StagedPrefix, store.LinksPrefix}, Deletes: staged, Lists: []string{store.LinksPrefix},
			Sends: []model.Stage{model.Fetch, model.Parse, model.LinkExtract},
		},
		// render may touch no data, because Chromium runs untrusted scripts there without its sandbox.
		"render": {Secrets: true},
		model.Schedule: {
			Frontier: all, Due: true, Publishes: true,
			Lists: []string{store.SeedsPrefix},
			Sends: []model.Stage{model.Seed, model.Fetch, model.Parse, model.Dedup, model.LinkExtract}, Webhooks: true,
		},
	}[stage]
}

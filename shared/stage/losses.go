package stage

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/fresh"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/neardup"
	"github.com/weftcrawl/weft/shared/outage"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/urls"
)

const (
	// maxErrorPage is the longest text that is searched for what it says about the request.
	maxErrorPage = 4 << 10
	// A step of judgeLosses takes the pages that so many segments have set aside, or so many bytes.
	asidePerStep = 50
	asideBytes   = 8 << 20
)

// requestID matches the long words by which an error page tells one request from another.
var requestID = regexp.MustCompile(`[\w.:-]{6,}\d[\w.:-]*|[\w.:-]*\d[\w.:-]{6,}`)

// summarize returns what a parsed page's URL keeps of its text.
func summarize(page *model.Page, doc *extract.Document) model.TextSummary {
	summary := model.TextSummary{Size: len(doc.Text), SignIn: doc.SignIn}
	text := doc.Text
	switch {
	case len(doc.Records) > 0:
		return summary
	case text == "":
		text = page.Result.Digest
	case len(text) <= maxErrorPage:
		path := urls.PathQuery(page.Link.URL)
		if len(path) > 1 && !strings.Contains(doc.Title, path) && strings.Contains(text, path) {
			text, summary.NamesURL = strings.ReplaceAll(text, path, ""), true
		}
		text = withoutRequestIDs(text)
	}
	hasher := fresh.NewHasher(page.Result.FetchedAt)
	hasher.Add(text)
	summary.Hash, _, _ = strings.Cut(hasher.Sum(), ".")
	summary.Sketch = neardup.Fingerprint(page.Fingerprint).Sketch()
	return summary
}

// withoutRequestIDs runs the expression, which is slow, only on words that have a digit.
func withoutRequestIDs(text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		if strings.ContainsAny(word, "0123456789") {
			words[i] = requestID.ReplaceAllLiteralString(word, "")
		}
	}
	return strings.Join(words, " ")
}

// setLossesAside takes the answers that would cost a good page its content out of a parsed segment.
// They stay pending until the run has seen enough of their host. fetched is the pages before parsing.
func (j *job) setLossesAside(ctx context.Context, fetched, pages []model.Page, counts *model.Counts) error {
	judged := len(pages) > 0 && pages[0].Outage.Loss.Kind != ""
	if j.plan.id.Number == 1 || j.plan.run.Kind == model.Reparse || judged {
		return nil
	}
	records, err := j.seen(ctx, pages)
	if err != nil {
		return err
	}
	var aside []model.Page
	reports := map[string]*outage.Report{}
	for i, seen := range records {
		page := &pages[i]
		if !seen.Good() || !page.Result.Definite() || !j.awaits(seen) {
			continue
		}
		host := urls.Host(seen.URL)
		if reports[host] == nil {
			reports[host] = &outage.Report{}
		}
		report, loss := reports[host], outage.LossIn(seen, page)
		report.Looked++
		if seen.Held() && !loss.Again {
			report.Returned++
		}
		if loss.Kind == "" {
			continue
		}
		report.Losses = append(report.Losses, loss)
		fetched[i].Outage.Loss = loss
		aside = append(aside, fetched[i])
		*page = model.Page{Link: page.Link, Sitemaps: page.Sitemaps, Result: model.Result{
			Outcome: model.Pending, Reason: "its answer waits until the run shows whether the host is in an outage",
		}}
	}
	var tx store.Tx
	for host, report := range reports {
		tx.PutLossReport(j.segment, host, report)
	}
	if _, err := j.store.CommitEach(ctx, &tx); err != nil || len(aside) == 0 {
		return err
	}
	run, err := j.store.Run(ctx, j.plan.id)
	if err != nil {
		return err
	}
	counts.Aside = len(aside)
	return j.store.SetAside(ctx, j.segment, run.Round, aside)
}

// awaits reports whether the run has claimed the URL, and has no final answer for it.
func (j *job) awaits(seen *model.Seen) bool { return seen.Waiting && seen.Run == j.plan.id.Number }

// openVerdicts starts a round of verdicts, on the pages that the run has set aside since the last.
func (s *Stages) openVerdicts(ctx context.Context, run *model.Run, aside int) error {
	segment := &model.Segment{Run: run.ID, ID: s.newID(), Kind: model.Losses, Aside: model.Aside{Round: run.Round}}
	run.Round, run.Judged = run.Round+1, aside
	return s.openLastStep(ctx, run, segment)
}

// judgeLosses sends pages that were set aside through the stages again, each with its host's verdict.
// One step chooses them, the next sends them, and the third deletes them, so a repeated step does the same.
func (j *job) judgeLosses(ctx context.Context) error {
	at, after := j.segment.Aside, j.segment.Cursor.After
	if err := j.store.DeleteAside(ctx, j.plan.id, at.Round, at.Sent); err != nil {
		return err
	}
	var pages []model.Page
	for _, id := range at.Chosen {
		some, err := j.store.Aside(ctx, j.plan.id, at.Round, id)
		// The URLs of pages that have expired stay pending.
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		pages = append(pages, some...)
	}
	pages, err := j.applyVerdicts(ctx, pages)
	if err != nil {
		return err
	}
	chosen, err := j.store.AsideSegments(ctx, j.plan.id, at.Round, after, asidePerStep, asideBytes)
	if err != nil {
		return err
	}
	var next *model.Cursor
	if len(chosen)+len(at.Chosen) > 0 {
		next = &model.Cursor{Part: j.segment.Cursor.Part + 1, After: slices.Max(append([]string{after}, chosen...))}
	}
	err = j.sendPages(ctx, pages, model.Counts{}, next, func() {
		j.segment.Aside = model.Aside{Round: at.Round, Chosen: chosen, Sent: at.Chosen}
	})
	if err == nil && next == nil {
		_, err = j.Finish(ctx, j.plan.id)
	}
	return err
}

// applyVerdicts returns the pages that the run still awaits, as their hosts' verdicts leave them.
func (j *job) applyVerdicts(ctx context.Context, pages []model.Page) (judged []model.Page, err error) {
	records, err := j.seen(ctx, pages)
	if err != nil {
		return nil, err
	}
	verdicts := map[string]*outage.Verdict{}
	for i, page := range pages {
		if !j.awaits(records[i]) {
			continue
		}
		if !j.plan.run.AcceptLosses {
			host := urls.Host(page.Link.URL)
			if verdicts[host] == nil {
				if verdicts[host], err = j.verdict(ctx, host); err != nil {
					return nil, err
				}
			}
			verdicts[host].Apply(&page)
		}
		judged = append(judged, page)
	}
	return judged, nil
}

// verdict weighs a host's losses once in a round, since a large host's reports are many.
func (j *job) verdict(ctx context.Context, host string) (*outage.Verdict, error) {
	known, err := j.store.Verdict(ctx, j.segment, host)
	if err != nil || known.Exists() {
		return known, err
	}
	report, err := j.store.LossReport(ctx, j.plan.id, host)
	if err != nil {
		return nil, err
	}
	hostStats, err := j.store.HostStats(ctx, j.plan.id.Source, []string{host})
	if err != nil {
		return nil, err
	}
	verdict := outage.NewVerdict(host, report, hostStats[host].HostStats)
	var tx store.Tx
	tx.PutVerdict(j.segment, host, &verdict)
	_, err = j.store.CommitEach(ctx, &tx)
	return &verdict, err
}

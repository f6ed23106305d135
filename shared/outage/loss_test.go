package outage

import (
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/model"
)

const site = "http://a.localhost"

var oldText = model.TextSummary{Hash: "old", Size: 1000, Sketch: strings.Repeat("a", 64)}

func goodPage() *model.Seen {
	return &model.Seen{
		Link: model.Link{URL: site + "/guide"},
		Last: model.Result{Outcome: model.OK, Digest: "old", ContentType: "text/html"},
		Kept: model.Kept{Yield: model.Yield{Type: "html", ContentHash: "old", Rows: 1}, Text: oldText},
	}
}

func TestWhichResultsAreLosses(t *testing.T) {
	redirect := func(to string) model.Page {
		return model.Page{Result: model.Result{Outcome: model.Redirect, RedirectTo: to}}
	}
	skipped := func(rule, contentType string) model.Page {
		return model.Page{Result: model.Result{Outcome: model.Skipped, Rule: rule, ContentType: contentType}}
	}
	parsed := func(kind, contentHash string, text model.TextSummary) model.Page {
		return model.Page{
			Result: model.Result{Outcome: model.OK, Digest: "new"},
			Yield:  model.Yield{Type: kind, ContentHash: contentHash, Rows: min(text.Size, 1)},
			Outage: model.OutageSigns{Text: text},
		}
	}
	text := func(size int, sketch string) model.Page {
		return parsed("html", "new", model.TextSummary{Hash: "new", Size: size, Sketch: sketch})
	}
	newText := model.Loss{Kind: model.LossText, Group: "new", Was: "old"}
	for name, c := range map[string]struct {
		page model.Page
		want model.Loss
	}{
		"410":                    {page: model.Page{Result: model.Result{Outcome: model.Gone}}},
		"the same body":          {page: model.Page{Result: model.Result{Outcome: model.OK, Digest: "old"}}},
		"the same content":       {page: parsed("html", "old", model.TextSummary{Hash: "new", Size: 10})},
		"a longer, similar text": {page: text(1100, oldText.Sketch)},
		"a redirect to a slash":  {page: redirect(site + "/guide/")},
		"a move of the site":     {page: redirect("https://b.localhost/guide")},
		"a page over max_size":   {page: skipped(model.RuleMaxSize, "text/html")},

		"404": {
			model.Page{Result: model.Result{Outcome: model.Missing}},
			model.Loss{Kind: model.LossMissing, Young: true},
		},
		"a redirect that names the page": {
			redirect(site + "/sorry?from=%2Fguide&lang=en"),
			model.Loss{Kind: model.LossRedirect, Group: site + "/sorry?lang=en"},
		},
		"a redirect to sign in": {redirect(site + "/login?next=/guide"), model.Loss{Kind: model.LossSignIn}},
		"a sign-in form": {
			parsed("html", "new", model.TextSummary{Size: 10, SignIn: true}),
			model.Loss{Kind: model.LossSignIn},
		},
		"no text":              {text(0, ""), model.Loss{Kind: model.LossEmpty}},
		"another type":         {parsed("json", "new", oldText), model.Loss{Kind: model.LossType}},
		"an unwanted type":     {skipped(model.RuleTypes, "image/png"), model.Loss{Kind: model.LossType}},
		"a shorter text":       {text(900, oldText.Sketch), newText},
		"a longer, other text": {text(1100, strings.Repeat("b", 64)), newText},
	} {
		if got := LossIn(goodPage(), &c.page); got != c.want {
			t.Errorf("%s: the loss is %+v, want %+v", name, got, c.want)
		}
	}
}

func TestAHeldPageRepeatsOnlyTheSameLoss(t *testing.T) {
	seen := goodPage()
	seen.Hold = model.Hold{Since: start, Group: site + "/sorry"}
	for to, again := range map[string]bool{site + "/sorry": true, site + "/manual": false} {
		loss := LossIn(seen, &model.Page{Result: model.Result{Outcome: model.Redirect, RedirectTo: to}})
		if loss.Again != again || !loss.Since.Equal(start) {
			t.Errorf("a redirect to %s is the loss %+v", to, loss)
		}
	}
}

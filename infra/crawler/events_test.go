package crawler

import (
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/weftcrawl/weft/shared/model"
)

func TestSubscribingFromAnotherStack(t *testing.T) {
	needCDK(t)
	app := awscdk.NewApp(&awscdk.AppProps{Outdir: new(t.TempDir())})
	c, err := New(awscdk.NewStack(app, new("shop"), nil), "Crawler",
		Props{Name: "prices", Contact: "ops@example.org", Prebuilt: placeholders(t)})
	must(t, err)
	search := awscdk.NewStack(app, new("search"), nil)
	c.OnRows(search, "Rows", "news", "docs")
	c.OnRunEnded(search, "Ended")
	c.GrantReadRows(awsiam.NewUser(search, new("Reader"), nil))

	stacks := templates(t, app)
	stacks["search"].expect(t, "Rows", map[string]any{
		"EventPattern": "map[detail:map[source:[news docs] stack:[prices]] detail-type:[Rows Stored] source:[weft]]",
	})
	stacks["search"].expect(t, "Ended", map[string]any{
		"EventPattern": "map[detail:map[stack:[prices]] detail-type:[Run Ended] source:[weft]]",
	})
	stacks["search"].expect(t, "ReaderDefaultPolicy", map[string]any{
		"PolicyDocument.Statement.0.Action": "s3:GetObject", "PolicyDocument.Statement.1.Action": "s3:ListBucket",
		"PolicyDocument.Statement.2": nil,
	})
	if !strings.Contains(stacks["search"].text, `/rows/*"`) {
		t.Errorf("the reader is not kept to rows/:\n%s", stacks["search"].text)
	}

	const grant = "events:PutEvents arn:<AWS::Partition>:events:<AWS::Region>:<AWS::AccountId>:event-bus/default"
	for _, f := range model.Functions() {
		may := slices.Contains(grants(stacks["shop"], "Crawler"+string(f.Stage)), grant)
		if may != (f.Stage == model.Dedup || f.Stage == model.Schedule) {
			t.Errorf("%s may put events: %v", f.Stage, may)
		}
	}
}

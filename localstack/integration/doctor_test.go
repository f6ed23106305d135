//go:build integration

package integration_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	weftaws "github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/doctor"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// diagnose returns the findings that are not ok, by their check and function.
func (d *deployment) diagnose(t *testing.T, wantExit int) map[string]doctor.Finding {
	t.Helper()
	found := map[string]doctor.Finding{}
	for _, f := range jsonLines[doctor.Report](t, d.weft(t, wantExit, "doctor", "--json"))[0].Findings {
		if f.Verdict != doctor.OK {
			found[strings.TrimSpace(f.Check+" "+f.Of)] = f
		}
	}
	return found
}

// The probes use every permission, so this runs on the far stack, whose unused ones the poller does not list. It is
// not parallel, and so has that stack to itself.
func TestDoctor(t *testing.T) {
	await(t, "a sweep", func() bool {
		last, err := far.store.LastSweep(t.Context())
		must(t, err)
		return last.Exists()
	})
	expectEqual(t, "findings on a sound stack", far.diagnose(t, 0), map[string]doctor.Finding{})
	expectEqual(t, "objects after the probes", far.objects(t, ""), map[string][]byte{})
	expectEqual(t, "items after the probes", far.items(t, ".weft-probe"), 0)

	far.queues.turnOff(t)
	far.reserveNone(t, model.Dedup)
	far.dropNotifications(t)
	far.addDeadLetter(t, "the disk is on fire")
	want := map[string]string{
		"function " + functionName(model.Dedup): "delete-function-concurrency",
		"rule":                                  "enable-rule", "uploads": "cdk deploy", "dead_letters": "weft resume",
	}
	for _, f := range model.Functions() {
		if f.Concurrency > 0 {
			want["mappings "+functionName(f.Stage)] = "update-event-source-mapping"
		}
	}
	found := far.diagnose(t, 3)
	for name, command := range want {
		if f := found[name]; f.Verdict != doctor.Fault || !strings.Contains(f.Command, command) {
			t.Errorf("%s: got %+v, want a fault that %s mends", name, f, command)
		}
	}
	if len(found) != len(want) {
		t.Errorf("want %d findings, got %+v", len(want), found)
	}
	expectEqual(t, "dead letters", found["dead_letters"].Details, []string{"seed of seeds/lost.txt: the disk is on fire"})
}

// items counts those with a Part in both tables.
func (d *deployment) items(t *testing.T, part string) int {
	frontier, err := d.Tables.Scan(t.Context(), store.Range{Table: store.Frontier, Part: part, Limit: 1})
	must(t, err)
	seen, err := d.Tables.Scan(t.Context(), store.Range{Table: store.Seen, Part: part, Limit: 1})
	must(t, err)
	return len(slices.Concat(frontier, seen))
}

func (d *deployment) reserveNone(t *testing.T, stage model.Stage) {
	client, name := lambda.NewFromConfig(d.AWS), new(functionName(stage))
	_, err := client.PutFunctionConcurrency(t.Context(),
		&lambda.PutFunctionConcurrencyInput{FunctionName: name, ReservedConcurrentExecutions: new(int32(0))})
	must(t, err)
	t.Cleanup(func() {
		_, err := client.DeleteFunctionConcurrency(context.Background(), &lambda.DeleteFunctionConcurrencyInput{FunctionName: name})
		must(t, err)
	})
}

func (d *deployment) dropNotifications(t *testing.T) {
	client := s3.NewFromConfig(d.AWS, func(o *s3.Options) { o.UsePathStyle = true })
	set := func(to []s3types.QueueConfiguration) {
		_, err := client.PutBucketNotificationConfiguration(context.Background(), &s3.PutBucketNotificationConfigurationInput{
			Bucket: &d.BucketName, NotificationConfiguration: &s3types.NotificationConfiguration{QueueConfigurations: to},
		})
		must(t, err)
	}
	old, err := client.GetBucketNotificationConfiguration(t.Context(),
		&s3.GetBucketNotificationConfigurationInput{Bucket: &d.BucketName})
	must(t, err)
	set(nil)
	t.Cleanup(func() { set(old.QueueConfigurations) })
}

func (d *deployment) addDeadLetter(t *testing.T, cause string) {
	var tx store.Tx
	tx.PutTrouble(model.Message{Stage: model.Seed, File: "seeds/lost.txt"}, model.Trouble{Error: cause, At: time.Now()})
	must(t, d.store.Commit(t.Context(), &tx))
	client := sqs.NewFromConfig(d.AWS)
	dead, err := client.GetQueueUrl(t.Context(), &sqs.GetQueueUrlInput{QueueName: new(weftaws.DeadQueueName(stackName, model.Seed))})
	must(t, err)
	_, err = client.SendMessage(t.Context(),
		&sqs.SendMessageInput{QueueUrl: dead.QueueUrl, MessageBody: new(`{"stage":"seed","file":"seeds/lost.txt"}`)})
	must(t, err)
	t.Cleanup(func() {
		_, err := client.PurgeQueue(context.Background(), &sqs.PurgeQueueInput{QueueUrl: dead.QueueUrl})
		must(t, err)
	})
}

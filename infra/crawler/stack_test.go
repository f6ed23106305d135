package crawler

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/model"
)

const settings = `
defaults:
  max_depth: 7
  proxy: '${ssm:/shared/proxy:3}'
sources:
  jobs:
    headers: {X-Team: blue-heron, Authorization: 'Bearer ${ssm:/weft/weft/token}'}
    params: {key: '${ssm:jobs-key}'}
    notify: '${ssm:/hooks/jobs}'
    seeds: [example.org/jobs]
    schedule: rate(1 day)
`

func TestDefaultStack(t *testing.T) {
	tp := synthesise(t, nil, settings)["weft"]
	if len(tp.notes) > 0 {
		t.Errorf("the CDK and cdk-nag report:\n%s", strings.Join(tp.notes, "\n"))
	}
	for name, test := range map[string]func(*testing.T, template){
		"storage": testStorage, "queues": testQueues, "functions": testFunctions,
		"roles": testRoles, "settings": testSettings, "monitoring": testMonitoring,
		"concurrency": testConcurrency, "idle cost": testIdleCost,
	} {
		t.Run(name, func(t *testing.T) { test(t, tp) })
	}
}

func testStorage(t *testing.T, tp template) {
	for _, id := range []string{"Bucket", "Frontier", "Seen"} {
		if got := tp.Resources[id].DeletionPolicy; got != "RetainExceptOnCreate" {
			t.Errorf("%s has the deletion policy %q", id, got)
		}
		if got := tp.Resources[id].UpdateReplacePolicy; got != "Retain" {
			t.Errorf("%s has the replacement policy %q", id, got)
		}
		tp.expect(t, id, map[string]any{"DeletionProtectionEnabled": nil})
	}
	for _, id := range []string{"Frontier", "Seen"} {
		tp.expect(t, id, map[string]any{
			"BillingMode":             "PAY_PER_REQUEST",
			"TimeToLiveSpecification": "map[AttributeName:expires_at Enabled:true]",
			"PointInTimeRecoverySpecification.PointInTimeRecoveryEnabled": true,
		})
	}
	tp.expect(t, "Frontier", map[string]any{"GlobalSecondaryIndexes.0.Projection.ProjectionType": "KEYS_ONLY"})
	tp.expect(t, "Bucket", map[string]any{
		"PublicAccessBlockConfiguration": "map[BlockPublicAcls:true BlockPublicPolicy:true IgnorePublicAcls:true RestrictPublicBuckets:true]",
		"BucketEncryption.ServerSideEncryptionConfiguration.0.ServerSideEncryptionByDefault.SSEAlgorithm": "AES256",
		"LifecycleConfiguration.Rules.0":                                             "map[ExpirationInDays:14 Id:staged Prefix:staged/ Status:Enabled]",
		"NotificationConfiguration.QueueConfigurations.0.Queue":                      "<seedqueue.Arn>",
		"NotificationConfiguration.QueueConfigurations.0.Filter.S3Key.Rules.0.Value": "seeds/",
	})
	if after := tp.Resources["Bucket"].DependsOn; len(after) != 1 || !strings.HasPrefix(after[0], "seedqueuePolicy") {
		t.Errorf("the bucket waits for %v, not for the seed queue's policy", after)
	}
	tp.expect(t, "BucketPolicy", tlsOnly())
	for id, r := range tp.Resources {
		if !strings.HasPrefix(r.Type, "AWS::") || strings.Contains(r.Type, "Custom") {
			t.Errorf("%s is a custom resource", id)
		}
	}
}

func tlsOnly() map[string]any {
	return map[string]any{
		"PolicyDocument.Statement.0.Effect": "Deny", "PolicyDocument.Statement.0.Condition.Bool.aws:SecureTransport": false,
	}
}

func testQueues(t *testing.T, tp template) {
	for id := range tp.ofType("SQS::Queue") {
		tp.expect(t, id, map[string]any{"SqsManagedSseEnabled": true})
		tp.expect(t, id+"Policy", tlsOnly())
	}
	mappings := tp.ofType("Lambda::EventSourceMapping")
	if len(mappings) != model.DefaultHostGroups+4 {
		t.Errorf("%d mappings, want the host groups and four other stages", len(mappings))
	}
	for id, m := range mappings {
		function := strings.Trim(m.at("FunctionName").(string), "<>")
		queue := strings.TrimSuffix(m.at("EventSourceArn").(string)[1:], ".Arn>")
		tp.expect(t, id, map[string]any{"FunctionResponseTypes": "[ReportBatchItemFailures]"})
		visibility := 6 * tp.Resources[function].at("Timeout").(float64)
		if function == "fetch" {
			visibility = model.TicketVisibility.Seconds()
		}
		tp.expect(t, queue, map[string]any{
			"VisibilityTimeout":                 visibility,
			"RedrivePolicy.deadLetterTargetArn": "<" + function + "deadqueue.Arn>",
		})
		if function == "fetch" {
			tp.expect(t, id, map[string]any{"BatchSize": 10, "ScalingConfig.MaximumConcurrency": 2})
			tp.expect(t, queue, map[string]any{
				"FifoQueue": true, "DeduplicationScope": "messageGroup", "FifoThroughputLimit": "perMessageGroupId",
			})
		}
	}
	tp.expect(t, "fetchdeadqueue", map[string]any{"FifoQueue": true})
	for _, stage := range []model.Stage{model.Seed, model.Fetch, model.Parse, model.Dedup, model.LinkExtract} {
		tp.expect(t, string(stage)+"deadqueue", map[string]any{"QueueName": aws.DeadQueueName("weft", stage)})
	}
}

func testFunctions(t *testing.T, tp template) {
	all := tp.ofType("Lambda::Function")
	if len(all) != 6 {
		t.Errorf("%d functions, want 6", len(all))
	}
	for id := range all {
		tp.expect(t, id, map[string]any{
			"Runtime": "provided.al2023", "Architectures": "[arm64]", "RecursiveLoop": "Allow",
			"ReservedConcurrentExecutions": nil,
			"LoggingConfig.LogGroup":       "<" + id + "logs>", "Role": "<" + id + "role.Arn>",
			"Environment.Variables.WEFT_TICKET_QUEUE0": "<fetch0queue>", "Environment.Variables.WEFT_VISIT_TIME": nil,
		})
		tp.expect(t, id+"logs", map[string]any{"RetentionInDays": 30})
	}
	tp.expect(t, "fetch", map[string]any{"Timeout": model.FetchTimeout.Seconds()})
	tp.expect(t, "seed", map[string]any{"Timeout": 900})
	tp.expect(t, "Sweep", map[string]any{"ScheduleExpression": "rate(1 minute)", "Targets.0.Arn": "<schedule.Arn>"})
	tp.expect(t, "Review", map[string]any{
		"ScheduleExpression": "rate(15 minutes)", "Targets.0.Arn": "<schedule.Arn>", "Targets.0.Input": `{"review":true}`,
	})
}

func testMonitoring(t *testing.T, tp template) {
	for _, id := range []string{
		"errors", "throttles", "backlog", "deadletters", "errorrate", "staleness", "silentsource", "spending", "sweep",
	} {
		tp.expect(t, id+"alarm", map[string]any{"AlarmActions": "[<Alarms>]", "TreatMissingData": "notBreaching"})
	}
	tp.expect(t, "spendingalarm", map[string]any{
		"MetricName": aws.MetricDollars, "Period": 86400, "Threshold": 10, "Dimensions": "[map[Name:Stack Value:weft]]",
	})
	tp.expect(t, "errorsalarm", map[string]any{"Namespace": "weft/weft", "MetricName": "Failures", "Period": 600})
	for id := range tp.ofType("Lambda::Function") {
		tp.expect(t, id+"failures", map[string]any{
			"LogGroupName": "<" + id + "logs>", "MetricTransformations.0.MetricNamespace": "weft/weft",
			"MetricTransformations.0.MetricName": "Failures",
		})
	}
	backlog := fmt.Sprint(tp.Resources["backlogalarm"].at("Metrics"))
	if !strings.Contains(backlog, "<parsequeue.QueueName>") || strings.Contains(backlog, "fetch") {
		t.Errorf("the backlog alarm must watch parse's queue and no tickets: %s", backlog)
	}
	tp.expect(t, "AlarmsPolicy", map[string]any{"PolicyDocument.Statement.1.Principal.Service": "cloudwatch.amazonaws.com"})
	tp.expect(t, "Dashboard", map[string]any{"DashboardName": "weft-<AWS::Region>"})
}

// grants lists what a role allows, as one "action resource" each.
func grants(tp template, function string) []string {
	var all []string
	for _, s := range tp.Resources[function+"role"].at("Policies.0.PolicyDocument.Statement").([]any) {
		statement := s.(map[string]any)
		for _, action := range list(statement["Action"]) {
			for _, on := range list(statement["Resource"]) {
				all = append(all, action+" "+on)
			}
		}
	}
	slices.Sort(all)
	return all
}

func testRoles(t *testing.T, tp template) {
	if n := len(tp.ofType("IAM::Policy")); n > 0 {
		t.Errorf("the CDK added %d policies of its own", n)
	}
	who := map[string][]string{}
	for _, f := range model.Functions() {
		tp.expect(t, string(f.Stage)+"role", map[string]any{"ManagedPolicyArns": nil, "Policies.1": nil})
		for _, grant := range grants(tp, string(f.Stage)) {
			if strings.Contains(strings.TrimSuffix(grant, "/*"), "*") || strings.HasSuffix(grant, ">/*") {
				t.Errorf("%s may %s", f.Stage, grant)
			}
			who[grant] = append(who[grant], string(f.Stage))
		}
	}
	const parameter = "ssm:GetParameter arn:<AWS::Partition>:ssm:<AWS::Region>:<AWS::AccountId>:parameter/"
	for grant, want := range map[string]string{
		"s3:PutObject <Bucket.Arn>/seeds/*":       "",
		"s3:PutObject <Bucket.Arn>/warc/*":        "dedup",
		"s3:DeleteObject <Bucket.Arn>/staged/*":   "linkextract",
		"s3:DeleteObject <Bucket.Arn>/warc/*":     "",
		"dynamodb:PutItem <Seen.Arn>":             "dedup linkextract",
		"dynamodb:DeleteItem <Seen.Arn>":          "linkextract",
		"dynamodb:Query <Frontier.Arn>/index/due": "schedule",
		"sqs:SendMessage <fetch0queue.Arn>":       "fetch linkextract schedule",
		"sqs:ReceiveMessage <fetch0queue.Arn>":    "fetch",
		parameter + "weft/weft/*":                 "fetch schedule",
		parameter + "hooks/jobs":                  "fetch schedule",
		"s3:GetObject <Bucket.Arn>/warc/*":        "parse",
		"s3:GetObject <Bucket.Arn>/rows/*":        "parse linkextract",
		parameter + "shared/proxy":                "fetch",
		parameter + "jobs-key":                    "fetch",
	} {
		if got := strings.Join(who[grant], " "); got != want {
			t.Errorf("%s is granted to %q, want %q", grant, got, want)
		}
	}
	for grant, functions := range who {
		for _, f := range functions {
			if strings.HasPrefix(grant, "s3:GetObject") && !slices.Contains(who["s3:ListBucket <Bucket.Arn>"], f) {
				t.Errorf("%s would get 403 for a missing object", f)
			}
		}
	}
	tp.expect(t, "parserole", map[string]any{"AssumeRolePolicyDocument.Statement.0.Principal.Service": "lambda.amazonaws.com"})
}

func testSettings(t *testing.T, tp template) {
	if strings.Contains(tp.text, "blue-heron") {
		t.Error("a header's value is in the template")
	}
	files, _ := filepath.Glob(filepath.Join(tp.dir, "asset.*", aws.SourcesFile))
	if len(files) != 2 {
		t.Fatalf("the settings are in %d assets, want 2", len(files))
	}
	for _, id := range []string{"seed", "schedule"} {
		hash := strings.TrimSuffix(tp.Resources[id].at("Code.S3Key").(string), ".zip")
		if !slices.Contains(files, filepath.Join(tp.dir, "asset."+hash, aws.SourcesFile)) {
			t.Errorf("%s lacks the settings", id)
		}
	}
	data, err := os.ReadFile(files[0])
	must(t, err)
	var got aws.Sources
	must(t, json.Unmarshal(data, &got))
	if jobs := got.Named["jobs"]; got.Defaults.MaxDepth != 7 || jobs.MaxDepth != 7 || jobs.Credentials.Headers["X-Team"] != "blue-heron" || got.Defaults.Credentials.Headers != nil ||
		!slices.Equal(got.Seeds["jobs"], []string{"example.org/jobs"}) {
		t.Errorf("the seed function gets %s", data)
	}
}

func testLint(t *testing.T, tp template) {
	if _, err := exec.LookPath("cfn-lint"); err != nil {
		t.Skip("cfn-lint is not on PATH")
	}
	if out, err := exec.Command("cfn-lint", tp.file).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

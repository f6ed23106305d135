package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/smithy-go"
)

// TestMain makes the test binary a bootstrap, when it is started as one.
func TestMain(m *testing.M) {
	if os.Getenv("AWS_LAMBDA_RUNTIME_API") != "" {
		lambda.Start(func(order string) (string, error) {
			switch order {
			case "fail":
				return "", errors.New("as ordered")
			case "exit":
				os.Exit(7)
			case "hang":
				select {}
			}
			return order + os.Getenv("SUFFIX"), nil
		})
	}
	os.Exit(m.Run())
}

func TestProcess(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for order, want := range map[string]string{"fail": "as ordered", "exit": "exit status 7", "hang": "timed out"} {
		t.Run(order, func(t *testing.T) {
			p, err := startProcess(self, map[string]string{"SUFFIX": "!"}, "stream")
			if err != nil {
				t.Fatal(err)
			}
			defer p.stop()
			invoke := func(order string, timeout time.Duration) ([]byte, error) {
				return p.invoke(t.Context(), invocation{
					id: order, event: []byte(`"` + order + `"`), deadline: time.Now().Add(timeout),
				})
			}
			for _, word := range []string{"cold", "warm"} {
				if got, err := invoke(word, time.Minute); err != nil || string(got) != `"`+word+`!"` {
					t.Fatalf("got %s, %v for %s", got, err, word)
				}
			}
			timeout := time.Minute
			if order == "hang" {
				timeout = 50 * time.Millisecond
			}
			if _, err := invoke(order, timeout); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		})
	}
}

func TestHandled(t *testing.T) {
	batch := []events.SQSMessage{{MessageId: "a"}, {MessageId: "b"}, {MessageId: "c"}}
	for result, want := range map[string]string{
		``: "abc", `null`: "abc", `{"batchItemFailures":[]}`: "abc",
		`{"batchItemFailures":[{"itemIdentifier":"b"},{"itemIdentifier":"b"}]}`: "ac",
		`{"batchItemFailures":[{"itemIdentifier":"x"}]}`:                        "",
		`{"batchItemFailures":`: "",
	} {
		got := ""
		for _, m := range handled(batch, []byte(result)) {
			got += m.MessageId
		}
		if got != want {
			t.Errorf("%s: handled %q, want %q", result, got, want)
		}
	}
}

func TestPeriod(t *testing.T) {
	for expression, want := range map[string]time.Duration{
		"rate(1 minute)": time.Minute, "rate(12 hours)": 12 * time.Hour, "rate(0 days)": 0, "rate(1 week)": 0,
		"cron(0 * * * ? *)": 0,
	} {
		if got, err := period(expression); got != want || (err != nil) != (want == 0) {
			t.Errorf("%s: got %v, %v; want %v", expression, got, err, want)
		}
	}
}

const twoRoles = `{"Resources": {
  "Bucket": {"Type": "AWS::S3::Bucket"},
  "Queue": {"Type": "AWS::SQS::Queue"},
  "Reader": {"Type": "AWS::IAM::Role", "Properties": {"Policies": [{"PolicyDocument": {"Statement": [
    {"Effect": "Allow", "Action": "s3:GetObject", "Resource": {"Fn::Join": ["", [{"Fn::GetAtt": ["Bucket", "Arn"]}, "/seeds/*"]]}}]}}]}},
  "Sender": {"Type": "AWS::IAM::Role"},
  "Send": {"Type": "AWS::IAM::Policy", "Properties": {"Roles": [{"Ref": "Sender"}], "PolicyDocument": {"Statement": [
    {"Effect": "Allow", "Action": ["sqs:SendMessage", "sqs:DeleteMessage"], "Resource": {"Fn::Sub": "${Queue.Arn}"}}]}}}
}}`

// TestProxyHoldsCallsAgainstTheTemplate sends the SDK's own calls through the proxy.
func TestProxyHoldsCallsAgainstTheTemplate(t *testing.T) {
	var reached atomic.Int32
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reached.Add(1)
		if strings.HasSuffix(r.URL.Path, "/missing") {
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer upstream.Close()
	address, _ := url.Parse(upstream.URL)
	p := &platform{region: "eu-west-1", audit: newAudit("owner")}
	server := httptest.NewServer(&proxy{moto: newMoto(address), audit: p.audit, platform: func(string) *platform { return p }})
	defer server.Close()
	p.endpoint = server.URL

	template, err := readTemplate(twoRoles, "s", p.region, map[string]string{
		"Bucket": "b", "Queue": "http://sqs/1/q", "Reader": "r-1", "Sender": "s-1",
	})
	if err != nil {
		t.Fatal(err)
	}
	keys := map[string]string{"owner": "owner", "stranger": "stranger"}
	for _, name := range []string{"Reader", "Sender"} {
		arn, _ := template.lookup(name + ".Arn")
		role, err := template.role(arn)
		if err != nil {
			t.Fatal(err)
		}
		keys[name] = p.audit.issue(caller{name: name, role: role, advise: true})
	}
	call := func(ctx context.Context, who, what string) (err error) {
		if what == "send" {
			_, err = sqs.NewFromConfig(p.as(keys[who])).SendMessage(ctx, &sqs.SendMessageInput{
				QueueUrl: new("http://sqs/1/q"), MessageBody: new("m"),
			})
			return err
		}
		_, err = s3.NewFromConfig(p.as(keys[who])).GetObject(ctx, &s3.GetObjectInput{Bucket: new("b"), Key: &what})
		return err
	}

	for who, what := range map[string]string{"Reader": "seeds/a", "Sender": "send", "owner": "rows/a"} {
		if err := call(t.Context(), who, what); err != nil {
			t.Errorf("%s, %s: %v", who, what, err)
		}
	}
	var report strings.Builder
	const unused = "allowed to Sender, but not used: sqs:DeleteMessage on arn:aws:sqs:eu-west-1:" + account + ":q\n"
	if err := p.audit.report(&report); err != nil || !strings.HasPrefix(report.String(), unused) {
		t.Errorf("got %v with the report\n%s", err, &report)
	}

	for _, c := range [][2]string{{"Reader", "send"}, {"Reader", "rows/a"}, {"Sender", "seeds/a"}, {"stranger", "seeds/a"}, {"Reader", "seeds/missing"}} {
		denial, ok := errors.AsType[smithy.APIError](call(t.Context(), c[0], c[1]))
		if !ok || !strings.HasPrefix(denial.ErrorCode(), "AccessDenied") {
			t.Errorf("%v: got %v, want AccessDenied", c, denial)
		}
	}
	if got := reached.Load(); got != 4 {
		t.Errorf("%d calls were passed on, want the three allowed ones and the read of a missing object", got)
	}
	if p.audit.report(io.Discard) == nil {
		t.Error("the denials do not fail the run")
	}
}

func TestOnlyPutsAndDeletesAreSplit(t *testing.T) {
	const put = `{"Put":{"TableName":"t","Item":{"k":1},"ConditionExpression":"c"}}`
	checks, writes, ok := splitTransaction("r",
		[]byte(`{"TransactItems":[`+put+`,{"Delete":{"TableName":"t","Key":{"k":2}}}]}`))
	table, _ := json.Marshal("arn:aws:dynamodb:r:" + account + ":table/t")
	want := fmt.Sprintf(`{"TransactItems":[{"ConditionCheck":{"ConditionExpression":"c","Key":{"k":1},"TableName":%s}},{"ConditionCheck":{"Key":{"k":2},"TableName":%[1]s}}]}`+
		`{"TransactItems":[{"Put":{"Item":{"k":1},"TableName":%[1]s}},{"Delete":{"Key":{"k":2},"TableName":%[1]s}}]}`, table)
	if got := string(checks) + string(writes); !ok || got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if _, _, ok := splitTransaction("r", []byte(`{"TransactItems":[`+put+`,{"Update":{"TableName":"t"}}]}`)); ok {
		t.Error("an update, which can fail after its condition has held, was split")
	}
}

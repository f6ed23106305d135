package iam_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/localstack/iam"
)

const policy = `{"Version": "2012-10-17", "Statement": [
  {"Effect": "Allow", "Action": ["dynamodb:BatchGetItem", "dynamodb:putitem", "dynamodb:Query"], "Resource": "arn:aws:dynamodb:eu-west-1:1:table/frontier"},
  {"Effect": "Allow", "Action": "dynamodb:Query", "Resource": "arn:aws:dynamodb:eu-west-1:1:table/indexed/index/due"},
  {"Effect": "Allow", "Action": "dynamodb:DeleteItem", "Resource": "arn:aws:dynamodb:eu-west-1:1:table/frontier",
   "Condition": {"ForAnyValue:StringEquals": {"dynamodb:EnclosingOperation": ["TransactWriteItems"]}}},
  {"Effect": "Allow", "Action": "s3:*Object", "Resource": "arn:aws:s3:::b/staged/*"},
  {"Effect": "Deny", "Action": "s3:Delete*", "Resource": "arn:aws:s3:::b/staged/kept/*"},
  {"Effect": "Allow", "Action": "s3:PutObject", "Resource": "arn:aws:s3:::b/warc/?.gz"},
  {"Effect": "Allow", "Action": "s3:ListBucket", "Resource": "arn:aws:s3:::b", "Condition": {"StringLike": {"s3:prefix": ["seeds/*", "links/*"]}}},
  {"Effect": "Allow", "Action": "s3:ListBucket", "Resource": "arn:aws:s3:::open", "Condition": {"StringEqualsIfExists": {"s3:prefix": "a*"}}},
  {"Effect": "Allow", "Action": ["sqs:SendMessage", "sqs:ReceiveMessage"], "Resource": "arn:aws:sqs:eu-west-1:1:q.fifo"},
  {"Effect": "Allow", "Action": "events:PutEvents", "Resource": "arn:aws:events:eu-west-1:1:event-bus/default",
   "Condition": {"StringEquals": {"events:source": "weft"}}},
  {"Effect": "Allow", "Action": "ssm:GetParameter", "Resource": "arn:aws:ssm:eu-west-1:1:parameter/weft/*"},
  {"Effect": "Allow", "Action": "logs:PutLogEvents", "Resource": "arn:aws:logs:eu-west-1:1:log-group:g:*"}
]}`

func role(t *testing.T, document string) *iam.Role {
	t.Helper()
	var r iam.Role
	if err := r.Attach([]byte(document)); err != nil {
		t.Fatal(err)
	}
	return &r
}

// call makes "SERVICE OPERATION BODY", or for S3 "s3 METHOD TARGET [BODY or Header:value]".
func call(text string) iam.Call {
	word := append(strings.SplitN(text, " ", 4), "", "")
	request, body := httptest.NewRequest(http.MethodPost, "/", nil), word[2]
	request.Header.Set("X-Amz-Target", "Service_2012."+word[1])
	if word[0] == "s3" {
		request, body = httptest.NewRequest(word[1], word[2], nil), word[3]
		if name, value, ok := strings.Cut(body, ":"); ok {
			request.Header.Set(name, value)
		}
	}
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=KEY/20260101/eu-west-1/"+word[0]+"/aws4_request, Signature=0")
	return iam.ReadCall("1", request, []byte(body))
}

func judge(r *iam.Role, text string) error {
	needs, err := call(text).Needs()
	if err != nil {
		return err
	}
	return r.Check(needs...)
}

func TestAllowedCalls(t *testing.T) {
	r := role(t, policy)
	for _, text := range []string{
		`dynamodb PutItem {"TableName":"frontier"}`,
		`dynamodb Query {"TableName":"indexed","IndexName":"due"}`,
		`dynamodb BatchGetItem {"RequestItems":{"frontier":{}}}`,
		`dynamodb TransactWriteItems {"TransactItems":[{"Put":{"TableName":"frontier"}},{"Delete":{"TableName":"frontier"}}]}`,
		`s3 GET /b/staged/a/b%20c?x-id=GetObject`,
		`s3 HEAD /b/staged/a`,
		`s3 DELETE /b/staged/a`,
		`s3 PUT /b/warc/a.gz If-None-Match:*`,
		`s3 GET /b?list-type=2&prefix=links%2Fa&start-after=x&max-keys=5`,
		`s3 GET /open?list-type=2&prefix=a*`,
		`s3 POST /b?delete <Delete><Object><Key>staged/a</Key></Object></Delete>`,
		`sqs SendMessageBatch {"QueueUrl":"http://localhost/1/q.fifo"}`,
		`ssm GetParameter {"Name":"/weft/key"}`,
		`events PutEvents {"Entries":[{"Source":"weft"}]}`,
		`logs PutLogEvents {"logGroupName":"g","logStreamName":"s"}`,
	} {
		if err := judge(r, text); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestDeniedCalls(t *testing.T) {
	r := role(t, policy)
	for text, want := range map[string]string{
		`dynamodb GetItem {"TableName":"frontier"}`:                        "dynamodb:GetItem on",
		`dynamodb PutItem {"TableName":"frontier2"}`:                       "table/frontier2",
		`dynamodb PutItem {"TableName":"Frontier"}`:                        "table/Frontier",
		`dynamodb DeleteItem {"TableName":"frontier"}`:                     "dynamodb:DeleteItem on",
		`dynamodb Query {"TableName":"frontier","IndexName":"due"}`:        "table/frontier/index/due",
		`dynamodb Query {"TableName":"indexed"}`:                           "table/indexed",
		`dynamodb BatchGetItem {"RequestItems":{"frontier":{},"seen":{}}}`: "table/seen",
		`dynamodb BatchWriteItem {"RequestItems":{"frontier":[]}}`:         "dynamodb:BatchWriteItem on",

		`dynamodb TransactWriteItems {"TransactItems":[{"Put":{"TableName":"frontier"}},{"Put":{"TableName":"seen"}}]}`: "table/seen",
		`dynamodb TransactWriteItems {"TransactItems":[{"ConditionCheck":{"TableName":"frontier"}}]}`:                   "dynamodb:ConditionCheckItem on",

		`events PutEvents {"Entries":[{"Source":"weft"},{"Source":"shop"}]}`:      "events:source:shop",
		`events PutEvents {"Entries":[{"Source":"weft","EventBusName":"other"}]}`: "event-bus/other",

		`s3 GET /b/warc/a.gz`:                   "s3:GetObject on",
		`s3 PUT /b/warc/ab.gz`:                  "b/warc/ab.gz",
		`s3 PUT /b/warc/a-gz`:                   "b/warc/a-gz",
		`s3 PUT /b/warc/a.gz If-Match:x`:        "s3:GetObject on",
		`s3 PUT /other/staged/a`:                "other/staged/a",
		`s3 DELETE /b/staged/kept/a`:            "a policy denies",
		`s3 GET /b?list-type=2&prefix=rows%2F`:  "rows/",
		`s3 GET /b?list-type=2`:                 "s3:ListBucket on",
		`s3 GET /open?list-type=2&prefix=about`: "about",

		`s3 POST /b?delete <Delete><Object><Key>staged/a</Key></Object><Object><Key>rows/a</Key></Object></Delete>`: "b/rows/a",
		`s3 POST /b?delete <Delete><Object><Key>staged/a</Key><VersionId>1</VersionId></Object></Delete>`:           "s3:DeleteObjectVersion on",

		`sqs SendMessage {"QueueUrl":"http://localhost/1/other"}`:         ":other",
		`sqs DeleteMessageBatch {"QueueUrl":"http://localhost/1/q.fifo"}`: "sqs:DeleteMessage on",
		`ssm GetParameter {"Name":"/other/key"}`:                          "parameter/other/key",
		`logs PutLogEvents {"logGroupName":"g2","logStreamName":"s"}`:     "log-group:g2",
	} {
		if err := judge(r, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a denial that names %q", text, err, want)
		}
	}
}

func TestUnknownCallsAreDeniedToEveryone(t *testing.T) {
	r := role(t, `{"Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}`)
	for _, text := range []string{
		`kms Decrypt {}`,
		`dynamodb ExecuteStatement {}`,
		`dynamodb PutItem {`,
		`dynamodb TransactWriteItems {"TransactItems":[]}`,
		`sqs PurgeQueue {"QueueUrl":"http://localhost/1/q.fifo"}`,
		`ssm GetParametersByPath {"Path":"/"}`,
		`s3 GET /`,
		`s3 PUT /b`,
		`s3 GET /b?policy`,
		`s3 PUT /b/staged/a?acl`,
		`s3 GET /b/staged/a?versionId=1`,
		`s3 POST /b/staged/a?uploads`,
		`s3 PUT /b/staged/a X-Amz-Copy-Source:b/rows/a`,
		`s3 POST /b?delete <Delete><Object><Key>staged/a</Key></Object><Obj`,
	} {
		if err := judge(r, text); err == nil || !strings.Contains(err.Error(), "does not know") {
			t.Errorf("%s: got %v, want it to be unknown", text, err)
		}
	}
	if _, err := iam.ReadCall("1", httptest.NewRequest(http.MethodGet, "/b/staged/a", nil), nil).Needs(); err == nil {
		t.Error("an unsigned call is known")
	}
}

func TestOnlyListersLearnThatAnObjectIsMissing(t *testing.T) {
	r := role(t, policy)
	for text, allowed := range map[string]bool{"s3 GET /open/a": true, "s3 GET /b/seeds/a": false, "s3 HEAD /b/staged/a": false, "s3 DELETE /b/staged/a": true} {
		if err := r.Check(call(text).NeedsIfMissing()...); (err == nil) != allowed {
			t.Errorf("%s: got %v, want allowed %v", text, err, allowed)
		}
	}
}

func TestPoliciesThatCannotBeJudgedAreRefused(t *testing.T) {
	for _, statement := range []string{
		`"Effect": "Allow", "NotAction": "s3:*", "Resource": "*"`,
		`"Effect": "allow", "Action": "*", "Resource": "*"`,
		`"Effect": "Allow", "Action": "*", "Resource": {"Fn::ImportValue": "x"}`,
		`"Effect": "Deny", "Action": "*", "Resource": "*", "Condition": {"StringNotLike": {"s3:prefix": "a"}}`,
		`"Effect": "Deny", "Action": "*", "Resource": "*", "Condition": {"StringEquals": {"aws:SourceVpc": "a"}}`,
	} {
		if err := new(iam.Role).Attach([]byte(`{"Statement": [{` + statement + `}]}`)); err == nil {
			t.Errorf("accepted %s", statement)
		}
	}
}

func TestUnused(t *testing.T) {
	r := role(t, `{"Statement": [
	  {"Effect": "Allow", "Action": ["s3:GetObject", "s3:PutObject"], "Resource": ["arn:aws:s3:::b/x/*", "arn:aws:s3:::b/y/*"]},
	  {"Effect": "Deny", "Action": "sqs:*", "Resource": "*"}]}`)
	for _, text := range []string{"s3 GET /b/x/1", "s3 PUT /b/x/1", "s3 PUT /b/y/1"} {
		if err := judge(r, text); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := r.Unused(), []string{"s3:GetObject on arn:aws:s3:::b/y/*"}; !slices.Equal(got, want) {
		t.Errorf("unused: %q, want %q", got, want)
	}
}

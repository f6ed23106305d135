package aws

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/lambda"

	"github.com/weftcrawl/weft/shared/doctor"
	"github.com/weftcrawl/weft/shared/model"
)

func TestAFailedDeploymentGivesItsFirstError(t *testing.T) {
	var events string
	for _, e := range [][3]string{
		{"weft", "ROLLBACK_COMPLETE", ""},
		{"weft", "ROLLBACK_IN_PROGRESS", "The following resource(s) failed to create: [parse, seed]."},
		{"seed", "CREATE_FAILED", "Resource creation cancelled"},
		{"parse", "CREATE_FAILED", "too much memory"},
		{"dedup", "CREATE_FAILED", "Resource creation cancelled"},
		{"weft", "CREATE_IN_PROGRESS", "User Initiated"},
		{"fetch", "CREATE_FAILED", "an error of an earlier deployment"},
	} {
		events += fmt.Sprintf("<member><LogicalResourceId>%s</LogicalResourceId><ResourceStatus>%s</ResourceStatus>"+
			"<ResourceStatusReason>%s</ResourceStatusReason></member>", e[0], e[1], e[2])
	}
	serve(t, func(r request) response {
		switch {
		case strings.Contains(r.body, "Action=DescribeStacks"):
			return ok("<R><DescribeStacksResult><Stacks><member><StackStatus>ROLLBACK_COMPLETE</StackStatus></member>" +
				"</Stacks></DescribeStacksResult></R>")
		case strings.Contains(r.body, "Action=DescribeStackEvents"):
			return ok("<R><DescribeStackEventsResult><StackEvents>" + events + "</StackEvents></DescribeStackEventsResult></R>")
		}
		return jsonError(http.StatusNotFound, "ResourceNotFoundException")
	})
	facts, err := Examine(t.Context(), "weft", "")
	must(t, err)
	if facts.Resources != nil || facts.Deployment.Value.Error.Value != "parse: too much memory" {
		t.Errorf("got %+v", facts)
	}
}

func TestAFunctionThatDoesNotStartIsACrash(t *testing.T) {
	answer := ok(`{"errorType": "Runtime.InvalidEntrypoint", "errorMessage": "exec format error"}`)
	answer.headers = map[string]string{"X-Amz-Function-Error": "Unhandled"}
	s, _ := scripted(t, inTurn(answer))
	probe, err := examiner{Stack: s, lambda: lambda.NewFromConfig(s.AWS)}.probe(t.Context(), model.Parse, "weft-parse")
	if err != nil || probe.Crash != "Runtime.InvalidEntrypoint: exec format error" {
		t.Errorf("got %+v, %v", probe, err)
	}
}

func TestAProbeTellsADenialFromARefusedWrite(t *testing.T) {
	s, requests := scripted(t, func(r request) response {
		switch {
		case r.operation == "PutItem" && strings.Contains(r.body, "seen-1"):
			return jsonError(http.StatusBadRequest, "AccessDeniedException")
		case r.operation == "PutItem" || r.operation == "DeleteItem":
			return jsonError(http.StatusBadRequest, "ConditionalCheckFailedException")
		case r.operation == "SendMessageBatch":
			return jsonError(http.StatusBadRequest, "InvalidParameterValue")
		case strings.HasPrefix(r.URL.Path, "/pages/warc/"):
			return s3Error(http.StatusForbidden, "AccessDenied")
		case r.Method == http.MethodPut:
			return s3Error(http.StatusBadRequest, "BadDigest")
		case r.Method == http.MethodGet:
			return s3Error(http.StatusNotFound, "NoSuchKey")
		}
		return ok("{}")
	})
	handler := WithProbe(func() (string, error) { return "handled", nil }, s)
	payload, err := handler.Invoke(t.Context(), []byte(`{"Records": []}`))
	if err != nil || string(payload) != `"handled"` || len(requests()) > 0 {
		t.Errorf("an ordinary event gave %s, %v", payload, err)
	}

	payload, err = handler.Invoke(t.Context(), fmt.Appendf(nil, probeEvent, model.Dedup))
	must(t, err)
	var answer doctor.Probe
	must(t, json.Unmarshal(payload, &answer))
	var failed []string
	for _, a := range answer.Attempts {
		if a.Failure != nil {
			failed = append(failed, fmt.Sprint(a.Failure.Action, " ", a.On, " ", a.Failure.Denied))
		}
	}
	if want := []string{"dynamodb:PutItem table seen-1 true", "s3:PutObject warc/ true"}; !slices.Equal(failed, want) {
		t.Errorf("these failed: %q, want %q", failed, want)
	}
}

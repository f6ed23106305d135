package aws

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func described(outputs map[string]string) response {
	members := ""
	for name, value := range outputs {
		members += fmt.Sprintf("<member><OutputKey>%s</OutputKey><OutputValue>%s</OutputValue></member>", name, value)
	}
	return ok("<DescribeStacksResponse><DescribeStacksResult><Stacks><member><StackStatus>CREATE_COMPLETE</StackStatus><Outputs>" +
		members + "</Outputs></member></Stacks></DescribeStacksResult></DescribeStacksResponse>")
}

func TestOpenReadsTheOutputs(t *testing.T) {
	want := testResources()
	want.VisitTime = 3 * time.Second
	serve(t, inTurn(described(want.Outputs())))
	s, err := OpenIn(t.Context(), "weft", "")
	must(t, err)
	if diff := cmp.Diff(want, s.Resources); diff != "" {
		t.Error(diff)
	}
	if p := s.tuning(); p.Visit != 3*time.Second || p.Resend != time.Minute {
		t.Errorf("the tuning is %+v", p)
	}
}

func TestOpenSaysWhatToDo(t *testing.T) {
	refusal := func(code, message string) response {
		return response{status: 400, body: "<ErrorResponse><Error><Code>" + code + "</Code><Message>" + message + "</Message></Error></ErrorResponse>"}
	}
	for want, c := range map[string]struct {
		response response
		unset    []string
	}{
		"no stack named news in eu-west-1; run cdk deploy": {response: refusal("ValidationError",
			"Stack with id news does not exist")},
		"they need cloudformation:DescribeStacks": {response: refusal("AccessDenied", "")},
		"renew them":                   {response: refusal("ExpiredToken", "")},
		"is not a deployed weft stack": {response: described(map[string]string{"BucketName": "other"})},
		"no AWS region":                {unset: []string{"AWS_REGION"}},
		"no AWS credentials":           {unset: []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"}},
	} {
		t.Run(want, func(t *testing.T) {
			serve(t, inTurn(c.response))
			for _, name := range c.unset {
				t.Setenv(name, "")
			}
			_, err := OpenIn(t.Context(), "news", "")
			wantError(t, err, want)
		})
	}
}

func TestSecretsAreKeptForAWhile(t *testing.T) {
	s, _ := scripted(t, inTurn(
		jsonError(400, "ParameterNotFound"), jsonError(400, "AccessDeniedException"),
		ok(`{"Parameter":{"Value":"old"}}`), ok(`{"Parameter":{"Value":"new"}}`),
	))
	now := time.Now()
	s.secrets.now = func() time.Time { return now }
	_, err := s.secrets.lookup(t.Context(), "env", "KEY")
	wantError(t, err, "write ${ssm:/weft/weft/KEY}")
	for _, want := range []string{"no parameter named /key in eu-west-1", "keep it under /weft/weft/"} {
		_, err = s.secrets.lookup(t.Context(), "ssm", "/key")
		wantError(t, err, want)
	}
	for _, want := range []string{"old", "old", "new"} {
		if got, err := s.secrets.lookup(t.Context(), "ssm", "/key"); got != want || err != nil {
			t.Errorf("got %q, %v, want %q", got, err, want)
		}
		now = now.Add(secretLife / 2)
	}
}

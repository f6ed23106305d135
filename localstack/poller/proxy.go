package main

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/weftcrawl/weft/localstack/iam"
)

// proxy is the endpoint of every caller.
type proxy struct {
	moto     *moto
	audit    *audit
	platform func(region string) *platform
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	call := iam.ReadCall(account, r, body)
	if err := p.audit.check(call, call.Needs); err != nil {
		accessDenied(w, call, err)
		return
	}
	if function, ok := strings.CutSuffix(r.URL.Path, "/invocations"); ok && call.Service == "lambda" {
		invoke(w, r, p.platform(call.Region).function(path.Base(function)), body)
		return
	}
	if p.platform(call.Region).answerForMoto(w, call, r, body) {
		return
	}
	response, err := p.moto.do(call, r, body, p.audit.caller(call.Key).urgent)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	switch {
	case response.status == http.StatusNotFound:
		if err := p.audit.check(call, func() ([]iam.Need, error) { return call.NeedsIfMissing(), nil }); err != nil {
			accessDenied(w, call, err)
			return
		}
	case response.status >= http.StatusMultipleChoices:
	case call.Service == "sts":
		// Only an owner is admitted to STS.
		var out struct {
			Key string `xml:"AssumeRoleResult>Credentials>AccessKeyId"`
		}
		if xml.Unmarshal(response.body, &out) == nil && out.Key != "" {
			p.audit.trust(out.Key)
		}
	case strings.HasPrefix(call.Operation, "SendMessage"):
		var in struct{ QueueURL string }
		if json.Unmarshal(body, &in) == nil {
			p.platform(call.Region).wake(path.Base(in.QueueURL))
		}
	case changesPlatform(call, r, body):
		// The caller waits, so a deployed stack works as soon as the deployment returns.
		if err := p.platform(call.Region).refresh(); err != nil {
			p.audit.fault(err)
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
	}
	maps.Copy(w.Header(), response.header)
	w.WriteHeader(response.status)
	_, _ = w.Write(response.body) // a caller that has gone needs no response
}

func changesPlatform(call iam.Call, r *http.Request, body []byte) bool {
	switch call.Service {
	case "cloudformation":
		form, _ := url.ParseQuery(string(body))
		action := form.Get("Action")
		return action == "ExecuteChangeSet" || action == "CreateStack" || action == "UpdateStack" || action == "DeleteStack"
	case "lambda":
		return r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/event-source-mappings/")
	}
	return call.Operation == "EnableRule" || call.Operation == "DisableRule"
}

// invoke is Lambda's Invoke, always synchronous.
func invoke(w http.ResponseWriter, r *http.Request, f *function, event []byte) {
	if f == nil {
		w.Header().Set("X-Amzn-Errortype", "ResourceNotFoundException")
		http.Error(w, `{"message": "no deployed stack has this function"}`, http.StatusNotFound)
		return
	}
	result, err := f.invoke(r.Context(), event)
	if err != nil {
		w.Header().Set("X-Amz-Function-Error", "Unhandled")
		result, _ = json.Marshal(map[string]string{"errorMessage": err.Error()})
	}
	_, _ = w.Write(result)
}

// accessDenied responds in the form that the service's SDK reads.
func accessDenied(w http.ResponseWriter, call iam.Call, why error) {
	if call.Operation == "" {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, "<Error><Code>AccessDenied</Code><Message>")
		_ = xml.EscapeText(w, []byte(why.Error()))
		fmt.Fprint(w, "</Message></Error>")
		return
	}
	w.WriteHeader(http.StatusBadRequest)
	_ = json.NewEncoder(w).Encode(map[string]string{"__type": "AccessDeniedException", "message": why.Error()})
}

package main

import (
	"crypto/md5"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"path"

	"github.com/weftcrawl/weft/localstack/iam"
)

// accountConcurrency is the quota that the poller reports, and does not enforce. It is a new account's.
const accountConcurrency = 10

// answerForMoto responds to the calls that moto does not know or does not check, and reports whether this was one.
func (p *platform) answerForMoto(w http.ResponseWriter, call iam.Call, r *http.Request, body []byte) bool {
	sum, claimed := md5.Sum(body), r.Header.Get("Content-MD5")
	get := call.Service == "lambda" && r.Method == http.MethodGet
	switch last := path.Base(r.URL.Path); {
	case get && last == "account-settings":
		fmt.Fprintf(w, `{"AccountLimit": {"ConcurrentExecutions": %d, "UnreservedConcurrentExecutions": %[1]d}}`, accountConcurrency)
	case get && last == "recursion-config":
		f := p.function(path.Base(path.Dir(r.URL.Path)))
		if f == nil {
			return false
		}
		_ = json.NewEncoder(w).Encode(map[string]string{"RecursiveLoop": f.recursiveLoop})
	case call.Service == "s3" && claimed != "" && claimed != base64.StdEncoding.EncodeToString(sum[:]):
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, "<Error><Code>BadDigest</Code><Message>the body has another MD5</Message></Error>")
	default:
		return false
	}
	return true
}

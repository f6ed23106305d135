//go:build integration

package integration_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

func TestSecretReachesOnlyTheSeedsOrigin(t *testing.T) {
	t.Parallel()
	// The www. host is in scope, but is another origin.
	const source, header, host, other = "private", "X-Api-Key", "private.localhost", "www.private.localhost"
	secret := rand.Text()
	stack.putSecret(t, "private-key", secret)
	w := newWeb(t, func(sites *http.ServeMux) {
		sites.Handle(host+"/{$}", page("inside", "echo", "away"))
		sites.HandleFunc(host+"/echo", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Echo", r.Header.Get(header))
			page("your key is "+r.Header.Get(header))(w, r)
		})
		sites.Handle(host+"/away", redirect(http.StatusFound, "http://"+other+":PORT/landing"))
		sites.Handle(other+"/landing", page("landing"))
	})
	c := startPair(t, source, 0, w.url(host+"/")).finish(t)
	c.rows.expectOutcomes(t, w, map[string]model.Outcome{
		host + "/": model.OK, host + "/echo": model.OK, host + "/away": model.Redirect, other + "/landing": model.OK,
	})
	for _, v := range []*view{&w.stack, &w.laptop} {
		for _, r := range v.asked(host) {
			expectEqual(t, header+" for "+r.path, r.header.Get(header), secret)
		}
		for _, r := range v.asked(other) {
			if strings.Contains(fmt.Sprint(r), secret) {
				t.Errorf("the secret reached %s%s", other, r.path)
			}
		}
	}

	stored := c.laptopFiles(t, "")
	for _, folder := range []string{store.WARCPrefix, store.RowsPrefix, store.LinksPrefix, store.StagedPrefix} {
		maps.Copy(stored, stack.objects(t, folder+source+"/"))
	}
	stored["the template"], stored["the functions' logs"], stored["the laptop's output"] = []byte(deployedTemplate(t,
		stack.Stack)), []byte(stack.logText(t)), []byte(c.laptopLog)
	stored["the frontier"], stored["the seen table"] = dump(t, stack.FrontierTable), dump(t, stack.SeenTable)
	echoed := false
	for name, data := range stored {
		data = unpacked(t, name, data)
		if bytes.Contains(data, []byte(secret)) {
			t.Errorf("the secret is in %s", name)
		}
		echoed = echoed || (strings.HasPrefix(name, store.WARCPrefix) && bytes.Contains(data, []byte("your key is")))
	}
	if !echoed {
		t.Error("the page that echoes the secret is not readable in the WARC objects, so the search proves nothing")
	}
}

// dump returns all of a table's items as JSON.
func dump(t *testing.T, table string) []byte {
	t.Helper()
	var text bytes.Buffer
	for pages := dynamodb.NewScanPaginator(dynamodb.NewFromConfig(stack.AWS), &dynamodb.ScanInput{TableName: &table}); pages.HasMorePages(); {
		out, err := pages.NextPage(t.Context())
		must(t, err)
		must(t, json.NewEncoder(&text).Encode(out.Items))
	}
	return text.Bytes()
}

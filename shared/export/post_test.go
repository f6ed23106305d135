package export

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/warc"
)

func TestAPostIsIndexedWithItsBody(t *testing.T) {
	r := warc.Response{ID: warc.ID("post"), URL: "https://a.example/api", Date: noon(), Status: 200, Body: []byte("{}")}
	records := warc.EncodePost(r, http.Header{"Content-Type": {"application/json"}},
		[]byte(`{"query": "{a b}", "variables": {"ids": [1, 2], "after": null, "text": ""}}`))
	s := rowsOf()
	s.WARC = func(emit func(io.Reader) error) error {
		return emit(strings.NewReader(string(records) + string(warc.Encode(r))))
	}
	line := gunzip(t, unzip(t, exported(t, "wacz", s))[blocksPath])
	key, _, _ := strings.Cut(line, " ")
	equal(t, "the key", key, "example,a)/api?__wb_method=post&after=null&ids.2_=2&ids=1&query=%7ba+b%7d")
	if !strings.Contains(line, `"method":"POST","requestBody":"query=%7Ba+b%7D&ids=1&ids.2_=2&after=null"`) {
		t.Errorf("the line is %s", line)
	}
}

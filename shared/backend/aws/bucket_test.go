package aws

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/store"
)

func TestPutWaitsOutAConcurrentWriteAndLetsTheFirstWin(t *testing.T) {
	s, requests := scripted(t, inTurn(s3Error(409, "ConditionalRequestConflict"), s3Error(412, "PreconditionFailed")))
	must(t, s.Bucket.Put(t.Context(), "warc/a", []byte("records")))
	if len(requests()) != 2 {
		t.Fatalf("%d requests, want 2", len(requests()))
	}
	for _, r := range requests() {
		if r.URL.Path != "/pages/warc/a" || r.Header.Get("If-None-Match") != "*" || r.body != "records" {
			t.Errorf("put %q to %s with %v", r.body, r.URL, r.Header)
		}
	}
}

func TestOnlyAMissingKeyIsNotFound(t *testing.T) {
	s, _ := scripted(t, inTurn(s3Error(404, "NoSuchKey"), s3Error(403, "AccessDenied"), s3Error(404, "NoSuchBucket")))
	for i, want := range []bool{true, false, false} {
		if _, _, err := s.Bucket.Open(t.Context(), "staged/a"); err == nil || errors.Is(err, store.ErrNotFound) != want {
			t.Errorf("response %d gave %v", i, err)
		}
	}
}

func TestReadAtRefusesARangePastTheEnd(t *testing.T) {
	s, _ := scripted(t, inTurn(response{status: 206, body: "end"}))
	_, err := s.Bucket.ReadAt(t.Context(), "warc/a", 10, 5)
	wantError(t, err, "not within the object")
}

func TestListDecodesKeysAndAgreesWithOpenOnEditions(t *testing.T) {
	page := func(key, modified string, more bool) response {
		return ok(fmt.Sprintf(`<ListBucketResult><IsTruncated>%t</IsTruncated><NextContinuationToken>next</NextContinuationToken>
			<Contents><Key>%s</Key><Size>4</Size><ETag>"e1"</ETag><LastModified>%s</LastModified></Contents></ListBucketResult>`, more, key, modified))
	}
	s, requests := scripted(t, inTurn(
		page("seeds/a+b%2B%01.txt", "2026-01-02T03:04:05.600Z", true),
		page("seeds/c.txt", "2026-01-02T03:04:09.000Z", false),
		response{200, "urls", map[string]string{"ETag": `"e1"`, "Last-Modified": "Fri, 02 Jan 2026 03:04:05 GMT"}},
	))
	objects, err := s.Bucket.List(t.Context(), store.SeedsPrefix, "", 10)
	must(t, err)
	body, opened, err := s.Bucket.Open(t.Context(), "seeds/a b+\x01.txt")
	must(t, err)
	defer body.Close()
	if len(objects) != 2 || objects[0] != opened || objects[1].Edition == opened.Edition {
		t.Errorf("listed %+v, opened %+v", objects, opened)
	}
	if query := requests()[1].URL.Query(); query.Get("continuation-token") != "next" || query.Get("encoding-type") != "url" {
		t.Errorf("the second page was asked for with %v", query)
	}
}

func TestDeleteReadsTheErrorsInItsResponse(t *testing.T) {
	result := func(code string) response {
		return ok("<DeleteResult><Error><Key>staged/1</Key><Code>" + code + "</Code></Error></DeleteResult>")
	}
	s, requests := scripted(t, inTurn(result("InternalError"), ok("<DeleteResult/>"), result("AccessDenied")))
	keys := make([]string, 1001)
	for i := range keys {
		keys[i] = fmt.Sprint("staged/", i)
	}
	wantError(t, s.Bucket.Delete(t.Context(), keys), "AccessDenied")
	wantError(t, s.Bucket.Delete(t.Context(), []string{"staged/1", "seeds/1"}), "uploads are the user's")
	var sizes []int
	for _, r := range requests() {
		sizes = append(sizes, strings.Count(r.body, "<Key>"))
	}
	if fmt.Sprint(sizes) != "[1000 1000 1]" {
		t.Errorf("requests of %v keys", sizes)
	}
}

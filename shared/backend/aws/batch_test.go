package aws

import (
	"fmt"
	"testing"

	"github.com/weftcrawl/weft/shared/model"
)

func TestSeedsFiles(t *testing.T) {
	notice := func(event, key string) string {
		return fmt.Sprintf(`{"Records":[{"eventName":%q,"s3":{"object":{"key":%q}}}]}`, event, key)
	}
	for body, want := range map[string]string{
		notice("ObjectCreated:Put", "seeds/my+caf%C3%A9%2B.txt"):          "[seeds/my café+.txt]",
		notice("ObjectCreated:CompleteMultipartUpload", "seeds/a.csv.gz"): "[seeds/a.csv.gz]",
		notice("ObjectCreated:Put", "seeds/"):                             "[]",
		notice("ObjectCreated:Put", "warc/a"):                             "[]",
		notice("ObjectRemoved:Delete", "seeds/a.txt"):                     "[]",
		`{"Service":"Amazon S3","Event":"s3:TestEvent","Bucket":"pages"}`: "[]",
		`{"stage":"seed","file":"seeds/a+b.txt"}`:                         "[seeds/a+b.txt]",
		`{"stage":"seed","file":"warc/a"}`:                                "error",
		`{"stage":"fetch","host":"example.org"}`:                          "error",
		`{"stage":"seed","source":"news"}`:                                "[news]",
		`seeds/a.txt`:                                                     "error",
	} {
		messages, err := decodeMessages(body, model.Seed)
		var keys []string
		for _, m := range messages {
			keys = append(keys, m.File+m.Source)
		}
		got := fmt.Sprint(keys)
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%s gives %v, %v, want %s", body, keys, err, want)
		}
	}
}

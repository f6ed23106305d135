package parse

import (
	"testing"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/extract"
)

func TestOnlyAnArchiveOfAllTypesKeepsAnUnreadableOfficeFile(t *testing.T) {
	in := extract.Input{URL: "https://example.org/a.epub", ContentType: "application/epub+zip", Body: []byte("PK\x03\x04")}
	for kind, kept := range map[string]bool{"all": true, "office": false} {
		options, err := ExtractOptions(config.Settings{Types: []string{kind}})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := extract.Parse(in, options); (err == nil) != kept {
			t.Errorf("with types: %s the error is %v", kind, err)
		}
	}
}

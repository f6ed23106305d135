//go:build integration

package integration_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// expectWARC has npm's warcio read WARC files. It must find a record at the start of each gzip
// member, and one response for each row that has a status.
func expectWARC(t *testing.T, exported rows, files map[string][]byte) {
	t.Helper()
	// WARC files joined end to end are a WARC file, and Node.js then starts only once.
	var joined []byte
	for name, data := range files {
		if strings.HasSuffix(name, ".warc.gz") {
			joined = append(joined, data...)
		}
	}
	name := filepath.Join(t.TempDir(), "all.warc.gz")
	must(t, os.WriteFile(name, joined, 0o644))
	stdout, stderr := stack.run(t, "node_modules/.bin/warcio", "index", name, "--fields", "offset,warc-type,warc-target-uri")
	if stderr != "" {
		t.Errorf("warcio complains: %.1000s", stderr)
	}

	var offsets []int
	results := map[string]int{}
	for line := range strings.Lines(stdout) {
		var record struct {
			Offset int
			Type   string `json:"warc-type"`
			URL    string `json:"warc-target-uri"`
		}
		must(t, json.Unmarshal([]byte(line), &record))
		offsets = append(offsets, record.Offset)
		if record.Type == "response" || record.Type == "revisit" {
			results[record.URL]++
		}
	}
	expectEqual(t, "offsets of the records that warcio read", offsets, gzipMembers(t, joined))
	for url, row := range exported {
		if status, _ := row["status"].(float64); status != 0 && results[url] != 1 {
			t.Fatalf("warcio found %d responses for %s", results[url], url)
		}
	}
}

func gzipMembers(t *testing.T, data []byte) (offsets []int) {
	t.Helper()
	var member gzip.Reader
	for rest := bytes.NewReader(data); rest.Len() > 0; {
		offsets = append(offsets, len(data)-rest.Len())
		must(t, member.Reset(rest))
		member.Multistream(false)
		_, err := io.Copy(io.Discard, &member)
		must(t, err)
	}
	return offsets
}

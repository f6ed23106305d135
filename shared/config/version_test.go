package config

import (
	"runtime/debug"
	"testing"

	"golang.org/x/net/http/httpguts"
)

func TestEveryRecordedVersionIsAToken(t *testing.T) {
	for recorded, want := range map[string]string{
		"v0.2.0":      "0.2.0",
		"v1.0.0-rc.1": "1.0.0-rc.1",
		"v0.2.1-0.20260102030405-0123456789ab+dirty": "0.2.1-0.20260102030405-0123456789ab+dirty",
		"(devel)":  "devel",
		"":         "devel",
		"v1 (odd)": "devel",
	} {
		got := recordedVersion(&debug.BuildInfo{Main: debug.Module{Version: recorded}}, true)
		// A header's name has the same grammar as a product's version.
		if got != want || !httpguts.ValidHeaderFieldName(got) {
			t.Errorf("version %q gives %q, want %q", recorded, got, want)
		}
	}
	if got := recordedVersion(nil, false); got != "devel" {
		t.Errorf("a build with no record has version %q", got)
	}
}

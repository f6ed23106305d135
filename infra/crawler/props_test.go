package crawler

import (
	"encoding/pem"
	"path/filepath"
	"strings"
	"testing"
)

func TestBadContextValuesAreNamed(t *testing.T) {
	for _, bad := range []string{
		"stack=my_stack", "stack=" + strings.Repeat("w", 41), "arch=x86", "hostGroups=0", "hostGroups=17", "hostGroups=four",
		"fetchConcurrency=1", "fetchConcurrency=16001", "warmWrites=100", "renderArch=x86", "resendAfter=5", "resendAfter=-1s", "visitTime=0s", "visitTime=2m",
		"alarmEmail=ops", "dailyBudget=0", "dailyBudget=NaN", "dailyBudget=$5", "render=maybe",
	} {
		key, value, _ := strings.Cut(bad, "=")
		_, err := readContext(func(k string) any { return map[string]any{key: value}[k] })
		if err == nil || !strings.HasPrefix(err.Error(), "context value "+key+"=") || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}

func TestOnlyTheDefaultSettingsFileMayBeMissing(t *testing.T) {
	t.Chdir(t.TempDir())
	if sources, err := loadSources("", "ops@example.org"); err != nil || sources.Defaults.Delay == 0 {
		t.Errorf("with no file: %+v, %v", sources, err)
	}
	if _, err := loadSources("other.yaml", ""); err == nil || !strings.Contains(err.Error(), "other.yaml") {
		t.Errorf("with a missing file: %v", err)
	}
	write(t, "weft.yaml", "sources: {news: {max_depth: 2}}")
	if sources, err := loadSources("", "ops@example.org"); err != nil || sources.Named["news"].MaxDepth != 2 {
		t.Errorf("with ./weft.yaml: %+v, %v", sources, err)
	}
}

func TestSettingsThatCannotWorkOnAWSAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"sources: {news: {max_dept: 2}}":                 "max_depth",
		"sources: {news: {params: {key: '${env:KEY}'}}}": "source news of ",
		"defaults: {cookies: cookies.txt}":               "${ssm:/path}",
		"defaults: {ca_file: absent.pem}":                "absent.pem",
	} {
		_, err := loadSources(write(t, filepath.Join(t.TempDir(), "weft.yaml"), text), "ops@example.org")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q in it", text, err, want)
		}
	}
}

func TestCAFileIsInlined(t *testing.T) {
	dir, certificate := t.TempDir(), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte("weft")}))
	write(t, filepath.Join(dir, "ca.pem"), certificate)
	sources, err := loadSources(write(t, filepath.Join(dir, "weft.yaml"), "sources: {intranet: {ca_file: ca.pem}}"),
		"ops@example.org")
	must(t, err)
	if got := sources.Named["intranet"].Credentials.CAFile; got != certificate {
		t.Errorf("ca_file = %q", got)
	}
}

func TestContactIsRequired(t *testing.T) {
	for text, want := range map[string]string{
		"": "defaults:\n  contact: ",
		"sources: {a: {contact: a@example.org}, b: {}, c: {}}": "no contact: b, c.",
		"sources: {a: {contact: a@example.org}}":               "",
		"defaults: {contact: a@example.org}":                   "",
	} {
		_, err := loadSources(write(t, filepath.Join(t.TempDir(), "weft.yaml"), text), "")
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	sources := sourcesOf(t, "sources: {a: {contact: a@example.org}, b: {}}")
	if a, b := sources.Named["a"].Contact, sources.Named["b"].Contact; a != "a@example.org" || b != "ops@example.org" {
		t.Errorf("with the context value, the contacts are %q and %q", a, b)
	}
}

func TestASeedHostBelongsToOneRegion(t *testing.T) {
	sources := sourcesOf(t, "sources: {a: {seeds: [example.org/a]}, b: {seeds: ['http://EXAMPLE.org:8080/b'], region: eu-west-1}}")
	if _, err := splitByRegion(sources, "us-east-1"); err == nil || !strings.Contains(err.Error(), "host example.org is a seed of source a in us-east-1 and of source b") {
		t.Errorf("in two regions: %v", err)
	}
	if all, err := splitByRegion(sources, "eu-west-1"); err != nil || len(all) != 1 || len(all[0].sources.Named) != 2 {
		t.Errorf("in one region: %v, %v", all, err)
	}
	if _, err := splitByRegion(sources, ""); err == nil || !strings.Contains(err.Error(), "AWS_REGION") {
		t.Errorf("with no region for the defaults: %v", err)
	}
}

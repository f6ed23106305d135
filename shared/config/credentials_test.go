package config

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func lookup(kind, name string) (string, error) {
	value, ok := map[string]string{
		"env TOKEN": "hunter22\n", "ssm /weft/key": "${env:TOKEN}", "env LINES": "hunter22\nX: y", "env WORDS": "opensesame", "env FORMAT": "markdown",
	}[kind+" "+name]
	if !ok {
		return "", errors.New("not set")
	}
	return value, nil
}

func TestExpand(t *testing.T) {
	d := Credentials{Headers: map[string]string{"Authorization": "Bearer ${env:TOKEN}"}, Params: map[string]string{"key": "${ssm:/weft/key}"}, Cookies: "${env:LINES}"}
	got, err := d.Expand(lookup)
	got.Filled = nil
	want := Credentials{Headers: map[string]string{"Authorization": "Bearer hunter22"}, Params: map[string]string{"key": "${env:TOKEN}"}, Cookies: "hunter22\nX: y"}
	if err != nil || !cmp.Equal(got, want) || d.Headers["Authorization"] != "Bearer ${env:TOKEN}" {
		t.Errorf("got %+v, %v from %+v", got, err, d)
	}
	for want, d := range map[string]Credentials{
		"params.key: reading ${env:UNSET}: not set": {Params: map[string]string{"key": "hunter22${env:UNSET}"}},
		"headers: the value of X-Key holds a line":  {Headers: map[string]string{"X-Key": "${env:LINES}"}},
		"proxy: use an http":                        {Proxy: "ftp://${env:TOKEN}"},
		"fallback_proxy: use an http":               {FallbackProxy: "ftp://${env:TOKEN}"},
		"notify: use the webhook's":                 {Notify: "${env:TOKEN}"},
	} {
		if _, err := d.Expand(lookup); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hunter22") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestFallback(t *testing.T) {
	d, err := Credentials{Proxy: "a.example:1", FallbackProxy: "me:${env:WORDS}@b.example:2 ", Notify: "https://c.example/${env:TOKEN}", Cookies: "c.txt"}.Expand(lookup)
	if err != nil || d.Notify != "https://c.example/hunter22" {
		t.Fatalf("got %+v, %v", d, err)
	}
	got := d.Fallback()
	if got.Proxy != "me:opensesame@b.example:2" || got.Cookies != "c.txt" || d.Proxy != "a.example:1" {
		t.Errorf("got %+v from %+v", got, d)
	}
	if secrets := got.Secrets(maps.All(map[string]string{})); !slices.Contains(secrets, "opensesame") {
		t.Errorf("the secrets are %q", secrets)
	}
}

func TestBlank(t *testing.T) {
	d := Credentials{Headers: map[string]string{"A": "1"}, Params: map[string]string{"b": "2"}, Cookies: "3", Proxy: "4", CAFile: "5", FallbackProxy: "7", Notify: "8", Filled: []string{"6"}}
	if diff := cmp.Diff(Credentials{Headers: map[string]string{"A": ""}, Params: map[string]string{"b": ""}}, d.Blank()); diff != "" || d.Headers["A"] != "1" {
		t.Error(diff, d)
	}
}

func TestPortable(t *testing.T) {
	const certificate = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
	dir := t.TempDir()
	for name, text := range map[string]string{
		"weft.yaml": "defaults: {ca_file: ca.pem, cookies: '${ssm:/c}'}",
		"ca.pem":    strings.ReplaceAll(certificate, "CERTIFICATE", "PRIVATE KEY") + certificate,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	f, err := Load(filepath.Join(dir, "weft.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	s, err := f.Settings("default", Default(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := s.Credentials.Portable(); err != nil || !cmp.Equal(got, Credentials{CAFile: certificate, Cookies: "${ssm:/c}"}) {
		t.Errorf("got %+v, %v", got, err)
	}
	for want, d := range map[string]Credentials{
		"headers.A: ${env:} cannot be read on AWS": {Headers: map[string]string{"A": "x ${env:A}"}},
		"notify: ${env:} cannot be read on AWS":    {Notify: "${env:A}"},
		"cookies: a file cannot be read on AWS":    {Cookies: "cookies.txt"},
		"ca_file: reading " + dir:                  {CAFile: filepath.Join(dir, "absent.pem")},
		"ca_file: it holds no certificate":         {CAFile: filepath.Join(dir, "weft.yaml")},
	} {
		if _, err := d.Portable(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSecrets(t *testing.T) {
	d, err := Credentials{
		Headers: map[string]string{
			"Authorization": "Bearer abcdefghij", "X-Login": "Basic bWU6Z29vZHBhc3N3b3Jk", "X-Door": "letmeinplease", "X-Short": "1234567",
			"Accept-Language": "en-GB,en;q=0.9", "Referer": "https://example.org/", "X-Api-Version": "2024-01-01", "Cookie": "sid=blueberry; mode=darkgreen",
		},
		Params: map[string]string{
			"api_key": "strawberry", "k": "9f8e7d6c5b", "c": "xYzAbCdEfG", "entry": "${env:WORDS}", "format": "${env:FORMAT}", "lang": "portuguese",
			"view": "printable", "author": "Jane Austen", "keyword": "gardening", "since": "2024-01-01T10:00:00Z", "id": "123456789", "city": "Петербург",
		},
		Proxy: "me:proxyword@proxy.example:3128",
	}.Expand(lookup)
	if err != nil {
		t.Fatal(err)
	}
	got := d.Secrets(maps.All(map[string]string{"PHPSESSID": "raspberry", "x": `"a1b2c3d4e5"`, "tz": "Europe/London", "consent": "accepted"}))
	want := []string{
		"9f8e7d6c5b", "Basic bWU6Z29vZHBhc3N3b3Jk", "Bearer abcdefghij", "a1b2c3d4e5", "abcdefghij", "bWU6Z29vZHBhc3N3b3Jk", "bWU6cHJveHl3b3Jk",
		"blueberry", "goodpassword", "letmeinplease", "opensesame", "proxyword", "raspberry", "strawberry", "xYzAbCdEfG",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

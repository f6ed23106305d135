package urls

import (
	"slices"
	"strings"
	"testing"
)

func TestParts(t *testing.T) {
	for u, want := range map[string][3]string{
		"http://a.example:8080/x:1?y=/": {"a.example", "http://a.example:8080", "/x:1?y=/"},
		"https://[::1]/":                {"[::1]", "https://[::1]", "/"},
		"https://[::1]:8/":              {"[::1]", "https://[::1]:8", "/"},
		"http://a.example.:81/":         {"a.example", "http://a.example.:81", "/"},
		"http://./":                     {".", "http://.", "/"},
		"":                              {},
	} {
		if got := [3]string{Host(u), Origin(u), PathQuery(u)}; got != want {
			t.Errorf("%q has the parts %q; want %q", u, got, want)
		}
	}
}

func TestScope(t *testing.T) {
	long, deep := "http://a.example/"+strings.Repeat("x", 900), "http://a.example/"+strings.Repeat("d/", 40)
	for _, c := range []struct{ seed, u, widest string }{
		{"http://a.example/docs/", "https://www.a.example/docs/api/x?y", "prefix"},
		{"http://www.a.example/docs/index.html", "http://a.example./docs/", "prefix"},
		{"http://a.example/docs/?from=/a/b", "http://a.example/docs/x", "prefix"},
		{long + "/", long + "/y/z", "prefix"},
		{deep, deep + "x", "prefix"},
		{long + "/", long + "y/", "host"},
		{"http://a.example/docs/", "http://a.example/docs-old/", "host"},
		{"http://a.example/docs/", "http://a.example:81/docs/", "host"},
		{"http://a.example/docs", "http://a.example/other", "host"},
		{"http://shop.a.co.uk/", "http://blog.a.co.uk/", "domain"},
		{"http://shop.a.localhost/", "http://a.localhost/", "domain"},
		{"http://a.co.uk/", "http://b.co.uk/", "web"},
		{"http://a.localhost/", "http://pizza.localhost/", "web"},
		{"http://10.0.0.1/", "http://10.9.0.1/", "web"},
	} {
		keys := SeedKeys(c.seed)
		got := "web"
		switch {
		case slices.ContainsFunc(FolderKeys(c.u), func(k string) bool { return slices.Contains(keys, k) }):
			got = "prefix"
		case slices.Contains(keys, HostKey(c.u)):
			got = "host"
		case slices.Contains(keys, DomainKey(c.u)):
			got = "domain"
		}
		if got != c.widest || len(keys[len(keys)-1]) > maxKey {
			t.Errorf("seed %.60s takes in %.60s from scope %s; want %s", c.seed, c.u, got, c.widest)
		}
	}
}

func TestKindsOfKeyDiffer(t *testing.T) {
	keys := append(SeedKeys("http://a.example/"), OriginKey("http://a.example/"), OriginKey("https://a.example/"))
	if slices.Sort(keys); len(slices.Compact(keys)) != 5 {
		t.Errorf("keys collide: %q", keys)
	}
}

func TestMayBeFolder(t *testing.T) {
	for path, want := range map[string]bool{"/docs": true, "/v1.2": true, "/3.x": true, "/": false, "/a.html": false, "/docs?x": false} {
		if MayBeFolder("http://a.example"+path) != want {
			t.Errorf("MayBeFolder(%s) is not %v", path, want)
		}
	}
}

func TestSameOrPlusSlash(t *testing.T) {
	for to, want := range map[string]bool{
		"https://www.a.example/docs/": true, "https://a.example/docs": true,
		"http://a.example/docs/en/": false, "http://b.example/docs/": false, "http://a.example:81/docs/": false,
	} {
		if SameOrPlusSlash("http://a.example/docs", to) != want {
			t.Errorf("SameOrPlusSlash(%s) is not %v", to, want)
		}
	}
}

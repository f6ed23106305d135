package httpclient

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/config"
)

const (
	token     = "t0k3n/with+odd=signs&more"
	key       = "k3y-9f8e7d6c"
	loginID   = "5e55i0n1d5e55"
	loginFile = "\uFEFF# Netscape HTTP Cookie File\r\n\r\n#HttpOnly_.a.localhost\tTRUE\t/\tFALSE\t0\tlogin\t" + loginID + "\r\n"
)

func credentialsClient(t *testing.T) *Client {
	return newClient(t, func(s *config.Settings) {
		s.Credentials = config.Credentials{
			Headers: map[string]string{"authorization": "Bearer " + token, "Accept-Language": "portuguese", "X-Tenant": "harbourco"},
			Params:  map[string]string{"key": key, "format": "markdown"},
			Cookies: loginFile,
		}
	})
}

func TestSecretsGoOnlyWhereAllowed(t *testing.T) {
	seen := make(chan string, 1)
	base := named(serve(t, func(_ http.ResponseWriter, r *http.Request) {
		seen <- r.URL.RawQuery + "|" + r.Header.Get("Authorization") + "|" + r.Header.Get("Cookie")
	}), "a.localhost")
	c, all := credentialsClient(t), "format=markdown&key="+key+"|Bearer "+token+"|login="+loginID
	for _, test := range []struct {
		query   string
		secrets bool
		want    string
	}{
		{"", true, all},
		{"?key=stale&p=%7e|&format=x", true, "p=%7e|&" + all},
		{"?key=theirs", false, "key=theirs||"},
	} {
		mustGet(t, c, Request{URL: base + "/" + test.query, Secrets: test.secrets})
		if got := <-seen; got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestEchoedSecretsAreRedacted(t *testing.T) {
	asJSON, _ := json.Marshal(token)
	echoes := []string{
		token, url.QueryEscape(token), url.PathEscape(token), url.QueryEscape(url.QueryEscape(token)), strings.ToLower(url.QueryEscape(token)),
		html.EscapeString(token), strings.ReplaceAll(strings.Trim(string(asJSON), `"`), "/", `\/`), key, loginID,
	}
	const harmless = "markdown in portuguese at harbourco"
	padding := strings.Repeat(".", headSize-8) // the first echo crosses the end of the head
	base := named(serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["X-Echo"] = echoes
		w.Header().Set("Set-Cookie", "a=b")
		fmt.Fprint(w, padding, strings.Join(echoes, " "), harmless)
	}), "harbourco.a.localhost")
	var blanks []string
	for _, echo := range echoes {
		blanks = append(blanks, strings.Repeat("*", len(echo)))
	}
	want := padding + strings.Join(blanks, " ") + harmless
	for _, size := range []int{len(want), headSize + 5} {
		got := mustGet(t, credentialsClient(t), Request{URL: base + "/", Secrets: true, Limit: func(_ int, header http.Header, head []byte) (int64, bool) {
			if string(head) != want[:headSize] || fmt.Sprint(header["X-Echo"]) != fmt.Sprint(blanks) || header["Set-Cookie"] != nil {
				t.Errorf("Limit saw %v and %s", header, head[len(padding):])
			}
			return int64(size), true
		}})
		if string(got.Body) != want[:size] || fmt.Sprint(got.Header["X-Echo"]) != fmt.Sprint(blanks) || got.Header["Set-Cookie"] != nil {
			t.Errorf("got %v and %s", got.Header, got.Body[len(padding):])
		}
	}
}

func TestLocationLosesTheParams(t *testing.T) {
	for raw, want := range map[string]string{
		"/next?p=2&key=" + key + "&format=html":           "/next?p=2",
		"http://b.localhost/?key=" + key + "&format=html": "http://b.localhost/?format=html",
		"/login?back=%2F%3Fkey%3D" + key:                  "/login?back=%2F%3Fkey%3D************",
	} {
		base := serveOnce(t, "HTTP/1.1 302 Found\r\nLocation: "+raw+"\r\n\r\n")
		got := mustGet(t, credentialsClient(t), Request{URL: base + "/", Secrets: true})
		if strings.TrimPrefix(got.Location, base) != want || strings.TrimPrefix(got.Header.Get("Location"), base) != want {
			t.Errorf("got %s and header %s, want %s", got.Location, got.Header.Get("Location"), want)
		}
	}
}

func TestJarHoldsNoneOfTheUsersSecrets(t *testing.T) {
	site := newCookieSite(t)
	c, jar := credentialsClient(t), LoadJar(nil)
	visit := func(c *Client, secrets bool, set ...string) string {
		sent, _ := site.visit(c, Request{URL: site.base + "/", Jar: jar, Secrets: secrets}, set...)
		return sent
	}
	visit(c, false, "login=anonymous")
	if got := visit(c, true, "login="+loginID, "copy="+loginID, "api=x"+key); got != "login="+loginID {
		t.Errorf("an anonymous cookie displaced the user's: %s", got)
	}
	if saved, _ := jar.Save(); strings.Contains(string(saved), loginID) || strings.Contains(string(saved), key) {
		t.Errorf("saved %q", saved)
	}
	visit(c, true, "login=renewed")
	if got := visit(c, true); got != "copy="+loginID+"; api=x"+key+"; login=renewed" {
		t.Errorf("after a renewal: %s", got)
	}
	if got := visit(c, false); got != "login=anonymous" {
		t.Errorf("without secrets: %s", got)
	}
	fresh := newClient(t, func(s *config.Settings) { s.Credentials.Cookies = strings.Replace(loginFile, loginID, "fresh", 1) })
	if got := visit(fresh, true); got != "login=fresh" {
		t.Errorf("with a new cookies file: %s", got)
	}
}

func FuzzRedact(f *testing.F) {
	f.Add(token, "before ", " after")
	f.Add("\xbbpassword\xc6", "\xd0", "\x86")
	f.Add("пароль 12\\34", "", "%")
	f.Add("\xff%2541 +\"'<>", "&#", "")
	f.Fuzz(func(t *testing.T, value, before, after string) {
		if len(value) < 8 || strings.ContainsRune(value, filler) {
			return
		}
		text := before + value + after
		if got := newSecrets([]string{value}).redactText(text); len(got) != len(text) || strings.Contains(got, value) {
			t.Fatalf("got %q", got)
		}
	})
}

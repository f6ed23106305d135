package main

import (
	"net/http"
	"regexp"
	"testing"
)

func TestTheAPIHasAKeyAndListenLeavesOutTheDashboard(t *testing.T) {
	operatedSite(t)
	want := func(status int, url, key string) {
		t.Helper()
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		request.Header.Set("Authorization", "Bearer "+key)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != status {
			t.Errorf("%s with the key %q gave %d, want %d", url, key, response.StatusCode, status)
		}
	}

	t.Setenv(keyVariable, "")
	address, stop := startServe(t, "--api")
	want(http.StatusOK, address, "")
	want(http.StatusUnauthorized, address+"v2/crawl/active", "")
	if said := stop(); !regexp.MustCompile(`key is weft-\w{26}\n`).MatchString(said) {
		t.Errorf("no key was printed: %s", said)
	}

	t.Setenv(keyVariable, "mine")
	address, stop = startServe(t, "--api", "--listen", "127.0.0.1:0")
	defer stop()
	want(http.StatusOK, address+"v2/crawl/active", "mine")
	want(http.StatusUnauthorized, address, "")
	want(http.StatusNotFound, address, "mine")

	operate(t, "serve --listen 127.0.0.1:0", exitUsage, "needs --api")
	operate(t, "serve --api --listen 7410", exitUsage, "HOST:PORT")
}

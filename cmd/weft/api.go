package main

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weftcrawl/weft/shared/api"
	"github.com/weftcrawl/weft/shared/backend"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/jobs"
)

const keyVariable = "WEFT_API_KEY"

// apiService is the part of weft serve that --api adds.
type apiService struct {
	wanted bool
	listen string

	key      string
	settings config.Settings
	server   *api.Server
}

func addAPI(c *cobra.Command) *apiService {
	a := &apiService{}
	c.Flags().BoolVar(&a.wanted, "api", false, "also serve the HTTP API that Firecrawl's clients speak")
	c.Flags().StringVar(&a.listen, "listen", "", "serve only the API, at this `address`, such as 0.0.0.0:7410")
	return a
}

// prepare checks the flags, the key and the settings, and returns the address to listen on.
func (a *apiService) prepare(c *cobra.Command, file *config.File, port uint16) (address string, err error) {
	address = cmp.Or(a.listen, fmt.Sprintf("127.0.0.1:%d", port))
	_, _, malformed := net.SplitHostPort(address)
	a.key = strings.TrimSpace(os.Getenv(keyVariable))
	switch {
	case a.listen != "" && !a.wanted:
		return "", usagef("--listen needs --api; the dashboard has no key, so it is served only on 127.0.0.1")
	case !a.wanted:
		return address, nil
	case a.listen != "" && c.Flags().Changed("port"):
		return "", usagef("--listen has the port too; leave out --port")
	case malformed != nil:
		return "", usagef("write --listen as HOST:PORT, such as 0.0.0.0:%d", defaultPort)
	}
	a.settings, err = file.Settings("", config.Default(), nil)
	return address, backend.BadInput(err)
}

func (a *apiService) portFlag() string {
	if a.listen != "" {
		return "--listen"
	}
	return "--port"
}

// open returns the options of the API's jobs, or nil without --api.
func (a *apiService) open(b *backend.Backend, log *slog.Logger, warn func(string)) *jobs.Options {
	if !a.wanted {
		return nil
	}
	if a.key == "" {
		a.key = "weft-" + rand.Text()
		warn("The API's key is " + a.key + "\nSet " + keyVariable + " to have one that outlasts a restart.")
	}
	a.server = api.New(api.Options{Key: a.key, Settings: a.settings, Reader: b.Reader, Log: log})
	return &jobs.Options{Key: a.key, Payload: a.server.Payload}
}

// beside returns what to serve with the dashboard, and a line that says so. The dashboard has no key, so it is left
// out at an address that the network may reach.
func (a *apiService) beside(dashboard http.Handler, manager *jobs.Manager) (http.Handler, string) {
	if !a.wanted {
		return dashboard, "The dashboard is at that address."
	}
	routes := a.server.Handler(manager)
	if a.listen != "" {
		return routes, "The API is at that address. It speaks plain HTTP, so put TLS before it on a network that others share."
	}
	mux := http.NewServeMux()
	mux.Handle("/", dashboard)
	for _, version := range []string{"/v0/", "/v1/", "/v2/"} {
		mux.Handle(version, routes)
	}
	return mux, "The API and the dashboard are at that address."
}

// close returns once no request of the API reads the backend.
func (a *apiService) close() {
	if a.server != nil {
		a.server.Close()
	}
}

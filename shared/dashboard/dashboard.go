// Package dashboard serves the pages of weft serve: HTML and SVG made on the server, with no script and no outside
// asset. It changes nothing. It may import model, the rules, query, query/status and stage/parse.
package dashboard

import (
	"context"
	"embed"
	"errors"
	"html/template"
	"net"
	"net/http"
	"strings"

	"github.com/weftcrawl/weft/shared/query/status"
)

//go:embed assets
var assets embed.FS

const policy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; " +
	"base-uri 'none'; frame-ancestors 'none'"

// ErrNoData is what Options.Open returns while there is no data folder.
var ErrNoData = errors.New("nothing has been crawled yet")

// Backend is an open data folder or stack.
type Backend struct {
	status.Reader
	// Expires is set if the backend deletes rows after the source's retention.
	Expires bool
}

// Options say what a dashboard shows.
type Options struct {
	// Name says which backend it is, and Crawl is the command that starts a crawl there.
	Name, Crawl string
	// Open opens the backend for one call of read. The response is written after it has returned.
	Open func(ctx context.Context, read func(Backend) error) error
}

type dashboard struct {
	Options
	templates *template.Template
}

// New returns the dashboard's handler, for a listener on loopback.
func New(o Options) http.Handler {
	d := &dashboard{o, template.Must(template.New("").Funcs(functions()).ParseFS(assets, "assets/*.html"))}
	mux := http.NewServeMux()
	mux.Handle("/{$}", d.page(d.overview))
	mux.Handle("/source/{name}", d.page(d.source))
	mux.Handle("/url", d.page(d.lookUp))
	mux.HandleFunc("/status.json", d.statusJSON)
	for _, name := range []string{"style.css", "icon.svg"} {
		mux.HandleFunc("/"+name, func(w http.ResponseWriter, r *http.Request) {
			http.ServeFileFS(w, r, assets, "assets/"+name)
		})
	}
	mux.Handle("/", d.page(func(*http.Request) (page, error) {
		return problem(http.StatusNotFound, "No such page", "The dashboard has no page at this address."), nil
	}))
	return guard(mux)
}

func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-store")
		site := r.Header.Get("Sec-Fetch-Site")
		switch {
		case !loopbackName(r.Host):
			http.Error(w, "The dashboard answers only to localhost, 127.0.0.1 and [::1].", http.StatusForbidden)
		// Another site could not read the responses, but on a stack each request costs money.
		case (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document":
			http.Error(w, "Other sites may link to the dashboard, but not load it.", http.StatusForbidden)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			h.Set("Allow", "GET, HEAD")
			http.Error(w, "The dashboard changes nothing.", http.StatusMethodNotAllowed)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// loopbackName refuses any name that a site's DNS could point here. The port may differ, as through a tunnel.
func loopbackName(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.EqualFold(host, "localhost") || host == "127.0.0.1" || host == "::1" || host == "[::1]"
}

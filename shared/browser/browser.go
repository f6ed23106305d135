// Package browser defines what it means to render a page, and finds Chromium's program file. The driver is in
// browser/chromium, so that a program which only asks for renderings does not link it.
// It may import config and seeds.
package browser

import (
	"context"
	"net/http"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/seeds"
)

// MaxBytes is the most that a page, the answers to its requests together, or its DOM may hold, whatever
// max_size says. A message of 100 MB ends the connection to Chromium, and bodies travel in base64.
const MaxBytes = 64_000_000

// Page is an answer to render. It can travel as JSON.
type Page struct {
	// URL is canonical.
	URL string
	// Header and Body are the answer already received, decoded. The page is not asked for again.
	Header http.Header
	Body   []byte
	// Settings has its Credentials as stored, not expanded.
	Settings config.Settings
	// Robots is the text of the robots.txt of the page's origin.
	Robots []byte
	// Seeded says that the page's origin is a seed's, so requests to that origin carry the Credentials's secrets.
	Seeded bool
	// Keys are those of the seeds at the page's site, whose marks may stand in its requests.
	Keys []seeds.Key
	// Private lets requests to the page's origin dial a private address.
	Private bool
	// Cookies is the saved web.Jar of the page's host.
	Cookies []byte
	// Denied is the deny list: host names without www, each with the beginning of a path.
	Denied []string
}

// Result is a rendered page.
type Result struct {
	// HTML is the DOM in UTF-8, and declares no other charset. Open shadow roots stand in their
	// hosts with their slots filled, and noscript elements are left out.
	HTML []byte
	// Navigated is the canonical URL for which the page first tried to leave, or "". It was not followed.
	Navigated string
	// Requests counts the requests made, robots.txt included.
	Requests int
}

// Renderer renders pages. It is safe for concurrent use.
type Renderer interface {
	// Render returns ctx's error if ctx ends. The text of any other error is fit for a row's reason.
	Render(ctx context.Context, p Page) (*Result, error)
}

// ExpandCredentials replaces the references in stored credentials with their values.
type ExpandCredentials func(context.Context, config.Credentials) (config.Credentials, error)

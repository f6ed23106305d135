// Package browser defines what it means to render a page, and finds Chromium's program file. The driver is in
// browser/chromium, so that a program which only asks for renderings does not link it.
// It may import config and seeds.
package browser

import (
	"context"
	"errors"
	"net/http"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/seeds"
)

// MaxBytes limits each of a page, its requests' responses together, and its DOM, whatever max_size says. Bodies travel
// to Chromium in base64, and a message of 100 MB ends the connection.
const MaxBytes = 64_000_000

// ErrBusy means that a renderer has no room for a page now, and has done nothing with it.
var ErrBusy = errors.New("the renderer is busy")

// Page is a response to render. It can be sent as JSON.
type Page struct {
	// URL is canonical.
	URL string
	// Header and Body are the decoded response that fetch received. The page is not requested again.
	Header http.Header
	Body   []byte
	// Settings has its Credentials as stored, not expanded.
	Settings config.Settings
	// Robots is the text of the robots.txt of the page's origin.
	Robots []byte
	// Seeded says that the page's origin is a seed's, so requests to that origin carry the credentials.
	Seeded bool
	// Keys are the secret parameters of the site's seeds. The page's requests may hold their marks.
	Keys []seeds.Key
	// Private lets requests to the page's origin dial a private address.
	Private bool
	// Cookies is the saved httpclient.Jar of the page's host.
	Cookies []byte
	// Denied is the deny list: host names without www, each with the beginning of a path.
	Denied []string
}

// Result is a rendered page.
type Result struct {
	// HTML is the DOM in UTF-8, and declares no other charset. Open shadow roots are inlined with their slots filled,
	// and noscript elements are left out.
	HTML []byte
	// Navigated is the first canonical URL that the page tried to navigate to, or "". It was not followed.
	Navigated string
	// Requests counts the requests made, robots.txt included.
	Requests int
	// With the assets setting, Assets lists the scripts and styles that the page loaded, and Loaded holds its data.
	// Unkept counts the responses to POSTs that were too large to pass on.
	Assets []string
	Loaded []Exchange
	Unkept int
	// Gzipped is set if HTML and the bodies in Loaded are gzipped. Inflated, they may not fit in the caller's memory.
	Gzipped bool `json:"-"`
}

// Renderer renders pages. It is safe for concurrent use.
type Renderer interface {
	// Render returns ctx's error if ctx ends. The text of any other error can be stored as a row's reason.
	Render(ctx context.Context, p Page) (*Result, error)
}

// ExpandCredentials replaces the references in stored credentials with their values.
type ExpandCredentials func(context.Context, config.Credentials) (config.Credentials, error)

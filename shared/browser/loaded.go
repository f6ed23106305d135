package browser

import (
	"cmp"
	"net/http"
	"slices"
	"time"
)

// MaxLoaded limits the bodies of a Result's Loaded together.
const MaxLoaded = 16_000_000

// Exchange is a request by which a page's script loaded data, with its response. Secrets are redacted from the
// response and from Sent.
type Exchange struct {
	URL  string
	Date time.Time
	Sent http.Header
	// Post is the body of a POST, and nil for a GET.
	Post   []byte
	IP     string
	Status int
	Header http.Header
	Body   []byte
}

// Size is the length of both bodies.
func (x Exchange) Size() int { return len(x.Post) + len(x.Body) }

// Shed takes exchanges out of Loaded until at least the given number of bytes are gone. GETs go first, the largest
// first, since their URLs can move to Assets and be fetched again.
func (r *Result) Shed(bytes int) {
	slices.SortStableFunc(r.Loaded, func(a, b Exchange) int {
		switch {
		case a.Post == nil && b.Post != nil:
			return -1
		case a.Post != nil && b.Post == nil:
			return 1
		}
		return cmp.Compare(b.Size(), a.Size())
	})
	for bytes > 0 && len(r.Loaded) > 0 {
		x := r.Loaded[0]
		if x.Post == nil {
			r.Assets = append(r.Assets, x.URL)
		} else {
			r.Unkept++
		}
		r.Loaded, bytes = r.Loaded[1:], bytes-x.Size()
	}
}

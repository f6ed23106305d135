package catalog

import (
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
	"github.com/weftcrawl/weft/shared/urls"
)

// urlKeys lets a list's record meet that of the page which its key leads to, however the list spells the link.
type urlKeys struct {
	// selfKeyed has the digests of the bodies with a record whose key is the page's URL.
	selfKeyed lsm.Map[bool]
	// dependents has, under each URL, the pages with a key that has led to it or through it.
	dependents lsm.Map[bool]
}

func newURLKeys(db *lsm.DB) urlKeys {
	return urlKeys{lsm.Named[bool](db, "self-keyed"), lsm.Named[bool](db, "key-dependents")}
}

// keysPass is the part of a step that resolves keys.
type keysPass struct{ *step }

func (s keysPass) noteSelfKeyed(row model.Row, c *content) {
	if slices.ContainsFunc(c.Items, func(it item) bool { return it.Key == row.URL }) {
		s.urlKeys.selfKeyed.Set(row.Digest, true)
		s.state.URLKeys = true
	} else if s.state.URLKeys && s.urlKeys.selfKeyed.Get(row.Digest) {
		s.urlKeys.selfKeyed.Delete(row.Digest)
	}
}

// followKeys marks for recomputing the pages whose keys lead to a changed URL.
func (s keysPass) followKeys() {
	if !s.state.URLKeys {
		return
	}
	affected := lsm.Scratch[bool](s.DB)
	defer affected.Drop()
	for url := range s.urls.All() {
		for page := range s.urlKeys.dependents.Scan(terminated(url)) {
			affected.Set(page, true)
		}
	}
	s.Flush()
	for page := range affected.All() {
		s.urls.Set(page, nil)
	}
}

// placeItems gives a page's items its address, and the keys under which they are joined.
func (s keysPass) placeItems(url string, p *Page) {
	for i, part := range p.Parts {
		if len(part.Items) == 0 {
			continue
		}
		p.Parts[i].Items = model.Map(part.Items, func(it item) item {
			if i == 0 {
				it = it.at(url)
			}
			if !it.Own && p.Original == "" {
				it.Key = s.resolveKey(url, it.Key)
			}
			return it
		})
	}
}

// resolveKey returns the URL of the page that a key leads to, if that page has a record under its own URL. Any other
// key stays as it is, so that the items whose links all redirect to one notice stay apart.
func (s keysPass) resolveKey(page, key string) string {
	if !strings.ContainsAny(key, "/?.") {
		return key
	}
	url, err := urls.Location(page, key)
	if err != nil {
		return key
	}
	s.state.URLKeys = true
	look := func(url string) Result {
		s.urlKeys.dependents.Set(terminated(url)+page, true)
		return s.results.Get(url)
	}
	for range maxRedirects + 1 {
		result := look(url)
		if plain := urls.Untracked(url); result.Outcome == "" && plain != url {
			url, result = plain, look(plain)
		}
		if result.Outcome != model.Redirect {
			if result.body() != "" && s.urlKeys.selfKeyed.Get(result.Digest) {
				return url
			}
			break
		}
		url = result.RedirectTo
	}
	return key
}

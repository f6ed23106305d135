package iam

import (
	"encoding/xml"
	"net/http"
	"slices"
	"strings"
)

const s3ARN = "arn:aws:s3:::"

// object splits a path-style address.
func (c Call) object() (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(c.request.URL.Path, "/"), "/")
	return bucket, key
}

// plain reports whether the call has no query parameter but the given ones, and no header, that
// would make it another operation or call for a further permission.
func (c Call) plain(parameters ...string) bool {
	for name := range c.request.URL.Query() {
		if name != "x-id" && !slices.Contains(parameters, name) {
			return false
		}
	}
	for name := range c.request.Header {
		for _, special := range []string{"X-Amz-Copy-Source", "X-Amz-Acl", "X-Amz-Grant-", "X-Amz-Tagging", "X-Amz-Object-Lock-"} {
			if strings.HasPrefix(name, special) {
				return false
			}
		}
	}
	return true
}

func (c Call) s3Needs() ([]Need, error) {
	bucket, key := c.object()
	method, query := c.request.Method, c.request.URL.Query()
	on := func(action, key string) Need { return Need{Action: action, Resource: s3ARN + bucket + "/" + key} }
	switch {
	case key != "" && c.plain():
		switch method {
		case http.MethodGet, http.MethodHead:
			return []Need{on("s3:GetObject", key)}, nil
		case http.MethodDelete:
			return []Need{on("s3:DeleteObject", key)}, nil
		case http.MethodPut:
			if c.request.Header.Get("If-Match") != "" {
				return []Need{on("s3:PutObject", key), on("s3:GetObject", key)}, nil
			}
			return []Need{on("s3:PutObject", key)}, nil
		}
	case key == "" && method == http.MethodGet && query.Has("list-type") &&
		c.plain("list-type", "prefix", "start-after", "max-keys", "continuation-token", "delimiter", "encoding-type"):
		n := Need{Action: "s3:ListBucket", Resource: s3ARN + bucket}
		if query.Has("prefix") {
			n.Context = map[string]string{prefixKey: query.Get("prefix")}
		}
		return []Need{n}, nil
	case key == "" && method == http.MethodPost && query.Has("delete") && c.plain("delete"):
		var in struct {
			Object []struct {
				Key     string
				Version string `xml:"VersionId"`
			}
		}
		err := xml.Unmarshal(c.body, &in)
		var needs []Need
		for _, o := range in.Object {
			action := "s3:DeleteObject"
			if o.Version != "" {
				action += "Version"
			}
			needs = append(needs, on(action, o.Key))
		}
		return needs, err
	}
	return nil, nil
}

// NeedsIfMissing returns what the caller also needs if the response is 404. S3 tells only those who
// may list a bucket that an object is missing; others get 403. A read carries no s3:prefix.
func (c Call) NeedsIfMissing() []Need {
	bucket, key := c.object()
	if c.Service != "s3" || key == "" || (c.request.Method != http.MethodGet && c.request.Method != http.MethodHead) {
		return nil
	}
	return []Need{{Action: "s3:ListBucket", Resource: s3ARN + bucket}}
}

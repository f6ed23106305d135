package export

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
)

// postQuery returns the body of a POST as the query by which Webrecorder's tools tell it from other requests to its URL.
func postQuery(contentType string, body []byte) string {
	mime, _, _ := strings.Cut(contentType, ";")
	if (mime != "application/json" && mime != "text/plain") || !json.Valid(body) {
		return "__wb_post_data=" + base64.StdEncoding.EncodeToString(body)
	}
	f := flattener{json: json.NewDecoder(bytes.NewReader(body)), uses: map[string]int{}}
	f.json.UseNumber()
	f.value("")
	return strings.NewReplacer("%2A", "*", "~", "%7E").Replace(strings.Join(f.pairs, "&"))
}

// flattener turns the leaves of valid JSON into parameters, each named by its nearest key.
type flattener struct {
	json  *json.Decoder
	uses  map[string]int
	pairs []string
}

func (f *flattener) next() json.Token {
	token, _ := f.json.Token() // the text is valid
	return token
}

func (f *flattener) value(key string) {
	switch token := f.next(); token {
	case json.Delim('{'), json.Delim('['):
		for f.json.More() {
			if token == json.Delim('{') {
				key = fmt.Sprint(f.next())
			}
			f.value(key)
		}
		f.next()
	case "":
	default:
		f.uses[key]++
		if n := f.uses[key]; n > 1 {
			key = fmt.Sprintf("%s.%d_", key, n)
		}
		text := "null"
		if token != nil {
			text = fmt.Sprint(token)
		}
		f.pairs = append(f.pairs, url.QueryEscape(key)+"="+url.QueryEscape(text))
	}
}

// lookupURL returns the URL under which a replayer looks for a capture.
func (c *capture) lookupURL() string {
	if c.method == "" {
		return c.url
	}
	address, query, _ := strings.Cut(c.url, "?")
	return address + "?" + strings.TrimPrefix(query+"&__wb_method="+c.method+"&"+c.posted, "&")
}

package sitemap

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"sync"
)

var feedVersion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"version"\s*:\s*"https?:\\?/\\?/(?:www\.)?jsonfeed\.org\\?/version`)
})

// IsJSONFeed reports whether body is a JSON Feed, by its media type or by a version near its start.
func IsJSONFeed(mime string, body []byte) bool {
	head := bytes.TrimLeft(body[:min(len(body), sniffSize)], "\ufeff \t\r\n")
	return bytes.HasPrefix(head, []byte("{")) && (mime == "application/feed+json" || feedVersion().Match(head))
}

func isObject(text *bufio.Reader) bool {
	head, _ := text.Peek(text.Size()) // a shorter file gives what it has
	return bytes.HasPrefix(bytes.TrimSpace(head), []byte("{"))
}

// A lenient is a JSON string. Any other value reads as "", so that it does not cost the rest of the feed.
type lenient string

func (l *lenient) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return nil
	}
	return json.Unmarshal(data, (*string)(l))
}

// readJSONFeed decodes one item at a time, so a feed that breaks off keeps its whole items.
func readJSONFeed(text io.Reader, list *listing) error {
	decoder := json.NewDecoder(text)
	_, err := decoder.Token()
	for err == nil && !list.Cut && decoder.More() {
		var key json.Token
		if key, err = decoder.Token(); err != nil {
			break
		}
		if key == "items" {
			list.Feed = true
			err = readItems(decoder, list)
			continue
		}
		var value lenient
		err = decoder.Decode(&value)
		switch {
		case key == "title":
			list.setTitle(string(value))
		case key == "next_url" && value != "":
			list.Next, _ = list.resolver.Link(string(value))
		}
	}
	if err == nil && !list.Feed {
		return errors.New("it is JSON without items")
	}
	return err
}

func readItems(decoder *json.Decoder, list *listing) error {
	if start, err := decoder.Token(); start != json.Delim('[') {
		return err
	}
	for !list.Cut && decoder.More() {
		var item struct {
			ID        lenient `json:"id"`
			URL       lenient `json:"url"`
			Published lenient `json:"date_published"`
			Modified  lenient `json:"date_modified"`
		}
		err := decoder.Decode(&item)
		if _, noObject := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !noObject {
			return err
		}
		if item.URL == "" && isAbsolute(string(item.ID)) {
			item.URL = item.ID
		}
		modified := parseTime(string(cmp.Or(item.Modified, item.Published)))
		list.add(list.resolver, Entry{URL: string(item.URL), Modified: modified})
	}
	if list.Cut {
		return nil
	}
	_, err := decoder.Token()
	return err
}

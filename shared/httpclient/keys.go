package httpclient

import (
	"bytes"
	"slices"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/seeds"
)

// keyMarker replaces the keys of seeds in a response with their marks. Unlike redaction, that keeps a link which
// repeats a key followable.
type keyMarker []markedKey

type markedKey struct {
	secret
	mark []byte
}

func newKeyMarker(keys []seeds.Key) (all keyMarker) {
	for _, key := range keys {
		// A short value can occur by chance, so it matches only after its name.
		name := ""
		if len(key.Plain()) < config.MinSecret {
			name = key.Name + "="
		}
		for _, value := range slices.Compact([]string{key.Value, key.Plain()}) {
			all = append(all, markedKey{newSecret(name + value), []byte(name + key.Mark)})
		}
	}
	slices.SortStableFunc(all, func(a, b markedKey) int { return len(b.value) - len(a.value) })
	return all
}

func (m keyMarker) mark(text []byte) []byte {
	for _, key := range m {
		if bytes.Contains(text, key.anchor) {
			text = key.pattern().ReplaceAllLiteral(text, key.mark)
		}
	}
	return text
}

func (m keyMarker) markText(text string) string { return string(m.mark([]byte(text))) }

// markBody redacts instead in a binary file, whose offsets must not move. In a truncated body it also redacts the start
// of a key at the end.
func (m keyMarker) markBody(body []byte, binary, cut bool) []byte {
	if !binary {
		body = m.mark(body)
		if !cut {
			return body
		}
	}
	for _, key := range m {
		secrets{key.secret}.redact(body, cut)
	}
	return body
}

func isBinary(body []byte) bool {
	head := body[:min(len(body), headSize)]
	return bytes.IndexByte(head, 0) >= 0 || bytes.Contains(head, []byte("%PDF-"))
}

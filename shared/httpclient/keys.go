package httpclient

import (
	"bytes"
	"net/http"
	"slices"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/seeds"
)

// echoes finds the keys of seeds in an answer. Where it can, it writes their marks and no filler, so
// that a link which repeats a key can still be followed.
type echoes []echo

type echo struct {
	secret
	mark []byte
}

func newEchoes(keys []seeds.Key) (all echoes) {
	for _, key := range keys {
		// A short value turns up by chance, but not after its name.
		name := ""
		if len(key.Plain()) < config.MinSecret {
			name = key.Name + "="
		}
		for _, value := range slices.Compact([]string{key.Value, key.Plain()}) {
			all = append(all, echo{newSecret(name + value), []byte(name + key.Mark)})
		}
	}
	slices.SortStableFunc(all, func(a, b echo) int { return len(b.value) - len(a.value) })
	return all
}

func (e echoes) mark(text []byte) []byte {
	for _, echo := range e {
		if bytes.Contains(text, echo.anchor) {
			text = echo.pattern().ReplaceAllLiteral(text, echo.mark)
		}
	}
	return text
}

func (e echoes) markHeader(header http.Header) {
	if len(e) == 0 {
		return
	}
	for _, values := range header {
		for i, value := range values {
			values[i] = string(e.mark([]byte(value)))
		}
	}
}

// markBody fills where a mark would move the offsets of a binary file, and where a cut has left part of a key.
func (e echoes) markBody(body []byte, cut bool) []byte {
	if head := body[:min(len(body), headSize)]; bytes.IndexByte(head, 0) < 0 && !bytes.Contains(head, []byte("%PDF-")) {
		if body = e.mark(body); !cut {
			return body
		}
	}
	for _, echo := range e {
		secrets{echo.secret}.blank(body, cut)
	}
	return body
}

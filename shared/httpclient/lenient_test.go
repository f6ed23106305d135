package httpclient

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
)

// malformed responses all have the body "hello" and the header "X: y z".
var malformed = map[string]string{
	"length twice":      "HTTP/1.1 200 OK\r\nX: y z\r\nContent-Length: 5\r\nContent-Length: 5\r\n\r\nhello",
	"length as a list":  "HTTP/1.1 200 OK\r\nX: y z\r\nContent-Length: 5, 05\r\n\r\nhello",
	"length is no size": "HTTP/1.1 200 OK\r\nX: y z\r\nContent-Length: -1\r\n\r\nhello",
	"no colon":          "HTTP/1.1 200 OK\r\nPHP Warning in line 3\r\n continued\r\nX: y z\r\n\r\nhello",
	"bad names":         "HTTP/1.1 200 OK\r\n: empty\r\nBad Name: 1\r\nN\xe4me: 1\r\nX : y z\r\n\r\nhello",
	"control byte":      "HTTP/1.1 200 OK\r\nX: y\x00z\r\n\r\nhello",
	"folded":            "HTTP/1.1 200 OK\r\n indented: first\r\nX: y\r\n\tz\r\n\r\nhello",
	"bare line feeds":   "\r\n\nhttp/1.1  200\nX: y z\n\nhello",
	"odd version":       "HTTP/2 200 OK\r\nX: y z\r\n\r\nhello",
	"chunked twice":     "HTTP/1.1 200 OK\r\nX: y z\r\nTransfer-Encoding: Chunked, chunked\r\nContent-Length: 2\r\n\r\n5\r\nhello\r\n0\r\n\r\n",
	"identity":          "HTTP/1.1 200 OK\r\nX: y z\r\nTransfer-Encoding: identity\r\n\r\nhello",
	"early hints":       "HTTP/1.1 103 Early Hints\r\nbad\r\n\r\nHTTP/1.1 200 OK\r\nbad\r\nX: y z\r\n\r\nhello",
	"long line":         "HTTP/1.1 200 OK\r\nPolicy: " + strings.Repeat("a", 100_000) + "\r\nX: y z\r\n\r\nhello",
}

func TestHeadsThatBrowsersTolerate(t *testing.T) {
	c := newClient(t, nil)
	for name, raw := range malformed {
		got, err := c.Get(t.Context(), Request{URL: serveOnce(t, raw), Private: true})
		if err != nil || got.Status != 200 || string(got.Body) != "hello" || got.Header.Get("X") != "y z" {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestEachResponseOnAKeptConnectionIsRepaired(t *testing.T) {
	const body = "HTTP/1.1 500 not a head\r\nbad\r\n\r\n"
	base := serveRaw(t, func(w io.Writer, _ string) bool {
		_, _ = io.WriteString(w, "HTTP/1.1 200 OK\r\nbad\r\nContent-Length: 32\r\n\r\n")
		_, _ = io.WriteString(w, body)
		return true
	})
	c := newClient(t, nil)
	for range 20 {
		if got := mustGet(t, c, Request{URL: base}); string(got.Body) != body {
			t.Fatalf("got %q", got.Body)
		}
	}
}

func TestSurplusIsNotTheNextResponse(t *testing.T) {
	const surplus = "HTTP/1.1 500 Forged\r\nContent-Length: 0\r\n\r\n"
	var logged bytes.Buffer
	log.SetOutput(&logged)
	for raw, want := range map[string]string{
		"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok":          "200 ok",
		"HTTP/1.1 304 Not Modified\r\nContent-Length: 99\r\n\r\n": "304 ",
	} {
		base := serveRaw(t, func(w io.Writer, _ string) bool { _, _ = io.WriteString(w, raw+surplus); return true })
		c := newClient(t, nil)
		for range 50 {
			if got := mustGet(t, c, Request{URL: base}); fmt.Sprintf("%d %s", got.Status, got.Body) != want {
				t.Fatalf("got %+v, want %s", got, want)
			}
		}
	}
	if log.SetOutput(io.Discard); strings.Contains(logged.String(), "Forged") {
		t.Errorf("logged %s", &logged)
	}
}

func TestHeaderSizeLimit(t *testing.T) {
	for _, piece := range []string{"a", "X: y\r\n", "\r\nHTTP/1.1 100 Go on\r\n"} {
		base := serveOnce(t, "HTTP/1.1 100 Go on\r\n"+strings.Repeat(piece, 4*maxHeaderSize/len(piece)))
		got, err := newClient(t, nil).Get(t.Context(), Request{URL: base, Private: true})
		if !errors.Is(err, ErrTooLarge) || got.Status != 0 {
			t.Errorf("%q: got %v", piece, err)
		}
	}
}

type replay struct {
	net.Conn
	from io.Reader
}

func (r replay) Read(p []byte) (int, error) { return r.from.Read(p) }

func FuzzLenient(f *testing.F) {
	for _, raw := range malformed {
		f.Add([]byte(raw[:min(len(raw), 200)]))
	}
	repaired := func(from io.Reader) ([]byte, error) {
		conn := &lenientConn{Conn: replay{from: from}}
		conn.awaitingHead.Store(true)
		return io.ReadAll(conn)
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		whole, err := repaired(bytes.NewReader(raw))
		if slow, _ := repaired(iotest.OneByteReader(bytes.NewReader(raw))); !bytes.Equal(whole, slow) {
			t.Fatalf("read at once %q, by the byte %q", whole, slow)
		}
		if err != nil || len(whole) == 0 {
			return
		}
		parsed, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(whole)), nil)
		if err == nil {
			parsed.Body.Close()
		} else if !strings.Contains(err.Error(), "multiple Content-Length") {
			t.Fatalf("net/http refuses %q: %v", whole, err)
		}
	})
}

package warc

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func sample() Response {
	body := []byte("<p>hello</p>")
	return Response{
		ID: ID("one"), URL: "http://a.example/x?y=|", Date: time.Date(2030, 1, 2, 4, 4, 5, 6e6, time.FixedZone("", 3600)),
		IP: "192.0.2.7", Status: 200, Body: body, Digest: Digest(body),
		Header: http.Header{
			"Content-Type": {"text/html"}, "Link": {"<a>", "<b>"},
			"Content-Encoding": {"br"}, "transfer-encoding": {"chunked"}, "Content-Length": {"7"},
		},
	}
}

func inflate(t *testing.T, record []byte) string {
	t.Helper()
	in := bytes.NewReader(record)
	zip, err := gzip.NewReader(in)
	if err != nil {
		t.Fatal(err)
	}
	zip.Multistream(false)
	text, err := io.ReadAll(zip)
	if err != nil || in.Len() > 0 {
		t.Fatalf("not one gzip member: %v", err)
	}
	return string(text)
}

func TestNames(t *testing.T) {
	if got := Digest([]byte("abc")); got != "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" {
		t.Errorf("got %s", got)
	}
	if got := ID("http://python.org/"); got != "<urn:uuid:4c565f0d-3f5a-5890-b41b-20cf47701c5e>" {
		t.Errorf("got %s", got)
	}
}

func TestRecordText(t *testing.T) {
	r := sample()
	const httpHead = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nLink: <a>\r\nLink: <b>\r\nContent-Length: 12\r\n\r\n"
	common := "WARC-Record-ID: " + r.ID + "\r\nWARC-Target-URI: http://a.example/x?y=|\r\nWARC-Date: 2030-01-02T03:04:05.006Z\r\n" +
		"WARC-IP-Address: 192.0.2.7\r\nWARC-Payload-Digest: " + r.Digest + "\r\nContent-Type: application/http; msgtype=response\r\n"
	want := fmt.Sprintf("WARC/1.1\r\nWARC-Type: response\r\n%sContent-Length: %d\r\n\r\n%s<p>hello</p>\r\n\r\n", common, len(httpHead)+12, httpHead)
	if diff := cmp.Diff(want, inflate(t, Encode(r))); diff != "" {
		t.Error(diff)
	}

	of := Original{ID: ID("first"), URL: "http://a.example/", Date: time.Date(2029, 1, 1, 0, 0, 0, 0, time.UTC)}
	want = fmt.Sprintf("WARC/1.1\r\nWARC-Type: revisit\r\n%sWARC-Profile: %s\r\nWARC-Truncated: length\r\nWARC-Refers-To: %s\r\nWARC-Refers-To-Target-URI: http://a.example/\r\n"+
		"WARC-Refers-To-Date: 2029-01-01T00:00:00Z\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", common,
		"http://netpreserve.org/warc/1.1/revisit/identical-payload-digest", of.ID, len(httpHead), httpHead)
	head, err := DecodeHead(Encode(r))
	if err != nil || head.Body != nil {
		t.Fatalf("got %+v, %v", head, err)
	}
	for _, from := range []Response{r, head} {
		if diff := cmp.Diff(want, inflate(t, EncodeRevisit(from, of))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestRequestAndInfoText(t *testing.T) {
	r := sample()
	block := "GET /x?y=| HTTP/1.1\r\nHost: a.example\r\nAccept: */*\r\n\r\n"
	want := fmt.Sprintf("WARC/1.1\r\nWARC-Type: request\r\nWARC-Record-ID: %s\r\nWARC-Target-URI: http://a.example/x?y=|\r\n"+
		"WARC-Date: 2030-01-02T03:04:05.006Z\r\nWARC-IP-Address: 192.0.2.7\r\nWARC-Concurrent-To: %s\r\n"+
		"Content-Type: application/http; msgtype=request\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", ID("request "+r.ID), r.ID, len(block), block)
	if diff := cmp.Diff(want, inflate(t, EncodeRequest(r, http.Header{"Accept": {"*/*"}}))); diff != "" {
		t.Error(diff)
	}

	block = "software: weft\r\nformat: WARC File Format 1.1\r\nisPartOf: news\r\nrobots: obey\r\n"
	want = fmt.Sprintf("WARC/1.1\r\nWARC-Type: warcinfo\r\nWARC-Record-ID: %s\r\nWARC-Date: 2030-01-02T03:04:05.006Z\r\n"+
		"Content-Type: application/warc-fields\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", r.ID, len(block), block)
	if diff := cmp.Diff(want, inflate(t, EncodeInfo(Info{ID: r.ID, Date: r.Date, Source: "news"}))); diff != "" {
		t.Error(diff)
	}
}

func TestHostileHeadersForgeNoLine(t *testing.T) {
	r := sample()
	r.URL += "\r\nWARC-Type: forged"
	r.Header = http.Header{"X": {"a\r\n\r\nforged\x00"}, "Y\r\nforged": {"1"}, "": {"forged"}}
	got, err := Decode(Encode(r))
	if err != nil || !bytes.Equal(got.Body, r.Body) || !cmp.Equal(got.Header, http.Header{"X": {"a    forged "}, "Content-Length": {"12"}}) {
		t.Errorf("got %+v, %v", got, err)
	}
	if strings.Count(inflate(t, Encode(r)), "\nWARC-Type") != 1 {
		t.Error("the URL forged a line")
	}
}

func TestDamageIsFound(t *testing.T) {
	r := sample()
	record := Encode(r)
	for n := range len(record) {
		if _, err := Decode(record[:n]); err == nil {
			t.Fatalf("cut to %d bytes, it still decodes", n)
		}
		flipped := bytes.Clone(record)
		flipped[n] ^= 0x10
		if got, err := Decode(flipped); err == nil && (!bytes.Equal(got.Body, r.Body) || got.URL != r.URL) {
			t.Fatalf("byte %d flipped gives %+v", n, got)
		}
	}
	if _, err := Decode(EncodeRevisit(r, Original{})); err == nil {
		t.Error("a revisit decodes as a response")
	}
	for _, length := range []string{"99999999999999", "-1", "3"} {
		var forged bytes.Buffer
		zip := gzip.NewWriter(&forged)
		fmt.Fprint(zip, strings.Replace(inflate(t, record), "Content-Length: ", "Content-Length: "+length+"\r\nX: ", 1))
		zip.Close()
		if _, err := Decode(forged.Bytes()); err == nil || !strings.Contains(err.Error(), "Content-Length") {
			t.Errorf("length %s: got %v", length, err)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("Server", "x", []byte("body\r\n\r\n"), uint16(200), false)
	f.Add("a b", strings.Repeat("\xe9\n", 5000), []byte{}, uint16(999), true)
	f.Add("", "", Encode(sample()), uint16(0), false)
	f.Fuzz(func(t *testing.T, name, value string, body []byte, status uint16, truncated bool) {
		_, _ = Decode(body) // any bytes at all must not panic
		r := sample()
		r.Header, r.Body, r.Digest = http.Header{http.CanonicalHeaderKey(name): {value}}, body, ""
		r.Status, r.Truncated = int(status%1000), truncated
		record := Encode(r)
		got, err := Decode(record)
		if err != nil || !bytes.Equal(got.Body, body) || got.Digest != Digest(body) || len(got.Header) > 2 ||
			got.ID != r.ID || got.URL != r.URL || !got.Date.Equal(r.Date) || got.Status != r.Status || got.Truncated != truncated {
			t.Fatalf("got %+v, %v", got, err)
		}
		if !bytes.Equal(Encode(r), record) {
			t.Fatal("encoding again gives other bytes")
		}
	})
}

func BenchmarkPage(b *testing.B) {
	r, random := sample(), rand.New(rand.NewPCG(1, 2))
	for r.Body = nil; len(r.Body) < 40_000; {
		r.Body = fmt.Appendf(r.Body, `<li><a href="/docs/%x.html">Chapter %d</a> of the manual</li>`, random.Uint32(), random.IntN(100))
	}
	record := Encode(r)
	for name, step := range map[string]func(){
		"Encode":     func() { Encode(r) },
		"Decode":     func() { _, _ = Decode(record) },
		"DecodeHead": func() { _, _ = DecodeHead(record) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				step()
			}
		})
	}
}

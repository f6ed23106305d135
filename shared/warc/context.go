package warc

import (
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Info is a warcinfo record, which describes the records up to the next one.
type Info struct {
	ID   string
	Date time.Time
	// Source is the crawl that the records are part of.
	Source string
	// Filename is left empty where the file may be joined to others.
	Filename string
}

// EncodeInfo returns i as a record.
func EncodeInfo(i Info) []byte {
	head := beginHead("warcinfo", i.ID)
	head = field(head, "WARC-Date", date(i.Date))
	head = optionalField(head, "WARC-Filename", i.Filename)
	head = field(head, "Content-Type", "application/warc-fields")

	block := field(nil, "software", "weft")
	block = field(block, "format", "WARC File Format 1.1")
	block = field(block, "isPartOf", i.Source)
	return pack(head, field(block, "robots", "obey"), nil)
}

// EncodeRequest returns the record of the GET, with the given headers, that produced r.
func EncodeRequest(r Response, header http.Header) []byte {
	return encodeRequest(r, "GET", header, nil)
}

// EncodePost is EncodeRequest for a POST.
func EncodePost(r Response, header http.Header, body []byte) []byte {
	sized := http.Header{"Content-Length": {strconv.Itoa(len(body))}}
	maps.Copy(sized, header)
	return encodeRequest(r, "POST", sized, body)
}

func encodeRequest(r Response, method string, header http.Header, body []byte) []byte {
	head := captureHead("request", ID("request "+r.ID), r)
	head = field(head, "WARC-Concurrent-To", r.ID)
	head = field(head, "Content-Type", "application/http; msgtype=request")

	_, rest, _ := strings.Cut(r.URL, "://")
	host, target, _ := strings.Cut(rest, "/")
	block := field(fmt.Appendf(nil, "%s /%s HTTP/1.1"+crlf, method, target), "Host", host)
	return pack(head, append(httpFields(block, header), crlf...), body)
}

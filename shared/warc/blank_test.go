package warc_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"net/textproto"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/warc"
)

func TestBlankHasAnySize(t *testing.T) {
	id, at := warc.ID("a"), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	smallest := len(warc.Encode(warc.Response{ID: id, URL: "http://a/", Date: at, Status: 204}))
	// Around the sizes at which the length gains a digit, or the member a block.
	for _, span := range [][2]int{{smallest, 1300}, {65_545, 65_575}, {131_085, 131_115}, {3_000_000, 3_000_000}} {
		for size := span[0]; size <= span[1]; size++ {
			member, err := warc.Blank(id, at, size)
			if err != nil || len(member) != size {
				t.Fatalf("size %d gave %d bytes, %v", size, len(member), err)
			}
			zip, err := gzip.NewReader(bytes.NewReader(member))
			if err != nil {
				t.Fatal(err)
			}
			text := textproto.NewReader(bufio.NewReader(zip))
			first, _ := text.ReadLine()
			fields, _ := text.ReadMIMEHeader()
			length, _ := strconv.Atoi(fields.Get("Content-Length"))
			rest, err := io.ReadAll(text.R)
			if err != nil || first != "WARC/1.1" || fields.Get("WARC-Type") != "metadata" || string(rest) != strings.Repeat(" ", length)+"\r\n\r\n" {
				t.Fatalf("size %d gave %q %v with %d more bytes, %v", size, first, fields, len(rest), err)
			}
		}
	}
	if _, err := warc.Blank(id, at, 100); err == nil {
		t.Error("a record fitted in 100 bytes")
	}
}

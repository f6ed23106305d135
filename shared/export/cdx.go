package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/zeebo/xxh3"
)

// blockLines is the number of lines in a gzip member of the index. A replayer loads one at a time.
const blockLines = 1024

// cdxIndex holds the lines of a CDXJ index until they can be sorted.
type cdxIndex struct {
	lines sorter
	// A revisit is listed only if the archive holds its body, which may have been purged or have expired.
	// payloads has a line for each response, with a hash of its URL and digest, and a line for each revisit,
	// with the same hash and then its index line. Once sorted, each revisit follows its response.
	payloads sorter
	json     jsonEncoder
}

func newCDXIndex() *cdxIndex {
	return &cdxIndex{lines: sorter{limit: sortBytes}, payloads: sorter{limit: sortBytes}}
}

func (x *cdxIndex) close() {
	x.lines.close()
	x.payloads.close()
}

func (x *cdxIndex) add(c *capture) error {
	if c.status == "304" {
		// It would replay as an empty page, in place of the capture that it confirms.
		return nil
	}
	mime := cmp.Or(strings.ToLower(strings.TrimSpace(c.mime)), "unk")
	if c.refersTo != "" {
		mime = "warc/revisit"
	}
	entry, err := x.json.encode(struct {
		URL      string `json:"url"`
		MIME     string `json:"mime"`
		Status   string `json:"status"`
		Digest   string `json:"digest"`
		Length   int64  `json:"length,string"`
		Offset   int64  `json:"offset,string"`
		Filename string `json:"filename"`
	}{c.url, mime, c.status, c.digest, c.length, c.offset, path.Base(archivePath)})
	if err != nil {
		return err
	}
	stamp := strings.Replace(c.date.UTC().Format("20060102150405.000"), ".", "", 1)
	line := searchKey(c.url) + " " + stamp + " " + string(entry) + "\n"
	payload := strconv.FormatUint(xxh3.HashString(cmp.Or(c.refersTo, c.url)+" "+c.digest), 36)
	if c.refersTo != "" {
		return x.payloads.add(payload + " " + line)
	}
	return errors.Join(x.payloads.add(payload+"\n"), x.lines.add(line))
}

// listRevisits adds the lines of the revisits whose bytes the archive holds.
func (x *cdxIndex) listRevisits() error {
	var held string
	return x.payloads.each(func(entry string) error {
		switch payload, line, revisit := strings.Cut(entry, " "); {
		case !revisit:
			held = strings.TrimSuffix(entry, "\n")
		case payload == held:
			return x.lines.add(line)
		}
		return nil
	})
}

// writeBlocks writes the sorted index, and returns the directory of its blocks.
func (x *cdxIndex) writeBlocks(out *hashingWriter) ([]byte, error) {
	if err := x.listRevisits(); err != nil {
		return nil, err
	}
	name := path.Base(blocksPath)
	directory := fmt.Appendf(nil, `!meta 0 {"format":"cdxj-gzip-1.0","filename":%q}`+"\n", name)
	member := gzip.NewWriter(nil)
	var block []string
	flush := func() error {
		start := out.size
		member.Reset(out)
		_, err := io.WriteString(member, strings.Join(block, ""))
		err = errors.Join(err, member.Close())
		first, _, _ := strings.Cut(block[0], " {")
		directory = fmt.Appendf(directory, `%s {"offset":%d,"length":%d,"filename":%q}`+"\n",
			first, start, out.size-start, name)
		block = block[:0]
		return err
	}
	err := x.lines.each(func(line string) error {
		block = append(block, line)
		if len(block) < blockLines {
			return nil
		}
		return flush()
	})
	if err == nil && len(block) > 0 {
		err = flush()
	}
	return directory, err
}

// searchKey returns a canonical URL's SURT. It must be the one that Webrecorder's tools compute, or
// they look in the wrong block.
func searchKey(address string) string {
	address = strings.ReplaceAll(address, " ", "%20")
	scheme, rest, _ := strings.Cut(strings.ToLower(address), "://")
	if scheme != "http" && scheme != "https" {
		return address
	}
	authority, target, _ := strings.Cut(rest, "/")
	host, port := splitPort(authority)
	labels := strings.Split(host, ".")
	if len(labels) > 1 && strings.TrimRight(labels[0], "0123456789") == "www" {
		labels = labels[1:]
	}
	slices.Reverse(labels)
	key := strings.Join(labels, ",")
	if port != "" {
		key += ":" + port
	}
	target, query, _ := strings.Cut(target, "?")
	if query != "" {
		target += "?" + strings.Join(slices.Sorted(strings.SplitSeq(query, "&")), "&")
	}
	return key + ")/" + target
}

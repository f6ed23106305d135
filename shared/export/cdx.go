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

	"github.com/weftcrawl/weft/shared/query/catalog/lsm"
)

// blockLines is the number of lines in a gzip member of the index. A replayer loads one at a time.
const blockLines = 1024

// cdxIndex sorts the lines of a CDXJ index on disk, as keys. Each has its record's offset, so no two are equal.
type cdxIndex struct {
	db    *lsm.DB
	lines lsm.Map[bool]
	// A revisit is listed only if the archive holds its body, which may have been purged or have expired. bodies has
	// a hash of each response's URL and digest, and revisits has that hash followed by each revisit's line.
	bodies, revisits lsm.Map[bool]
	json             jsonEncoder
}

func newCDXIndex(db *lsm.DB) *cdxIndex {
	set := lsm.Scratch[bool]
	return &cdxIndex{db: db, lines: set(db), bodies: set(db), revisits: set(db)}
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
		Method   string `json:"method,omitzero"`
		Posted   string `json:"requestBody,omitzero"`
	}{c.url, mime, c.status, c.digest, c.length, c.offset, path.Base(archivePath), c.method, c.posted})
	if err != nil {
		return err
	}
	stamp := strings.Replace(c.date.UTC().Format("20060102150405.000"), ".", "", 1)
	line := searchKey(c.lookupURL()) + " " + stamp + " " + string(entry) + "\n"
	body := strconv.FormatUint(xxh3.HashString(cmp.Or(c.refersTo, c.url)+" "+c.digest), 36)
	if c.refersTo != "" {
		x.revisits.Set(body+" "+line, true)
	} else {
		x.bodies.Set(body, true)
		x.lines.Set(line, true)
	}
	return x.db.Err()
}

// writeBlocks writes the sorted index, and returns the directory of its blocks.
func (x *cdxIndex) writeBlocks(out *hashingWriter) ([]byte, error) {
	x.db.Flush()
	for revisit := range x.revisits.All() {
		if body, line, _ := strings.Cut(revisit, " "); x.bodies.Get(body) {
			x.lines.Set(line, true)
		}
	}
	x.db.Flush()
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
	for line := range x.lines.All() {
		if len(block) == blockLines {
			if err := flush(); err != nil {
				return nil, err
			}
		}
		block = append(block, line)
	}
	if x.db.Err() != nil || len(block) == 0 {
		return directory, x.db.Err()
	}
	err := flush()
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

package office

import (
	"archive/zip"
	"fmt"
	"path"
	"strings"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

const (
	// maxParts bounds the entries of an archive, and how many times one is opened.
	maxParts = 20_000
	// maxUnpacked bounds the bytes of the parts that are read. Pictures and other media never are.
	maxUnpacked   = 64 << 20
	maxDepth      = 256
	maxAttributes = 1000

	// A file may take baseAllowance bytes of memory, and allowancePerByte more for each byte of its markup.
	baseAllowance    = 16 << 20
	allowancePerByte = 50
	maxAllowance     = 256 << 20
)

// The bytes that each thing holds. A byte of text is also in each rendering, and in its buffer.
const (
	elementCost   = 112
	attributeCost = 64
	nodeCost      = 128
	textCost      = 7
	linkCost      = 1024
	listCost      = 1024
)

var (
	errParts      = tooMany("office_parts", maxParts, "parts")
	errUnpacked   = tooMany("office_size", maxUnpacked>>20, "MiB once it is unpacked")
	errDepth      = tooMany("nesting", maxDepth, "elements inside each other")
	errAttributes = tooMany("attributes", maxAttributes, "attributes in one tag")
)

func tooMany(rule string, limit int, what string) error {
	return &dom.LimitError{Rule: rule, Detail: fmt.Sprintf("more than %d %s", limit, what)}
}

// Memory returns the most bytes that reading a file and rendering its tree hold, besides the file itself.
// Read refuses a file that would take more.
func Memory(data []byte) int {
	if a, err := openArchive(data); err == nil {
		return a.allowance
	}
	return 0
}

func allowance(files []*zip.File) int {
	var markup uint64
	for _, f := range files {
		switch strings.ToLower(path.Ext(f.Name)) {
		case ".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".emf", ".wmf", ".mp3", ".mp4", ".ttf", ".otf", ".bin":
		default:
			markup += min(f.UncompressedSize64, maxUnpacked)
		}
	}
	return int(min(baseAllowance+allowancePerByte*markup, maxAllowance))
}

// A budget counts the memory that a file takes, and keeps the first error. After an error nothing more is
// unpacked or added to the tree, so only a loop that the file's own size does not bound has to check it.
type budget struct {
	allowance, spent int
	err              error
}

func (b *budget) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// spend reports whether the reading may go on, with n more bytes.
func (b *budget) spend(n int) bool {
	if b.err == nil && n > b.allowance-b.spent {
		b.err = tooMany("office_size", b.allowance>>20, "MiB of memory for its content")
	}
	if b.err != nil {
		return false
	}
	b.spent += n
	return true
}

// release gives back bytes that are no longer held.
func (b *budget) release(n int) { b.spent -= n }

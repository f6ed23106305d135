// Package pdf reads the text and title of a PDF within a fixed budget of work.
// It imports nothing from the project.
//
// It finds objects by scanning the file and ignores the cross-reference table.
// So it reads damaged files, and no number in a file decides an allocation or a
// depth of recursion: failures of those kinds end a Go process, and cannot be
// recovered from.
package pdf

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is the text and metadata of a PDF.
type File struct {
	Title, Text string
	Pages       int
}

// The errors of Read.
var (
	ErrTooLarge  = errors.New("the PDF unpacks to more than can be read")
	ErrEncrypted = errors.New("the PDF needs a password, or a cipher that is not supported")
	ErrNoPages   = errors.New("the PDF is damaged: no pages were found")
)

const (
	maxWork   = 128 << 20 // bytes unpacked and bytes read, in all
	maxStream = 32 << 20
	maxHeld   = 96 << 20 // an estimate of the bytes kept: objects, their streams and fonts
	maxText   = 16 << 20
	maxDepth  = 32 // of arrays, dictionaries, references and the tree of pages
)

// A budget is the work and memory that a file may still use. Once it is spent, every loop ends early.
type budget struct{ work, held int }

func (b *budget) spent() bool { return b.work < 0 || b.held < 0 }

// Read returns the text of a PDF's pages, in the order in which it is drawn.
func Read(data []byte) (File, error) {
	d := &document{budget: budget{maxWork, maxHeld}, objects: map[ref]*object{}, fonts: map[ref]*font{}}
	if err := d.load(data); err != nil {
		return File{}, err
	}
	r := reader{document: d, seen: map[ref]bool{}}
	r.walk(d.dict(d.trailer["Root"])["Pages"], nil, 0)
	switch {
	case d.spent() || len(r.text) > maxText:
		return File{}, ErrTooLarge
	case r.pages == 0:
		return File{}, ErrNoPages
	}
	title, _ := d.resolve(d.dict(d.trailer["Info"])["Title"]).(string)
	return File{textString(title), strings.TrimSpace(string(r.text)), r.pages}, nil
}

// walk reads the pages under a node of the page tree.
func (r *reader) walk(node any, resources dict, depth int) {
	if id, ok := node.(ref); ok {
		if r.seen[id] {
			return
		}
		r.seen[id] = true
	}
	page := r.dict(node)
	r.work -= 16
	if page == nil || depth > maxDepth || r.spent() {
		return
	}
	if own := r.dict(page["Resources"]); own != nil {
		resources = own
	}
	if page["Kids"] != nil {
		for _, kid := range r.array(page["Kids"]) {
			r.walk(kid, resources, depth+1)
		}
		return
	}
	r.pages++
	// A page's streams are one program, which may be split anywhere.
	var program []byte
	for _, part := range r.array(page["Contents"]) {
		program = append(append(program, r.stream(part)...), '\n')
		if len(program) > maxStream {
			r.work = -1
			return
		}
	}
	r.run(program, resources, state{ctm: identity(), scale: 1}, 0)
	r.separate("\n\n")
}

// textString decodes a string that is outside any page, such as the title.
func textString(s string) string {
	if text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), s); utf8.ValidString(text) {
		return text
	}
	// x/text lacks PDFDocEncoding, which is Latin-1 but for these characters from 0x80 on.
	special := []rune("•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\ufffd€")
	var b bytes.Buffer
	for _, c := range []byte(s) {
		if i := int(c) - 0x80; i >= 0 && i < len(special) {
			b.WriteRune(special[i])
		} else {
			b.WriteRune(rune(c))
		}
	}
	return b.String()
}

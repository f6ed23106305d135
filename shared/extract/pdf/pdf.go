// Package pdf turns the glyphs of a PDF into an HTML tree of headings, paragraphs, lists and tables.
// It imports nothing from the project.
//
// The glyphs come from an Engine. Only the programs that parse import pdf/pdfium, which registers one,
// so that the others are spared its 9 MB.
package pdf

import (
	"context"
	"errors"

	"golang.org/x/net/html"
)

// A Glyph is a character and its place, in points. The axes turn with the text, so that X grows
// to the right along its line and Y grows upwards.
type Glyph struct {
	Rune rune
	// Spaced is set if white space comes before it.
	Spaced      bool
	Left, Right float64
	Style
}

func (g Glyph) middle() float64 { return (g.Left + g.Right) / 2 }

// Style is what the glyphs of one run share.
type Style struct {
	Baseline, Size float64
	// Angle is the direction of the line, in degrees.
	Angle      int16
	Bold, Mono bool
}

// A Page holds its glyphs in the order in which they are drawn, and the targets of its links.
type Page struct {
	Glyphs []Glyph
	Links  []string
}

// A Reader reads one file. It passes on each page, which is valid only during that call, and returns
// the entries of the file's information dictionary.
type Reader func(data []byte, each func(Page) error) (info map[string]string, err error)

// An Engine waits until a file can be read, and returns a Reader that works until ctx ends.
type Engine func(ctx context.Context) Reader

var engine Engine = func(context.Context) Reader {
	return func([]byte, func(Page) error) (map[string]string, error) {
		return nil, errors.New("this program is built without package pdfium")
	}
}

// Register sets the engine. It is for an init function.
func Register(e Engine) { engine = e }

// Start is the registered Engine. The caller must end ctx, which gives its turn to the next file.
func Start(ctx context.Context) Reader { return engine(ctx) }

// The errors of Read.
var (
	ErrTooLarge = errors.New("the PDF unpacks to more than can be read")
	ErrPassword = errors.New("the PDF needs a password")
	ErrCipher   = errors.New("the PDF is encrypted for a certificate or a plug-in")
	ErrDamaged  = errors.New("the PDF is damaged")
)

// EngineMemory is the most bytes that an engine may use for a file of the given size.
func EngineMemory(size int) int { return min(64<<20+30*size, 256<<20) }

// keptMemory bounds what Read holds of a file of the given size, and the output that is made of it.
func keptMemory(size int) int { return min(32<<20+40*size, 160<<20) }

// Memory is the most bytes that reading a file of the given size takes.
func Memory(size int) int { return size + EngineMemory(size) + keptMemory(size) }

// The bytes that each of these costs, from the page to the Markdown.
const (
	memoryPerByte = 8
	memoryPerLine = 300
	memoryPerCell = 300
	memoryPerLink = 100
)

// File is what a PDF says.
type File struct {
	Info
	Body  *html.Node
	Pages int
	// Links holds the targets of the links, as the file wrote them.
	Links []string
}

// Read lays out the text of a PDF.
func Read(read Reader, data []byte) (*File, error) {
	var pages [][]line
	file, room := &File{}, keptMemory(len(data))
	info, err := read(data, func(p Page) error {
		lines := linesOf(p.Glyphs, len(pages))
		for _, l := range lines {
			room -= memoryPerLine
			for _, c := range l.cells {
				room -= memoryPerCell + memoryPerByte*len(c.text)
			}
		}
		for _, link := range p.Links {
			room -= memoryPerLink + len(link)
		}
		if room < 0 {
			return ErrTooLarge
		}
		pages, file.Links = append(pages, lines), append(file.Links, p.Links...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	file.Info, file.Pages, file.Body = infoOf(info), len(pages), layOut(pages)
	return file, nil
}

func layOut(pages [][]line) *html.Node {
	body, words := bodyOf(pages), vocabularyOf(pages)
	dropRunningLines(pages, body)
	var lines []line
	for _, page := range pages {
		lines = append(lines, readingOrder(rowsOf(joinColumns(partColumns(page)), body, words))...)
	}
	return treeOf(blocksOf(lines, body, words), body)
}

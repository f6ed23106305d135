package media

import (
	"bytes"
	"errors"
	"image"
	_ "image/gif" // each of these registers its format with image
	_ "image/jpeg"
	_ "image/png"
	"strconv"
	"strings"

	_ "golang.org/x/image/bmp" // as above
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// ReadImage returns an image's size and format from its header. A format that Go cannot read is no
// error: it is named after mediaType, and has no size unless it is SVG.
func ReadImage(body []byte, mediaType string) (image.Config, string, error) {
	size, format, err := image.DecodeConfig(bytes.NewReader(body))
	if !errors.Is(err, image.ErrFormat) {
		return size, format, err
	}
	format, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(mediaType, "image/"), "x-"), "+")
	if format == "svg" {
		size = svgSize(body)
	}
	return size, format, nil
}

// svgSize reads a size in pixels, or failing that the viewBox.
func svgSize(body []byte) image.Config {
	t, ok := dom.NextTag(body, 0)
	for ok && string(t.Name) != "svg" {
		t, ok = dom.NextTag(body, t.End)
	}
	pixels := func(s string) int {
		if f, err := strconv.ParseFloat(strings.TrimSuffix(s, "px"), 64); err == nil && f > 0 && f < 1e9 {
			return int(f + 0.5)
		}
		return 0
	}
	var size, box image.Config
	for key, value := range t.Attrs(body) {
		switch s := string(value[:min(len(value), 100)]); string(key) {
		case "width":
			size.Width = pixels(s)
		case "height":
			size.Height = pixels(s)
		case "viewBox":
			if f := strings.Fields(strings.ReplaceAll(s, ",", " ")); len(f) == 4 {
				box.Width, box.Height = pixels(f[2]), pixels(f[3])
			}
		}
	}
	if size.Width == 0 || size.Height == 0 {
		return box
	}
	return size
}

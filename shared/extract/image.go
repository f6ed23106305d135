package extract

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

	"github.com/weftcrawl/weft/shared/extract/markup"
	"github.com/weftcrawl/weft/shared/extract/render"
)

// imageParser reads an image's header and never its pixels.
type imageParser struct{}

func (imageParser) claims(media string, _ []byte) bool { return strings.HasPrefix(media, "image/") }

func (imageParser) parse(in Input, _ Options) (*Document, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(in.Body))
	if errors.Is(err, image.ErrFormat) {
		// An image in a format that Go cannot read is still worth keeping.
		media := mediaType(in.ContentType, in.Body[:min(len(in.Body), sniffLen)])
		format, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(media, "image/"), "x-"), "+")
		if format == "svg" {
			config = svgSize(in.Body)
		}
	} else if err != nil {
		return nil, err
	}
	fields := map[string]any{"format": render.Fold(format)}
	if config.Width > 0 && config.Height > 0 {
		fields["width"], fields["height"] = config.Width, config.Height
	}
	return &Document{Fields: fields}, nil
}

// svgSize reads a size in pixels, or failing that the viewBox.
func svgSize(body []byte) image.Config {
	t, ok := markup.NextTag(body, 0)
	for ok && string(t.Name) != "svg" {
		t, ok = markup.NextTag(body, t.End)
	}
	pixels := func(s string) int {
		if f, err := strconv.ParseFloat(strings.TrimSuffix(s, "px"), 64); err == nil && f > 0 && f < 1e9 {
			return int(f + 0.5)
		}
		return 0
	}
	var size, box image.Config
	for key, value := range t.Attrs(body) {
		switch s := cut(string(value), 100); string(key) {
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

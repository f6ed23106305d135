package extract

import (
	"cmp"
	"strings"

	"github.com/weftcrawl/weft/shared/extract/markdown"
	"github.com/weftcrawl/weft/shared/extract/media"
)

func isImage(mime string, _ []byte) bool { return strings.HasPrefix(mime, "image/") }

func parseImage(in Input, _ Options) (*Document, error) {
	size, format, err := media.ReadImage(in.Body, mediaType(in.ContentType, in.Body))
	if err != nil {
		return nil, err
	}
	fields := map[string]any{"format": markdown.Fold(format)}
	if size.Width > 0 && size.Height > 0 {
		fields["width"], fields["height"] = size.Width, size.Height
	}
	return &Document{Fields: fields}, nil
}

func isVideo(mime string, _ []byte) bool {
	return strings.HasPrefix(mime, "video/") || mime == "application/mp4" || mime == "application/x-matroska"
}

func parseVideo(in Input, _ Options) (*Document, error) {
	info := media.ReadVideo(in.Body)
	_, subtype, _ := strings.Cut(mediaType(in.ContentType, in.Body), "/")
	fields := map[string]any{"format": cmp.Or(info.Format, markdown.Fold(strings.TrimPrefix(subtype, "x-")))}
	if info.Width > 0 && info.Height > 0 {
		fields["width"], fields["height"] = info.Width, info.Height
	}
	if info.Seconds > 0 {
		fields["duration"] = info.Seconds
	}
	for key, codec := range map[string]string{"video_codec": info.VideoCodec, "audio_codec": info.AudioCodec} {
		if name := cleanTitle(codec); name != "" {
			fields[key] = name
		}
	}
	return &Document{Title: info.Title, Fields: fields}, nil
}

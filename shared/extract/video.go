package extract

import (
	"cmp"
	"strings"

	"github.com/weftcrawl/weft/shared/extract/render"
	"github.com/weftcrawl/weft/shared/extract/video"
)

type videoParser struct{}

func (videoParser) claims(media string, _ []byte) bool {
	return strings.HasPrefix(media, "video/") || media == "application/mp4" || media == "application/x-matroska"
}

func (videoParser) parse(in Input, _ Options) (*Document, error) {
	info := video.Read(in.Body)
	_, subtype, _ := strings.Cut(mediaType(in.ContentType, in.Body[:min(len(in.Body), sniffLen)]), "/")
	fields := map[string]any{"format": cmp.Or(info.Format, render.Fold(strings.TrimPrefix(subtype, "x-")))}
	if info.Width > 0 && info.Height > 0 {
		fields["width"], fields["height"] = info.Width, info.Height
	}
	if info.Seconds > 0 {
		fields["duration"] = info.Seconds
	}
	for key, codec := range map[string]string{"video_codec": info.VideoCodec, "audio_codec": info.AudioCodec} {
		if codec = cleanTitle(codec); codec != "" {
			fields[key] = codec
		}
	}
	return &Document{Title: info.Title, Fields: fields}, nil
}

package pdf

import (
	"bytes"
	"compress/flate"
	"encoding/ascii85"
	"io"

	"golang.org/x/image/tiff/lzw"
)

// filterCost is what setting up a decoder costs, as so many bytes of work.
const filterCost = 2 << 10

// stream returns the decoded contents of a stream: nothing if a filter is
// unknown, and the readable start if it is damaged.
func (d *document) stream(v any) []byte {
	id, _ := v.(ref)
	o, header := d.objects[id], d.dict(id)
	if o == nil || d.spent() {
		return nil
	}
	data := o.stream
	if n := clamp(d.number(header["Length"]), len(data)); n >= len(data)-len("\r\n") {
		data = data[:n]
	}
	if d.cipher != nil {
		data = d.cipher.decrypt(id, o.gen, data)
	}
	for _, filter := range d.array(header["Filter"]) {
		d.work -= len(data) + filterCost
		if d.spent() {
			return nil
		}
		data = d.decode(data, d.name(filter))
	}
	d.work -= len(data)
	return data
}

func (d *document) decode(data []byte, filter name) []byte {
	var r io.Reader
	switch filter {
	case "FlateDecode":
		// Skipping zlib's header also skips its checksum, which is often wrong.
		r = flate.NewReader(bytes.NewReader(data[min(2, len(data)):]))
	case "LZWDecode":
		r = lzw.NewReader(bytes.NewReader(data), lzw.MSB, 8)
	case "ASCII85Decode":
		data, _, _ = bytes.Cut(data, []byte("~"))
		r = ascii85.NewDecoder(bytes.NewReader(data))
	case "ASCIIHexDecode":
		data, _, _ = bytes.Cut(data, []byte(">"))
		return fromHex(data)
	default:
		return nil
	}
	out, _ := io.ReadAll(io.LimitReader(r, maxStream+1))
	if len(out) > maxStream {
		d.work = -1
		return nil
	}
	return out
}

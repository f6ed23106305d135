package httpclient

import (
	"errors"
	"io"
	"math"
	"net/http"

	"github.com/dustin/go-humanize"
)

const (
	headSize = 1024
	// headCeiling is how many encoded bytes may pass before the first headSize decoded ones.
	headCeiling = 4 << 20
	// firstBuffer is the most that is allocated on the word of Content-Length.
	firstBuffer = 1 << 20
	smallBuffer = 32 << 10
)

var errCeiling = because(ErrTooLarge, "body too large before decoding")

// read fills in the body of response from the wire, where length bytes were promised, or -1.
// With ErrTooLarge, and no other error, it sets Unread.
func (d *decoders) read(response *Response, wire io.Reader, length int64, room *room, limit func(head []byte) (int64, bool)) error {
	body := d.open(wire, response.Header.Values("Content-Encoding"), room)
	defer body.close()

	data, err := readUpTo(make([]byte, 0, headSize), body, headSize, room)
	// A redirect or an error says what it has to in its head, so an unwanted body may be broken.
	if err != nil && !errors.Is(err, ErrTooLarge) && response.Status < http.StatusMultipleChoices {
		return err
	}
	size, truncate := limit(data)
	if size <= 0 {
		response.Unread = true
		return nil
	}
	size = min(size, math.MaxInt64/2)
	body.ceiling = encodedLimit(size)

	if err == nil && len(data) == headSize {
		expected := length
		if room.body = size + 1; body.encoded {
			expected = max(4*min(length, firstBuffer), 16<<10)
		} else if length >= headSize {
			room.body = min(length, size) + 1
		}
		if !truncate && (length > body.ceiling || length > size && !body.encoded) {
			response.Unread = true
			return tooLarge(size)
		}
		if data, err = grow(data, max(min(expected, size, firstBuffer)+1, headSize), room); err == nil {
			data, err = readUpTo(data, body, size+1, room)
		}
	}
	over := int64(len(data)) > size
	switch {
	case over && truncate:
		data, response.Truncated = data[:size], true
	case over, errors.Is(err, ErrTooLarge):
		response.Unread = true
		return tooLarge(size)
	case err != nil:
		return err
	}
	response.Body = data
	return nil
}

// encodedLimit is the most that an honest encoding makes of size bytes.
func encodedLimit(size int64) int64 { return size + size/8 + 256<<10 }

// grow moves data to a buffer of the given size, once there is room for it.
func grow(data []byte, size int64, room *room) ([]byte, error) {
	if err := room.forBuffer(size); err != nil || size == int64(cap(data)) {
		return data, err
	}
	return append(make([]byte, 0, size), data...), nil
}

func tooLarge(size int64) error {
	return because(ErrTooLarge, "body too large (over "+humanize.Bytes(uint64(size))+")")
}

// readUpTo appends to data until the end or until it has most bytes. It never allocates room for more.
func readUpTo(data []byte, r io.Reader, most int64, room *room) (_ []byte, err error) {
	for int64(len(data)) < most {
		if len(data) == cap(data) {
			size := min(max(2*int64(len(data)), smallBuffer), most)
			if room.body > int64(len(data)) {
				size = min(size, room.body)
			}
			if data, err = grow(data, size, room); err != nil {
				return data, err
			}
		}
		n, err := r.Read(data[len(data):min(int64(cap(data)), most)])
		data = data[:len(data)+n]
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return data, err
		}
	}
	return data, nil
}

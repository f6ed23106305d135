package httpclient

import (
	"errors"
	"io"
	"math"
	"net/http"

	"github.com/dustin/go-humanize"
)

const (
	// headSize is how much of the decoded body Request.Limit sees.
	headSize = 1024
	// headCeiling is how many encoded bytes may pass before the first headSize decoded ones.
	headCeiling = 4 << 20
	// firstBuffer is the most that is allocated up front, since Content-Length may lie.
	firstBuffer = 1 << 20
	smallBuffer = 32 << 10
)

var errCeiling = newFailure(ErrTooLarge, "body too large before decoding")

// limitFunc is Request.Limit for one response.
type limitFunc func(head []byte) (size int64, truncate bool)

// readBody decodes wire into response.Body. length is the Content-Length, or -1. The only error with which it sets
// response.Unread is ErrTooLarge.
func readBody(response *Response, wire io.Reader, length int64, memory *memory, limit limitFunc) error {
	body := openBody(wire, response.Header.Values("Content-Encoding"), memory)
	defer body.close()

	data, err := readUpTo(make([]byte, 0, headSize), body, headSize, memory)
	// The body of a redirect or an error is often unwanted, and then it does not matter if it is broken.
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

	held, most := memory.inMemory(size), size
	if err == nil && len(data) == headSize {
		expected := length
		if body.encoded {
			expected = max(4*min(length, firstBuffer), 16<<10)
		} else if length >= headSize {
			most = min(length, size)
		}
		memory.maxBuffer = min(most, held) + 1
		if !truncate && (length > body.ceiling || length > size && !body.encoded) {
			response.Unread = true
			return tooLarge(size)
		}
		data, err = grow(data, max(min(expected, held, firstBuffer)+1, headSize), memory)
		if err == nil {
			data, err = readUpTo(data, body, held+1, memory)
		}
	}
	over := int64(len(data)) > size
	if err == nil && !over && int64(len(data)) > held {
		over, err = memory.spill.copy(data, body, size, most)
		data, response.Spilled = nil, err == nil && (truncate || !over)
	}
	switch {
	case errors.Is(err, errNoRoom):
		response.Unread = true
		return err
	case over && truncate:
		data, response.Truncated = data[:min(size, int64(len(data)))], true
	case over, errors.Is(err, ErrTooLarge):
		response.Unread = true
		return tooLarge(size)
	case err != nil:
		return err
	}
	response.Body = data
	return nil
}

// encodedLimit is the most that size bytes take in any reasonable encoding.
func encodedLimit(size int64) int64 { return size + size/8 + 256<<10 }

// grow reserves memory for a buffer of the given size, and moves data into it.
func grow(data []byte, size int64, memory *memory) ([]byte, error) {
	if err := memory.reserveBuffer(size); err != nil || size == int64(cap(data)) {
		return data, err
	}
	return append(make([]byte, 0, size), data...), nil
}

func tooLarge(size int64) error {
	return newFailure(ErrTooLarge, "body too large (over "+humanize.Bytes(uint64(size))+")")
}

// readUpTo appends to data until the end or until it has most bytes. The buffer never grows past most.
func readUpTo(data []byte, r io.Reader, most int64, memory *memory) (_ []byte, err error) {
	for int64(len(data)) < most {
		if len(data) == cap(data) {
			size := min(max(2*int64(len(data)), smallBuffer), most)
			if memory.maxBuffer > int64(len(data)) {
				size = min(size, memory.maxBuffer)
			}
			if data, err = grow(data, size, memory); err != nil {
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

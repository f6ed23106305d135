package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileSize bounds weft.yaml and the files that it names.
const maxFileSize = 4 << 20

var (
	errFileSize = errors.New("the file is larger than 4 MiB")
	errNotText  = errors.New("it holds zero bytes; save the file as plain text in UTF-8")
)

// CookiesText returns the text of the cookies file, or "" if there is none. Call Expand first.
func (c Credentials) CookiesText() (string, error) { return c.fileText("cookies", c.Cookies) }

// CAText returns the text of ca_file, or "" if there is none. Call Expand first.
func (c Credentials) CAText() (string, error) { return c.fileText("ca_file", c.CAFile) }

func (c Credentials) fileText(key, value string) (string, error) {
	if !isPath(value) {
		return decode([]byte(value)), nil
	}
	data, err := readFile(value)
	text := decode(data)
	if err == nil && strings.Contains(text, "\x00") {
		err = errNotText
	}
	if err == nil {
		return text, nil
	}
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		err = path.Err
	}
	// What was taken for a path may be a secret put under the wrong key.
	if strings.Contains(value, "=") || slices.Contains(c.Filled, value) {
		return "", fmt.Errorf("%s: a value without a tab or a line break is a path, and reading it failed: %w", key, err)
	}
	return "", fmt.Errorf("%s: reading %s: %w", key, value, err)
}

// isPath reports whether a value of cookies or ca_file is a path, and not the file's text.
func isPath(value string) bool { return value != "" && !strings.ContainsAny(value, "\n\t") }

func setFile(field *string, v item) error {
	*field = v.text
	if rest, ok := strings.CutPrefix(v.text, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return err
		}
		*field = home + "/" + rest
	} else if v.dir != "" && isPath(v.text) && !filepath.IsAbs(v.text) && !strings.HasPrefix(v.text, "${") {
		*field = filepath.Join(v.dir, v.text)
	}
	return checkReferences(v.text)
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return nil, &fs.PathError{Op: "read", Path: path, Err: errFileSize}
	}
	return data, err
}

// decode turns a text file as editors save it into UTF-8 with plain line ends. Bytes of any other
// encoding become U+FFFD, which is harmless in a comment and refused in a value.
func decode(data []byte) string {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // The decoder never fails.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\uFEFF", "").Replace(string(data))
	return strings.ToValidUTF8(text, "\uFFFD")
}

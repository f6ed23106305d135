package office

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"
)

// An archive is the zip file that holds a document's parts.
type archive struct {
	*budget
	files            map[string]*zip.File // by partKey
	opened, unpacked int
}

func openArchive(data []byte) (*archive, error) {
	// Package zip reads the whole directory, whatever count it declares, so its signatures are counted first.
	if bytes.Count(data, []byte("PK\x01\x02")) > maxParts {
		return nil, errParts
	}
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	switch {
	case err == nil, errors.Is(err, zip.ErrInsecurePath): // no part is written to disk
	case bytes.HasPrefix(data, []byte("PK")):
		return nil, fmt.Errorf("the file is truncated or damaged: %w", err)
	default:
		return nil, errors.New("the file is not a zip archive, as a document of its type must be")
	}
	a := &archive{budget: &budget{allowance: allowance(reader.File)}, files: map[string]*zip.File{}}
	for _, f := range reader.File {
		a.files[partKey(f.Name)] = f
	}
	return a, nil
}

// partKey is the same for the spellings of a part's name that writers mix.
func partKey(name string) string {
	if decoded, err := url.PathUnescape(name); err == nil {
		name = decoded
	}
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))
}

// resolve returns the part that a reference in the part from names.
func resolve(from, reference string) string {
	if strings.HasPrefix(reference, "/") {
		return reference[1:]
	}
	return path.Join(path.Dir(from), reference)
}

func (a *archive) has(name string) bool { return name != "" && a.files[partKey(name)] != nil }

// read unpacks a part, and spends its length. Package zip yields no more than an entry's declared size.
func (a *archive) read(name string) []byte {
	const encrypted = 1
	f := a.files[partKey(name)]
	a.opened++
	switch {
	case f == nil:
		a.fail(fmt.Errorf("the file is damaged: it lacks the part %q", name))
	case f.Flags&encrypted != 0:
		a.fail(errPassword)
	case a.opened > maxParts:
		a.fail(errParts)
	case size(f) > maxUnpacked-a.unpacked:
		a.fail(errUnpacked)
	}
	if a.err != nil || !a.spend(int(f.UncompressedSize64)) {
		return nil
	}
	a.unpacked += size(f)
	data := bytes.NewBuffer(make([]byte, 0, f.UncompressedSize64+bytes.MinRead))
	reader, err := f.Open()
	if err == nil {
		defer reader.Close()
		_, err = io.Copy(data, reader)
	}
	if err != nil {
		a.fail(fmt.Errorf("the file is damaged: unpacking %q: %w", name, err))
		return nil
	}
	return data.Bytes()
}

// size is the work of unpacking an entry. Its packed size counts too, as empty blocks unpack to nothing.
func size(f *zip.File) int {
	return int(min(max(f.UncompressedSize64, f.CompressedSize64), maxUnpacked+1))
}

// parse returns the root element of a part, or nil after an error.
func (a *archive) parse(name string) *element { return a.stream(name, "", nil) }

// optional is like parse, but a missing part is no error.
func (a *archive) optional(name string) *element {
	if !a.has(name) {
		return nil
	}
	return a.parse(name)
}

// relationships holds what a part of an Open XML file refers to.
type relationships struct {
	parts, urls map[string]string // by id
	byType      map[string]string // the first part of each type
}

func (a *archive) relationships(name string) relationships {
	r := relationships{map[string]string{}, map[string]string{}, map[string]string{}}
	folder, file := path.Split(name)
	for e := range a.optional(folder + "_rels/" + file + ".rels").all("Relationship") {
		id, kind, target := e.attr("Id"), path.Base(e.attr("Type")), e.attr("Target")
		if e.attr("TargetMode") == "External" {
			r.urls[id] = target
		} else if a.spend(len(name) + len(target)) {
			r.parts[id] = resolve(name, target)
			if r.byType[kind] == "" {
				r.byType[kind] = r.parts[id]
			}
		}
	}
	return r
}

func (r relationships) partOfType(kind string) string { return r.byType[kind] }

// part returns the part that an element refers to, or "".
func (r relationships) part(e *element) string { return r.parts[e.reference()] }

// url returns the address outside the file that an element refers to, or "".
func (r relationships) url(e *element) string { return r.urls[e.reference()] }

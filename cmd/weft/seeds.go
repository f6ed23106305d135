package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/weftcrawl/weft/shared/backend"

	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage/seed"
)

// shownProblems bounds the bad lines that are printed one by one.
const shownProblems = 100

// seedInput is the seeds that a command was given.
type seedInput struct {
	urls  []string
	files []*os.File
}

// openSeeds checks the seeds that were typed, and opens the files. "-" is the standard input.
func openSeeds(typed, paths []string) (*seedInput, error) {
	in := &seedInput{}
	for i, text := range typed {
		url, err := seeds.Parse(text)
		if err != nil {
			if info, statErr := os.Stat(text); statErr == nil && info.Mode().IsRegular() {
				return nil, usagef("%s is a file; give it as --seeds %s", text, shellWord(text))
			}
			return nil, usagef("%s", seeds.Problem{File: "seed", Line: i + 1, Text: text, Cause: err.Error()})
		}
		in.urls = append(in.urls, url)
	}
	for _, path := range paths {
		file, err := os.Stdin, error(nil)
		if path != "-" {
			file, err = os.Open(path)
		}
		if err != nil {
			in.close()
			return nil, usagef("seeds file: %w", err)
		}
		in.files = append(in.files, file)
	}
	return in, nil
}

func (in *seedInput) empty() bool { return len(in.urls) == 0 && len(in.files) == 0 }

func (in *seedInput) close() {
	for _, file := range in.files {
		file.Close()
	}
}

// offer gives the input to Seed, with bad lines reported to warn.
func (in *seedInput) offer(to *seed.Request, warn func(string)) error {
	to.Name = to.Source + "/command line"
	to.Read = func(yield func(string) error, bad func(seeds.Problem)) error {
		problems := 0
		defer func() {
			if problems > shownProblems {
				warn(fmt.Sprintf("and %d more bad lines", problems-shownProblems))
			}
		}()
		return in.read(yield, func(p seeds.Problem) {
			problems++
			if problems <= shownProblems {
				warn(p.String())
			}
			bad(p)
		})
	}
	var err error
	to.Edition, err = in.edition()
	return backend.BadInput(err)
}

func (in *seedInput) read(yield func(string) error, bad func(seeds.Problem)) error {
	for _, url := range in.urls {
		if err := yield(url); err != nil {
			return err
		}
	}
	for _, file := range in.files {
		var stored error
		err := seeds.Read(file, file.Name(), func(url string) error {
			stored = yield(url)
			return stored
		}, bad)
		if err := cmp.Or(stored, backend.BadInput(err)); err != nil {
			return err
		}
	}
	return nil
}

// edition hashes the input, which is much quicker than reading it as seeds when a crawl resumes.
// A pipe can be read only once, and so has none.
func (in *seedInput) edition() (string, error) {
	sum := sha256.New()
	fmt.Fprintln(sum, in.urls)
	for _, file := range in.files {
		info, err := file.Stat()
		if err == nil && info.IsDir() {
			err = errors.New("seeds file " + file.Name() + " is a folder")
		}
		if err != nil || !info.Mode().IsRegular() {
			return "", err
		}
		if _, err := io.Copy(sum, io.NewSectionReader(file, 0, info.Size())); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

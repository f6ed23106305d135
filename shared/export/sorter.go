package export

import (
	"bufio"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
)

// sortBytes is how much text a sorter holds before it writes a sorted part to its file.
const sortBytes = 16 << 20

// sorter sorts any number of lines, which end in a line feed, in bounded memory.
type sorter struct {
	limit int
	lines []string
	size  int
	// file holds the sorted parts, and ends the offset at which each ends.
	file *os.File
	ends []int64
}

func (s *sorter) add(line string) error {
	s.lines = append(s.lines, line)
	s.size += len(line)
	if s.size < s.limit {
		return nil
	}
	return s.spill()
}

func (s *sorter) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "weft-index-"); err != nil {
			return err
		}
		// Unlinking now leaves nothing behind after a kill. On Windows it fails, and close removes the file.
		_ = os.Remove(s.file.Name())
	}
	slices.Sort(s.lines)
	out := bufio.NewWriter(s.file)
	for _, line := range s.lines {
		_, _ = out.WriteString(line) // Flush repeats any error
	}
	flushed := out.Flush()
	end, err := s.file.Seek(0, io.SeekCurrent)
	s.lines, s.size, s.ends = nil, 0, append(s.ends, end)
	return errors.Join(flushed, err)
}

// part is a sorted part of the file, with its next line.
type part struct {
	line string
	rest *bufio.Reader
}

// each passes on the lines in order.
func (s *sorter) each(emit func(line string) error) error {
	if s.file == nil {
		slices.Sort(s.lines)
		for _, line := range s.lines {
			if err := emit(line); err != nil {
				return err
			}
		}
		return nil
	}
	if err := s.spill(); err != nil {
		return err
	}
	var open []part // by their next lines
	advance := func(rest *bufio.Reader) error {
		line, err := rest.ReadString('\n')
		if err == nil {
			at, _ := slices.BinarySearchFunc(open, line, func(p part, line string) int { return strings.Compare(p.line, line) })
			open = slices.Insert(open, at, part{line, rest})
		} else if !errors.Is(err, io.EOF) {
			return err
		}
		return nil
	}
	var start int64
	for _, end := range s.ends {
		if err := advance(bufio.NewReader(io.NewSectionReader(s.file, start, end-start))); err != nil {
			return err
		}
		start = end
	}
	for len(open) > 0 {
		first := open[0]
		open = slices.Delete(open, 0, 1)
		if err := errors.Join(emit(first.line), advance(first.rest)); err != nil {
			return err
		}
	}
	return nil
}

func (s *sorter) close() {
	s.lines = nil
	if s.file != nil {
		s.file.Close()
		os.Remove(s.file.Name())
	}
}

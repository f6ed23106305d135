package local

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// generationEvery bounds how old a restored copy of the tables can be without being detected.
const generationEvery = time.Second

// generation is a counter that grows while packs are written. It is synced to the tables first and then written to a
// file, so a file that is ahead shows that an older copy of the tables has been restored.
type generation struct {
	db   *pebble.DB
	path string

	mu     sync.Mutex
	number uint64
	// advanced is when this process last raised the number.
	advanced time.Time
}

// read returns the numbers in the tables and in the file. One that is not there is 0.
func (g *generation) read() (inTables, inFile uint64, err error) {
	text, err := os.ReadFile(g.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, 0, err
	}
	inFile, err = strconv.ParseUint(strings.TrimSpace(string(text)), 10, 63)
	if err != nil {
		inFile = 0
	}
	err = view(g.db, []byte{generationSpace}, func(value []byte) error {
		inTables, _ = binary.Uvarint(value)
		return nil
	})
	g.number = max(inTables, inFile)
	return inTables, inFile, err
}

// advance raises the number, unless it was raised within the given time. That makes all earlier writes
// to the tables durable. It does nothing for a volatile folder, which has no path.
func (g *generation) advance(unlessWithin time.Duration) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.path == "" || time.Since(g.advanced) < unlessWithin {
		return nil
	}
	g.number, g.advanced = g.number+1, time.Now()
	if err := g.db.Set([]byte{generationSpace}, binary.AppendUvarint(nil, g.number), pebble.Sync); err != nil {
		return err
	}
	// The file is written in place, so that a crash never leaves it empty.
	file, err := os.OpenFile(g.path, os.O_WRONLY|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "%019d\n", g.number)
	return errors.Join(err, file.Close())
}

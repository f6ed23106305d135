package markup

import (
	"sync"

	"golang.org/x/net/html"
)

// An Arena holds the nodes of one tree, and is used again for the next. A tree takes several times
// the memory of its page, which would else keep the garbage collector busy.
type Arena struct {
	page  []byte
	nodes slab[html.Node]
	attrs slab[html.Attribute]
}

// What a free arena keeps at most.
const (
	keptPage   = 512 << 10
	keptBlocks = 32
	blockSize  = 256
)

var arenas = sync.Pool{New: func() any { return new(Arena) }}

// NewArena returns an empty arena.
func NewArena() *Arena { return arenas.Get().(*Arena) }

// Free ends the life of the tree's nodes. Its strings stay valid.
func (a *Arena) Free() {
	if cap(a.page) > keptPage {
		a.page = nil
	}
	a.nodes.reset()
	a.attrs.reset()
	arenas.Put(a)
}

// slab hands out zero values from blocks.
type slab[T any] struct {
	blocks []*[blockSize]T
	used   int // blocks
	free   []T
}

// take returns n values, at most a block.
func (s *slab[T]) take(n int) []T {
	if len(s.free) < n {
		if s.used == len(s.blocks) {
			s.blocks = append(s.blocks, new([blockSize]T))
		}
		s.free, s.used = s.blocks[s.used][:], s.used+1
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

func (s *slab[T]) reset() {
	kept := min(len(s.blocks), keptBlocks)
	clear(s.blocks[kept:])
	for _, block := range s.blocks[:min(s.used, kept)] {
		clear(block[:])
	}
	*s = slab[T]{blocks: s.blocks[:kept]}
}

package pdfium

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/weftcrawl/weft/shared/extract/pdf"
)

// memory is an instance's linear memory, which grows within what was reserved for it.
type memory struct {
	reserved  []byte
	exhausted bool
}

func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(len(m.reserved)) {
		m.exhausted = true
		return nil
	}
	return m.reserved[:size]
}

// Free does nothing, because wazero may call it while the instance still runs.
func (m *memory) Free() {}

// scratchSize bounds a string that PDFium returns, such as a title or a URL.
const scratchSize = 16 << 10

// An instance is one run of PDFium. After a call has failed, all others return 0, and err says why.
type instance struct {
	ctx       context.Context
	module    api.Module
	memory    *memory
	functions map[string]api.Function
	stack     [8]uint64
	// scratch is the address at which calls leave their results.
	scratch uint64
	err     error
}

// run passes a new instance to use, and frees it afterwards.
func (p *program) run(ctx context.Context, limit int, use func(*instance) error) error {
	reserved, free, err := reserve(limit)
	if err != nil {
		return fmt.Errorf("reserving memory for PDFium: %w", err)
	}
	defer free()
	in := &instance{ctx: ctx, memory: &memory{reserved: reserved}, functions: map[string]api.Function{}}
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize", "FPDF_InitLibrary")
	in.module, err = p.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, in.memory), p.module, config)
	if err != nil {
		return fmt.Errorf("starting PDFium: %w", err)
	}
	defer in.module.Close(ctx)
	in.scratch = in.call("malloc", scratchSize)
	switch err := use(in); {
	case ctx.Err() != nil:
		return ctx.Err()
	case in.memory.exhausted:
		return fmt.Errorf("%w in %d MiB", pdf.ErrTooLarge, limit>>20)
	case in.err != nil:
		cause, _, _ := strings.Cut(in.err.Error(), "\n")
		return fmt.Errorf("%w: PDFium stopped with %s", pdf.ErrDamaged, cause)
	default:
		return err
	}
}

// call returns the result of a function as 32 bits, which is the size of a pointer and of an int.
func (in *instance) call(name string, args ...uint64) uint64 {
	return uint64(uint32(in.call64(name, args...)))
}

// count is call for a function that returns a negative number on failure.
func (in *instance) count(name string, args ...uint64) uint64 {
	return uint64(max(int32(in.call64(name, args...)), 0))
}

func (in *instance) call64(name string, args ...uint64) uint64 {
	if in.err != nil {
		return 0
	}
	function, ok := in.functions[name]
	if !ok {
		function = in.module.ExportedFunction(name)
		in.functions[name] = function
	}
	copy(in.stack[:], args)
	if in.err = function.CallWithStack(in.ctx, in.stack[:]); in.err != nil {
		return 0
	}
	return in.stack[0]
}

// put copies data into the instance, with a NUL after it, and returns its address.
func (in *instance) put(data []byte) uint64 {
	address := in.call("malloc", uint64(len(data)+1))
	if address != 0 {
		in.module.Memory().Write(uint32(address), data)
		in.module.Memory().WriteByte(uint32(address)+uint32(len(data)), 0)
	}
	return address
}

// bytes calls a function whose last arguments are a buffer and its size. A result that does not fit is nil.
func (in *instance) bytes(name string, args ...uint64) []byte {
	size := in.call(name, append(args, in.scratch, scratchSize)...)
	if size > scratchSize {
		return nil
	}
	result, _ := in.module.Memory().Read(uint32(in.scratch), uint32(size))
	return result
}

// text is bytes for a C string.
func (in *instance) text(name string, args ...uint64) string {
	return strings.TrimRight(string(in.bytes(name, args...)), "\x00")
}

// float returns the nth float at scratch, and double the nth double.
func (in *instance) float(n uint32) float64 {
	value, _ := in.module.Memory().ReadFloat32Le(uint32(in.scratch) + 4*n)
	return finite(float64(value))
}

func (in *instance) double(n uint32) float64 {
	value, _ := in.module.Memory().ReadFloat64Le(uint32(in.scratch) + 8*n)
	return finite(value)
}

// finite turns a number that is no place on any page into 0.
func finite(x float64) float64 {
	if math.Abs(x) < 1e9 {
		return x
	}
	return 0
}

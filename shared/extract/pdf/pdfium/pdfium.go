// Package pdfium registers PDFium as the engine of package pdf, which is all that it imports of the
// project. A program that parses imports it for that effect.
//
// PDFium runs as WebAssembly, in a new instance for each file. An instance has no files, network or
// output, its memory is bounded, and it is stopped when its context ends.
package pdfium

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	_ "unsafe" // for go:linkname

	_ "github.com/klippa-app/go-pdfium/webassembly" // links in the binary
	"github.com/klippa-app/go-pdfium/webassembly/imports"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/weftcrawl/weft/shared/extract/pdf"
)

// binary is go-pdfium's build of PDFium. That library does not export it, and its own wrappers can
// neither bound the memory of one file nor read a glyph without many calls to malloc and free.
//
//go:linkname binary github.com/klippa-app/go-pdfium/internal/pdfium_wasm.Module
var binary []byte

var (
	compiled = sync.OnceValues(func() (*program, error) { return compile(binary, cacheFolder()) })
	// turns bounds the instances. More than one for each core would only use up each other's time.
	turns = make(chan struct{}, min(runtime.GOMAXPROCS(0), 4))
)

func init() { pdf.Register(start) }

func start(ctx context.Context) pdf.Reader {
	p, err := compiled()
	turns <- struct{}{}
	context.AfterFunc(ctx, func() { <-turns })
	return func(data []byte, each func(pdf.Page) error) (map[string]string, error) {
		if err != nil {
			return nil, fmt.Errorf("starting PDFium: %w", err)
		}
		return p.read(ctx, data, each)
	}
}

// A program is PDFium as machine code, which all instances share.
type program struct {
	runtime wazero.Runtime
	module  wazero.CompiledModule
}

// compile uses the cache in a folder, unless that is "" or cannot be trusted.
func compile(binary []byte, folder string) (*program, error) {
	// Compiling leaves some 300 MB of garbage.
	defer debug.FreeOSMemory()
	ctx := context.Background()
	config := wazero.NewRuntimeConfig().WithCloseOnContextDone(true).
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling)
	if cache, ok := openCache(folder); ok {
		config = config.WithCompilationCache(cache)
		defer sealCache(folder)
	}
	r := wazero.NewRuntimeWithConfig(ctx, config)
	module, err := r.CompileModule(ctx, binary)
	if err != nil {
		// If the cache could not be written, the runtime still holds the code, and this finds it.
		module, err = r.CompileModule(ctx, binary)
	}
	if err != nil {
		return nil, err
	}
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, r); err != nil {
		return nil, err
	}
	_, err = imports.Instantiate(ctx, r, module)
	return &program{r, module}, err
}

//go:build weft_dependencies

package crawler

// No build sets this file's tag, but go get, go mod tidy and go mod vendor read it. So a module that imports the
// crawler also records all that the functions need, and go build can make them there.
import (
	_ "github.com/weftcrawl/weft/functions/dedup"
	_ "github.com/weftcrawl/weft/functions/fetch"
	_ "github.com/weftcrawl/weft/functions/linkextract"
	_ "github.com/weftcrawl/weft/functions/parse"
	_ "github.com/weftcrawl/weft/functions/render"
	_ "github.com/weftcrawl/weft/functions/schedule"
	_ "github.com/weftcrawl/weft/functions/seed"
)

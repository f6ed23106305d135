package backend

import (
	"cmp"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage/seed"
)

// Choices is what a command has been told about a source's settings.
type Choices struct {
	Source string
	// File is nil if there is no settings file.
	File  *config.File
	Flags *config.Flags
}

// Request returns a request for a source's first run, or for one with new seeds, which inherits nothing.
func (c Choices) Request() (seed.Request, error) {
	return c.request(config.Default(), config.Default())
}

// NextRequest returns a request that goes on from a source's last run. The flags of its earlier commands
// still hold, below the settings file and the new flags. With no file, so do all its other settings.
func (b *Backend) NextRequest(c Choices, last *model.Run, kind model.Kind) (seed.Request, error) {
	typed := *cmp.Or(last.Typed, new(config.Default()))
	base := typed
	if c.File == nil {
		base = last.Settings
	}
	if !b.Remote() {
		base.Credentials = config.Credentials{} // a data folder does not keep their values
	}
	in, err := c.request(base, typed)
	in.Kind = kind
	if err == nil && kind != model.Reparse && hasSecrets(last.Settings.Credentials) && !hasSecrets(in.Settings.Credentials) {
		b.Warn("Warning: the last run had headers, params or cookies, and this one has none. " +
			"Give them again if the site needs them.")
	}
	return in, err
}

func (c Choices) request(base, typed config.Settings) (seed.Request, error) {
	settings, err := c.File.Settings(c.Source, base, c.Flags)
	if err != nil {
		return seed.Request{}, BadInput(err)
	}
	// Flags that are valid only together with the file are not kept.
	if now, err := (*config.File)(nil).Settings(c.Source, typed, c.Flags); err == nil {
		typed = now
	}
	typed.Credentials = config.Credentials{}
	return seed.Request{Source: c.Source, Settings: settings, Typed: &typed}, nil
}

func hasSecrets(c config.Credentials) bool { return len(c.Headers)+len(c.Params)+len(c.Cookies) > 0 }

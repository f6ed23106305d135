package main

import (
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/weftcrawl/weft/shared/backend"
	"github.com/weftcrawl/weft/shared/config"
)

// settingsFlags holds the flags that choose the settings, for a command that needs no backend.
type settingsFlags struct {
	source, path *string
	flags        *config.Flags
}

// addSettings adds flags for the named keys, or for all.
func addSettings(c *cobra.Command, keys ...string) settingsFlags {
	return settingsFlags{
		source: c.Flags().String("source", defaultSource, "use the settings of the source with this `name`"),
		path:   c.Flags().String("config", "", "the settings `file` (default ./weft.yaml, if there is one)"),
		flags:  config.AddFlags(c.Flags(), keys...),
	}
}

func (s settingsFlags) settings() (none config.Settings, err error) {
	file, err := settingsFile(*s.path)
	if err != nil {
		return none, err
	}
	if *s.source != defaultSource && !file.Has(*s.source) {
		return none, usagef("unknown source %s; the settings have: %s", *s.source, shortList(file.Names()))
	}
	settings, err := file.Settings(*s.source, config.Default(), s.flags)
	return settings, backend.BadInput(err)
}

// settingsFile reads the settings file. It returns nil if none was named and there is no weft.yaml.
func settingsFile(path string) (*config.File, error) {
	if path == "" {
		if _, err := os.Stat(defaultConfig); errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		path = defaultConfig
	}
	file, err := config.Load(path)
	return file, backend.BadInput(err)
}

package main

import (
	"errors"
	"io/fs"
	"os"

	"github.com/weftcrawl/weft/shared/backend"

	"github.com/weftcrawl/weft/shared/config"
)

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

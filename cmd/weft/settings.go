package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/httpclient"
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
	return file, usage(err)
}

// prepareLaptop returns the door with its secrets filled in. It tries them and looks for the browser,
// so that a mistake shows before any request.
func prepareLaptop(ctx context.Context, s config.Settings) (credentials config.Credentials, err error) {
	if s.Render != config.RenderNever {
		if _, err := browser.Find(); err != nil {
			return credentials, usagef("render %s: %w", s.Render, err)
		}
	}
	s.Credentials, err = s.Credentials.Expand(func(kind, name string) (string, error) {
		if kind == "ssm" {
			return aws.Parameter(ctx, name)
		}
		value, ok := os.LookupEnv(name)
		if !ok {
			return "", fmt.Errorf("the environment variable %s is not set", name)
		}
		return value, nil
	})
	if err != nil {
		return s.Credentials, usage(err)
	}
	client, err := httpclient.New(httpclient.Options{Settings: s})
	if err != nil {
		return s.Credentials, usage(err)
	}
	client.Close()
	return s.Credentials, nil
}

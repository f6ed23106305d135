package backend

import (
	"context"
	"fmt"
	"os"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/browser"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/httpclient"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage/seed"
)

func (b *Backend) folderCrawler(ctx context.Context, in *seed.Request) (c crawler, err error) {
	s := &in.Settings
	if in.Kind == model.Reparse {
		// A reparse makes no request. It needs only the parameters' names, to keep them out of links.
		s.Credentials = config.Credentials{Params: s.Credentials.Blank().Params}
	} else {
		if s.Scope == config.ScopeWeb && s.Contact == "" {
			b.Warn("Warning: scope web reaches sites that do not know you. Give --contact, so that they can.")
		}
		if s.Credentials, err = localCredentials(ctx, *s); err != nil {
			return nil, err
		}
	}
	if guest := b.folder.Guest(b.ports); guest != nil {
		return guest, nil
	}
	return local.NewCrawler(ctx, b.ports, in.Source, map[string]config.Credentials{in.Source: s.Credentials})
}

// localCredentials returns the credentials with their secrets filled in. It tries them and looks for the
// browser, so that a mistake shows before any request.
func localCredentials(ctx context.Context, s config.Settings) (credentials config.Credentials, err error) {
	if s.Renders() {
		if _, err := browser.Find(); err != nil {
			return credentials, badInputf("render: %w", err)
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
		return s.Credentials, BadInput(err)
	}
	client, err := httpclient.New(httpclient.Options{Settings: s})
	if err != nil {
		return s.Credentials, BadInput(err)
	}
	client.Close()
	return s.Credentials, nil
}

package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// errReference keeps a stranger from reading this machine's environment or the stack's parameters.
var errReference = errors.New("a reference such as ${env:NAME} is allowed only in the settings file")

// ForStranger returns the settings for URLs that someone else chooses. Of s they have how weft behaves and what it may
// spend. They have nothing that is sent to the seeds' origins, no content rules, no schedule and no alerts.
func ForStranger(s Settings) Settings {
	t := Default()
	t.Delay, t.PerHost, t.PerDomain, t.Timeout, t.Patience = s.Delay, s.PerHost, s.PerDomain, s.Timeout, s.Patience
	t.MaxPages, t.MaxPagesPerHost, t.MaxDepth, t.MaxSize = s.MaxPages, s.MaxPagesPerHost, s.MaxDepth, s.MaxSize
	t.MaxCost, t.MaxRequestsPerDay, t.Priority = s.MaxCost, s.MaxRequestsPerDay, s.Priority
	t.UserAgent, t.Contact, t.Nofollow, t.AllowPrivate = s.UserAgent, s.Contact, s.Nofollow, s.AllowPrivate
	t.Types, t.Exclude = slices.Clone(s.Types), slices.Clone(s.Exclude)
	t.Sitemaps, t.Render, t.BlockedIf = s.Sitemaps, s.Render, s.BlockedIf
	own := s.Credentials
	t.Credentials = Credentials{Proxy: own.Proxy, FallbackProxy: own.FallbackProxy, CAFile: own.CAFile}
	return t
}

// Add checks values from a stranger as those of the settings file are checked, and adds them to a key.
func Add(s *Settings, name string, values ...string) error {
	k := findKey(name)
	if k == nil || k.credentials {
		return fmt.Errorf("%s cannot be set", name)
	}
	for _, text := range values {
		if err := k.setLiteral(s, item{text: text}); err != nil {
			return fmt.Errorf("%s: %w", quote(text), err)
		}
	}
	return nil
}

// AddHeaders is Add for the key headers.
func AddHeaders(s *Settings, headers map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if err := findKey("headers").setLiteral(s, item{name: name, text: headers[name]}); err != nil {
			return err
		}
	}
	return nil
}

func (k *key) setLiteral(s *Settings, v item) error {
	if hasReference(v.text) {
		return errReference
	}
	return k.setItem(s, v)
}

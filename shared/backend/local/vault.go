package local

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/weftcrawl/weft/shared/config"
)

// vault keeps secrets out of the data folder. A run's record stores a token for each value of its credentials, and the
// values stay in this process.
type vault struct {
	mu sync.Mutex
	// Both maps are by source. What is lent for one run takes the place of what is kept.
	kept, lent map[string]secrets
}

// secrets is one source's part of a vault.
type secrets struct {
	// values is by token.
	values map[string]string
	// filled holds the parts of the values that came from references.
	filled []string
}

func newVault() *vault { return &vault{kept: map[string]secrets{}, lent: map[string]secrets{}} }

// mapCredentials returns a copy of the credentials in which f has replaced each value that is set.
func mapCredentials(c config.Credentials, f func(key, value string) string) config.Credentials {
	for key, value := range map[string]*string{
		"cookies": &c.Cookies, "proxy": &c.Proxy, "ca_file": &c.CAFile,
		"fallback_proxy": &c.FallbackProxy, "notify": &c.Notify,
	} {
		if *value != "" {
			*value = f(key, *value)
		}
	}
	c.Headers, c.Params = maps.Clone(c.Headers), maps.Clone(c.Params)
	for key, values := range map[string]map[string]string{"headers": c.Headers, "params": c.Params} {
		for name, value := range values {
			values[name] = f(key+"/"+name, value)
		}
	}
	return c
}

// tokenize splits a source's expanded credentials into a copy with tokens, which is safe to store, and their values.
func tokenize(source string, c config.Credentials) (config.Credentials, secrets) {
	s := secrets{values: map[string]string{}, filled: c.Filled}
	c.Filled = nil
	return mapCredentials(c, func(key, value string) string {
		token := source + "/" + key
		s.values[token] = value
		return token
	}), s
}

// deposit keeps a source's expanded credentials, and returns the copy with tokens.
func (v *vault) deposit(source string, c config.Credentials) (stored config.Credentials) {
	v.mu.Lock()
	defer v.mu.Unlock()
	stored, v.kept[source] = tokenize(source, c)
	return stored
}

// lend is deposit until takeBack.
func (v *vault) lend(source string, c config.Credentials) (stored config.Credentials) {
	v.mu.Lock()
	defer v.mu.Unlock()
	stored, v.lent[source] = tokenize(source, c)
	return stored
}

func (v *vault) takeBack(source string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	delete(v.lent, source)
}

// open replaces the tokens in stored credentials with their values.
func (v *vault) open(_ context.Context, stored config.Credentials) (c config.Credentials, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	var s secrets
	c = mapCredentials(stored, func(_, token string) string {
		source, key, _ := strings.Cut(token, "/")
		s = v.kept[source]
		if lent, ok := v.lent[source]; ok {
			s = lent
		}
		value, ok := s.values[token]
		if !ok {
			err = fmt.Errorf("%s is no longer in the settings, and the data folder does not keep its value", key)
		}
		return value
	})
	c.Filled = s.filled
	return c, err
}

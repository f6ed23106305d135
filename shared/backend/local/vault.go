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
	mu     sync.Mutex
	values map[string]string
	// filled holds, by source, the parts of its values that came from references.
	filled map[string][]string
}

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

// deposit keeps a source's expanded credentials, and returns a copy with tokens that is safe to store.
func (v *vault) deposit(source string, c config.Credentials) config.Credentials {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.values == nil {
		v.values, v.filled = map[string]string{}, map[string][]string{}
	}
	v.filled[source], c.Filled = c.Filled, nil
	return mapCredentials(c, func(key, value string) string {
		token := source + "/" + key
		v.values[token] = value
		return token
	})
}

// open replaces the tokens in stored credentials with their values.
func (v *vault) open(_ context.Context, stored config.Credentials) (c config.Credentials, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	var filled []string
	c = mapCredentials(stored, func(_, token string) string {
		source, key, _ := strings.Cut(token, "/")
		value, ok := v.values[token]
		filled = v.filled[source]
		if !ok {
			err = fmt.Errorf("%s is no longer in the settings, and the data folder does not keep its value", key)
		}
		return value
	})
	c.Filled = filled
	return c, err
}

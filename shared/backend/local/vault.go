package local

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/weftcrawl/weft/shared/config"
)

// vault keeps secrets out of the data folder. A run's record gets a token for each value of its
// door, and the values stay in this process.
type vault struct {
	mu     sync.Mutex
	values map[string]string
	// filled holds, by source, the parts of its values that came from references.
	filled map[string][]string
}

// mapCredentials returns the door with each value that is set passed through f, which is told its key.
func mapCredentials(d config.Credentials, f func(key, value string) string) config.Credentials {
	for key, value := range map[string]*string{"cookies": &d.Cookies, "proxy": &d.Proxy, "ca_file": &d.CAFile, "fallback_proxy": &d.FallbackProxy, "notify": &d.Notify} {
		if *value != "" {
			*value = f(key, *value)
		}
	}
	d.Headers, d.Params = maps.Clone(d.Headers), maps.Clone(d.Params)
	for key, values := range map[string]map[string]string{"headers": d.Headers, "params": d.Params} {
		for name, value := range values {
			values[name] = f(key+"/"+name, value)
		}
	}
	return d
}

// deposit keeps a source's expanded door, and returns the door to store.
func (v *vault) deposit(source string, d config.Credentials) config.Credentials {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.values == nil {
		v.values, v.filled = map[string]string{}, map[string][]string{}
	}
	v.filled[source], d.Filled = d.Filled, nil
	return mapCredentials(d, func(key, value string) string {
		token := source + "/" + key
		v.values[token] = value
		return token
	})
}

// open is the home's Credentials.
func (v *vault) open(_ context.Context, stored config.Credentials) (d config.Credentials, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	var filled []string
	d = mapCredentials(stored, func(_, token string) string {
		source, key, _ := strings.Cut(token, "/")
		value, ok := v.values[token]
		if filled = v.filled[source]; !ok {
			err = fmt.Errorf("%s is no longer in the settings, and the data folder does not keep its value", key)
		}
		return value
	})
	d.Filled = filled
	return d, err
}

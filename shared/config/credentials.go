package config

import (
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/http/httpguts"
)

// Credentials holds what a site behind a login, a key or a proxy needs, and the webhook. Its values may
// be secret, and may hold references until Expand fills them.
type Credentials struct {
	Headers map[string]string `json:"headers,omitempty"`
	Params  map[string]string `json:"params,omitempty"`
	Cookies string            `json:"cookies,omitempty"` // a path, or the file's text
	Proxy   string            `json:"proxy,omitempty"`
	CAFile  string            `json:"ca_file,omitempty"` // a path, or the file's text
	// FallbackProxy is for pages that were blocked without it.
	FallbackProxy string `json:"fallback_proxy,omitempty"`
	// Notify is the URL of a webhook.
	Notify string `json:"notify,omitempty"`
	// Filled lists the values that Expand put in place of references.
	Filled []string `json:"-"`
}

// Expand returns c with every ${env:NAME} and ${ssm:/path} filled by lookup, whose kind is "env" or "ssm".
// Its errors name the key and never a value.
func (c Credentials) Expand(lookup func(kind, name string) (string, error)) (Credentials, error) {
	filled := slices.Clone(c.Filled)
	c, err := c.convert(func(text string) (string, error) {
		return fill(text, func(kind, name string) (string, error) {
			value, err := lookup(kind, name)
			filled = append(filled, strings.TrimSpace(value))
			return value, err
		})
	})
	if err != nil {
		return Credentials{}, err
	}
	// A value saved with echo or an editor ends in a line break that is not part of it.
	for _, name := range slices.Sorted(maps.Keys(c.Headers)) {
		c.Headers[name] = strings.TrimSpace(c.Headers[name])
		if err := checkHeaderValue(name, c.Headers[name]); err != nil {
			return Credentials{}, fmt.Errorf("headers: %w", err)
		}
	}
	for name, value := range c.Params {
		c.Params[name] = strings.TrimRight(value, "\r\n")
	}
	for _, address := range []*string{&c.Proxy, &c.FallbackProxy, &c.Notify} {
		*address = strings.TrimSpace(*address)
	}
	if _, err := c.ProxyURL(); err != nil {
		return Credentials{}, fmt.Errorf("proxy: %w", err)
	}
	if _, err := c.Fallback().ProxyURL(); err != nil {
		return Credentials{}, fmt.Errorf("fallback_proxy: %w", err)
	}
	if _, err := webhookURL(c.Notify); err != nil {
		return Credentials{}, fmt.Errorf("notify: %w", err)
	}
	c.Filled = filled
	return c, nil
}

// Blank returns the names of c's headers and params, and no value at all.
func (c Credentials) Blank() Credentials {
	blank, _ := c.convert(func(string) (string, error) { return "", nil })
	return blank
}

// Portable returns c for AWS, where the user's files and environment are absent.
func (c Credentials) Portable() (Credentials, error) {
	c, err := c.convert(func(text string) (string, error) {
		if strings.Contains(text, "${env:") {
			return "", errors.New("${env:} cannot be read on AWS; store the value in Parameter Store and use ${ssm:/path}")
		}
		return text, nil
	})
	if err != nil {
		return Credentials{}, err
	}
	if isPath(c.Cookies) && !reference.MatchString(c.Cookies) {
		return Credentials{}, errors.New(
			"cookies: a file cannot be read on AWS; store its text in Parameter Store and use ${ssm:/path}")
	}
	if c.CAFile == "" || hasReference(c.CAFile) {
		return c, nil
	}
	text, err := c.CAText()
	if err != nil {
		return Credentials{}, err
	}
	// Only certificates are copied to AWS: the same file often holds a private key.
	var certificates []byte
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			certificates = append(certificates, pem.EncodeToMemory(block)...)
		}
	}
	if certificates == nil {
		return Credentials{}, errors.New("ca_file: it holds no certificate in PEM form")
	}
	c.CAFile = string(certificates)
	return c, nil
}

// WithPaths returns c with the paths of its files passed through change. Call Expand first.
func (c Credentials) WithPaths(change func(string) (string, error)) (_ Credentials, err error) {
	for _, file := range []*string{&c.Cookies, &c.CAFile} {
		if isPath(*file) && err == nil {
			*file, err = change(*file)
		}
	}
	return c, err
}

// Fallback returns c with FallbackProxy as its Proxy.
func (c Credentials) Fallback() Credentials {
	c.Proxy = c.FallbackProxy
	return c
}

// ProxyURL parses the proxy, and returns nil if there is none. The default scheme is http. Call Expand first.
func (c Credentials) ProxyURL() (*url.URL, error) { return proxyURL(c.Proxy) }

func proxyURL(text string) (*url.URL, error) {
	if text == "" {
		return nil, nil
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" ||
		!slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) {
		return nil, errors.New(
			"use an http, https or socks5 URL such as http://user:password@host:3128, with the password percent-encoded")
	}
	return u, nil
}

func webhookURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if text != "" && (err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("use the webhook's whole URL, starting with https:// or http://")
	}
	return u, nil
}

// convert returns a copy of c with every value passed through change.
func (c Credentials) convert(change func(string) (string, error)) (Credentials, error) {
	var failure error
	one := func(key, text string) string {
		if failure != nil {
			return ""
		}
		text, err := change(text)
		if err != nil {
			failure = fmt.Errorf("%s: %w", key, err)
		}
		return text
	}
	each := func(key string, values map[string]string) map[string]string {
		changed := maps.Clone(values)
		for _, name := range slices.Sorted(maps.Keys(values)) {
			changed[name] = one(key+"."+name, values[name])
		}
		return changed
	}
	out := Credentials{
		Headers:       each("headers", c.Headers),
		Params:        each("params", c.Params),
		Cookies:       one("cookies", c.Cookies),
		Proxy:         one("proxy", c.Proxy),
		CAFile:        one("ca_file", c.CAFile),
		FallbackProxy: one("fallback_proxy", c.FallbackProxy),
		Notify:        one("notify", c.Notify),
	}
	return out, failure
}

const maxCredentialItems = 100

func (c *Credentials) addHeader(name, value string) error {
	// A bad name is not shown: it is often a whole header line, value included.
	if !httpguts.ValidHeaderFieldName(name) {
		return errors.New("write each as Name: value, with a name of letters, digits and dashes")
	}
	switch strings.ToLower(name) {
	case "user-agent":
		return errors.New("set User-Agent with user_agent, by which robots.txt is matched too")
	case "proxy-authorization":
		return errors.New("put the proxy's user and password into the proxy URL, so that no site receives them")
	case "host", "connection", "keep-alive", "content-length", "transfer-encoding", "te", "upgrade", "range":
		return fmt.Errorf("%s cannot be set, because it governs how a response is transferred", name)
	}
	for other := range c.Headers {
		if strings.EqualFold(other, name) {
			return fmt.Errorf("%s is given twice", name)
		}
	}
	value = strings.TrimSpace(value)
	if err := checkHeaderValue(name, value); err != nil {
		return err
	}
	return addNamed(&c.Headers, name, value)
}

func checkHeaderValue(name, value string) error {
	if strings.ContainsFunc(value, unicode.IsControl) {
		return fmt.Errorf("the value of %s holds a line break or a control character", name)
	}
	return nil
}

func (c *Credentials) addParam(name, value string) error {
	if name == "" || strings.ContainsAny(name, "=&") || strings.ContainsFunc(name+value, unicode.IsControl) {
		return errors.New("give each a name without = or &, and a value on one line")
	}
	if _, twice := c.Params[name]; twice {
		return fmt.Errorf("%s is given twice", quote(name))
	}
	return addNamed(&c.Params, name, value)
}

func addNamed(values *map[string]string, name, value string) error {
	if len(*values) == maxCredentialItems {
		return fmt.Errorf("use %d at most", maxCredentialItems)
	}
	if *values == nil {
		*values = map[string]string{}
	}
	(*values)[name] = value
	return checkReferences(value)
}

func setURL(field *string, text string, parse func(string) (*url.URL, error)) error {
	*field = strings.TrimSpace(text)
	if hasReference(text) {
		return checkReferences(text)
	}
	_, err := parse(*field)
	return err
}

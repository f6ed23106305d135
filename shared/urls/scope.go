package urls

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// A scope is a set of keys, so that ten million seeds can live in a table: a URL is in scope if the
// set holds one of its keys. The first letter of a key is its kind.

const (
	maxFolders = 32
	// maxKey is the length past which a folder's key is a hash, so that any table can hold it.
	maxKey = 512
)

// SeedKeys returns the keys that seed adds to the scope. It leaves out the folder of a seed that MayBeFolder.
func SeedKeys(seed string) []string {
	if MayBeFolder(seed) {
		return []string{HostKey(seed), DomainKey(seed)}
	}
	return []string{HostKey(seed), DomainKey(seed), FolderKey(seed)}
}

// MayBeFolder reports whether seed, like /docs, may be a folder that lacks its final slash. Its
// FolderKey is the parent's, which is too wide if the seed redirects to itself plus a slash.
func MayBeFolder(seed string) bool {
	path, query := splitAt(PathQuery(seed), '?')
	last := lastSegment(path)
	return query == "" && last != "" && extension(last) == ""
}

// SameOrPlusSlash reports whether to is from, or from plus a slash, apart from the scheme and "www.".
func SameOrPlusSlash(from, to string) bool {
	a, b := site(from)+PathQuery(from), site(to)+PathQuery(to)
	return a == b || a+"/" == b
}

// HostKey returns the key of u's host, which is the same with or without "www." and on any port.
func HostKey(u string) string {
	return "h:" + withoutWWW(Host(u))
}

// DomainKey returns the key of u's registrable domain. An IP address is its own domain.
func DomainKey(u string) string {
	return "d:" + Domain(Host(u))
}

// OriginKey returns the key of exactly u's scheme, host and port.
func OriginKey(u string) string {
	return "o:" + Origin(u)
}

// SiteKey returns the HostKey of the site that a key covers as a whole: its domain, one of its origins or its top
// folder. For any other key it returns the key itself.
func SiteKey(key string) string {
	switch kind, name, _ := strings.Cut(key, ":"); {
	case kind == "d":
		return "h:" + name
	case kind == "o":
		return HostKey(name + "/")
	case kind == "f" && strings.Count(name, "/") == 1:
		return "h:" + Host("http://"+name)
	}
	return key
}

// FolderKey returns the key of the folder that directly holds u: the last of its FolderKeys.
func FolderKey(u string) string {
	keys := FolderKeys(u)
	return keys[len(keys)-1]
}

// FolderKeys returns the keys of the folders that hold u, shallowest first and 32 at most. They
// ignore the scheme and "www.".
func FolderKeys(u string) []string {
	path, _ := splitAt(PathQuery(u), '?')
	full := "f:" + site(u) + "/" + strings.TrimPrefix(path, "/")
	keys := make([]string, 0, min(strings.Count(full, "/"), maxFolders))
	for i := 0; i < len(full) && len(keys) < maxFolders; i++ {
		if full[i] != '/' {
			continue
		}
		key := full[:i+1]
		if len(key) > maxKey {
			sum := sha256.Sum256([]byte(key))
			key = "F:" + hex.EncodeToString(sum[:])
		}
		keys = append(keys, key)
	}
	return keys
}

func site(u string) string {
	host, port := hostPort(u)
	return withoutWWW(host) + port
}

func withoutWWW(host string) string {
	return strings.TrimPrefix(strings.TrimSuffix(host, "."), "www.")
}

// IsSubdomain reports whether a host name is neither a registrable domain nor "www." plus one.
func IsSubdomain(host string) bool { return Domain(host) != withoutWWW(host) }

// Domain returns the registrable domain of a host name. An IP address is its own domain.
func Domain(host string) string {
	host = withoutWWW(host)
	if strings.HasPrefix(host, "[") || isNumber(host[strings.LastIndexByte(host, '.')+1:]) {
		return host
	}
	if registrable, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return registrable
	}
	return host
}

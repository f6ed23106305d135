package config

import (
	"regexp"
	"runtime/debug"
	"strings"
)

// Version is the version that the Go toolchain recorded in this program, without the leading v: a
// tag, or a pseudo-version that names a commit. It is "devel" if none was recorded.
var Version = recordedVersion(debug.ReadBuildInfo())

// moduleVersion allows only characters that are valid in a User-Agent's product token.
var moduleVersion = regexp.MustCompile(`^v[0-9][0-9A-Za-z.+-]*$`)

func recordedVersion(build *debug.BuildInfo, ok bool) string {
	if !ok || !moduleVersion.MatchString(build.Main.Version) {
		return "devel"
	}
	return strings.TrimPrefix(build.Main.Version, "v")
}

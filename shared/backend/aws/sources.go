package aws

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/weftcrawl/weft/shared/config"
)

// SourcesFile is the JSON file of Sources in the zips of seed and schedule. The settings are there because a function's
// environment holds only 4 KB, and headers must not appear in the CloudFormation template.
const SourcesFile = "sources.json"

// Sources holds the settings with which an upload or a schedule starts a run.
type Sources struct {
	Named map[string]config.Settings `json:"named"`
	// Defaults is for a source that weft.yaml does not name.
	Defaults config.Settings `json:"defaults"`
	// Seeds has the named sources' seeds, which the JSON of their settings leaves out.
	Seeds map[string][]string `json:"seeds,omitempty"`
	// Elsewhere has the region of each source that belongs to another region's stack.
	Elsewhere map[string]string `json:"elsewhere,omitempty"`
}

func readSources(dir string) (Sources, error) {
	var s Sources
	data, err := os.ReadFile(filepath.Join(dir, SourcesFile))
	if err == nil {
		err = json.Unmarshal(data, &s)
	}
	if err != nil {
		return s, fmt.Errorf("reading the settings that cdk deploy puts beside the function: %w", err)
	}
	return s, nil
}

func (s Sources) settings(source string) (config.Settings, error) {
	if region, ok := s.Elsewhere[source]; ok {
		return config.Settings{}, fmt.Errorf("source %s belongs to the stack in %s; "+
			"upload its seeds to that stack's bucket", source, region)
	}
	settings, ok := s.Named[source]
	if !ok {
		settings = s.Defaults
	}
	if settings.Contact == "" {
		return config.Settings{}, fmt.Errorf("source %s has no contact, which AWS requires; "+
			"set it under defaults in weft.yaml, run cdk deploy and upload again", source)
	}
	settings.Seeds = s.Seeds[source]
	return settings, nil
}

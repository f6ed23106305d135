package crawler

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/config"
)

// loadSources reads the settings file, or ./weft.yaml if path is empty and there is one, and checks that
// its defaults and each source can work on AWS. Sources that have no contact get the given one.
func loadSources(path, contact string) (aws.Sources, error) {
	base, err := withContact(contact)
	if err != nil {
		return aws.Sources{}, err
	}
	name := cmp.Or(path, "weft.yaml")
	file, err := config.Load(name)
	if err != nil && (path != "" || !errors.Is(err, fs.ErrNotExist)) {
		return aws.Sources{}, err
	}
	var problems []error
	portable := func(source, label string) config.Settings {
		s, err := file.Settings(source, base, nil)
		if err == nil {
			s.Credentials, err = s.Credentials.Portable()
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s of %s: %w", label, name, err))
		}
		return s
	}
	// No source has the empty name, so that name gives the defaults.
	sources := aws.Sources{Defaults: portable("", "defaults"), Named: map[string]config.Settings{}}
	if len(problems) > 0 {
		return sources, problems[0] // Every source would repeat it.
	}
	var anonymous []string
	for _, source := range file.Names() {
		before := len(problems)
		sources.Named[source] = portable(source, "source "+source)
		if sources.Named[source].Contact == "" && len(problems) == before {
			anonymous = append(anonymous, source)
		}
	}
	const advice = "Put these lines into %s, with your own address or URL, or pass -c contact=ADDRESS " +
		"(the construct's Contact):\n\n" +
		"defaults:\n  contact: you@example.org"
	if len(anonymous) > 0 {
		problems = append(problems, fmt.Errorf("sites must be able to reach you, and these sources have no contact: %s. "+
			advice, strings.Join(anonymous, ", "), name))
	} else if len(sources.Named) == 0 && sources.Defaults.Contact == "" {
		problems = append(problems, fmt.Errorf("sites must be able to reach you, and no contact is set. "+advice, name))
	}
	return sources, errors.Join(problems...)
}

// withContact returns the default settings with a contact, which is validated like one in a file.
func withContact(contact string) (config.Settings, error) {
	if contact == "" {
		return config.Default(), nil
	}
	file, err := config.Parse("context value contact", fmt.Appendf(nil, "defaults: {contact: %q}", contact))
	if err != nil {
		return config.Settings{}, err
	}
	return file.Settings("", config.Default(), nil)
}

// everySource returns the settings of each source, and the defaults, which apply to sources that are not in the file.
func everySource(sources aws.Sources) []config.Settings {
	return append(slices.Collect(maps.Values(sources.Named)), sources.Defaults)
}

// parameters returns the names in the sources' ${ssm:} references.
func parameters(sources aws.Sources, onlyNotify bool) []string {
	var names []string
	for _, s := range everySource(sources) {
		if onlyNotify {
			s.Credentials = config.Credentials{Notify: s.Credentials.Notify}
		}
		// Expand looks up every reference before it validates any, so its error about these empty values is harmless.
		_, _ = s.Credentials.Expand(func(_, name string) (string, error) {
			names = append(names, name)
			return "", nil
		})
	}
	return names
}

// encodeSources returns the settings as seed and schedule read them from their zips.
func encodeSources(sources aws.Sources) ([]byte, error) {
	sources.Seeds = map[string][]string{}
	for name, s := range sources.Named {
		sources.Seeds[name] = s.Seeds
	}
	return json.Marshal(sources)
}

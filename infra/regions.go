package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/urls"
)

// regionalStack names the stack of one region, and has the sources that it crawls.
type regionalStack struct {
	// id is the stack's name for the CDK. region is empty for a stack that goes wherever it is deployed.
	id, region string
	sources    aws.Sources
}

// splitByRegion returns a stack for each region. The first is in the region of the defaults, or else in current.
func splitByRegion(stack string, all aws.Sources, current string) ([]regionalStack, error) {
	if !slices.ContainsFunc(everySource(all), func(s config.Settings) bool { return s.Region != "" }) {
		return []regionalStack{{id: stack, sources: all}}, nil
	}
	primary := cmp.Or(all.Defaults.Region, current)
	if primary == "" {
		return nil, errors.New("some sources have a region and the others have none; set region under defaults, or set AWS_REGION")
	}
	regions := map[string]string{}
	for name, s := range all.Named {
		regions[name] = cmp.Or(s.Region, primary)
	}
	if err := checkHosts(all, regions); err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(slices.Compact(slices.Sorted(maps.Values(regions))),
		func(region string) bool { return region == primary })
	var found []regionalStack
	for _, region := range append([]string{primary}, others...) {
		p := regionalStack{id: stack, region: region, sources: aws.Sources{
			Defaults: all.Defaults, Named: map[string]config.Settings{}, Elsewhere: map[string]string{},
		}}
		if region != primary {
			p.id += "-" + region
		}
		for name, assigned := range regions {
			if assigned == region {
				p.sources.Named[name] = all.Named[name]
			} else {
				p.sources.Elsewhere[name] = assigned
			}
		}
		found = append(found, p)
	}
	return found, nil
}

// checkHosts refuses a seed host that two regions share, since one stack cannot see the other's requests to it.
func checkHosts(all aws.Sources, regions map[string]string) error {
	owners := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(all.Named)) {
		for _, seed := range all.Named[name].Seeds {
			url, err := seeds.Parse(seed)
			if err != nil {
				continue // It is never fetched, and its run reports it.
			}
			host := urls.Host(url)
			if other, taken := owners[host]; taken && regions[other] != regions[name] {
				return fmt.Errorf("host %s is a seed of source %s in %s and of source %s in %s; "+
					"give both one region, since two stacks cannot keep one host's delay",
					host, other, regions[other], name, regions[name])
			}
			owners[host] = name
		}
	}
	return nil
}

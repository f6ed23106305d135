package crawler

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/urls"
)

// share is the sources that one region crawls. region is empty if the settings name none.
type share struct {
	region  string
	sources aws.Sources
}

// sourcesIn reads the settings, and returns the sources that belong to the stack's region.
func sourcesIn(stack awscdk.Stack, p Props) (aws.Sources, error) {
	all, err := loadSources(p.Config, p.Contact)
	if err != nil || !namesRegions(all) {
		return all, err
	}
	region := *stack.Region()
	if *awscdk.Token_IsUnresolved(region) {
		return all, fmt.Errorf("the settings name regions, so stack %s needs a region in its Env", *stack.Node().Path())
	}
	shares, err := splitByRegion(all, cmp.Or(p.HomeRegion, region))
	if err != nil {
		return all, err
	}
	i := slices.IndexFunc(shares, func(s share) bool { return s.region == region })
	if i < 0 {
		return all, fmt.Errorf("stack %s is in %s, and the settings give that region no source", *stack.Node().Path(), region)
	}
	return shares[i].sources, nil
}

func namesRegions(all aws.Sources) bool {
	return slices.ContainsFunc(everySource(all), func(s config.Settings) bool { return s.Region != "" })
}

// splitByRegion returns each region's share. The first is for the region of the defaults, or else in current.
func splitByRegion(all aws.Sources, current string) ([]share, error) {
	if !namesRegions(all) {
		return []share{{sources: all}}, nil
	}
	primary := cmp.Or(all.Defaults.Region, current)
	if primary == "" {
		return nil, errors.New("some sources have a region and the others have none; " +
			"set region under defaults, or set AWS_REGION")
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
	var found []share
	for _, region := range append([]string{primary}, others...) {
		p := share{region: region, sources: aws.Sources{
			Defaults: all.Defaults, Named: map[string]config.Settings{}, Elsewhere: map[string]string{},
		}}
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

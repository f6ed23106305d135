package crawler

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	day = 24 * time.Hour
	// maxPrefixes fits S3's 1,000 lifecycle rules: three for each prefix of source names, and three for the bucket.
	maxPrefixes = 332
	// coveredLength is how many leading characters may tell an unnamed source from those with a shorter retention. Each
	// takes some 200 rules for each such source.
	coveredLength = 2
)

// tier is a storage class with instant reads. An object moves to it at the age of after days, and is billed for at
// least stay days.
type tier struct {
	class       awss3.StorageClass
	after, stay int
}

// tiers returns the tiers whose minimum billed stay ends before an object with this lifetime expires.
func tiers(days int) []tier {
	return slices.DeleteFunc([]tier{
		{awss3.StorageClass_INFREQUENT_ACCESS(), 30, 30},
		{awss3.StorageClass_GLACIER_INSTANT_RETRIEVAL(), 90, 90},
	}, func(t tier) bool { return t.after+t.stay > days })
}

func retentionDays(s config.Settings) int { return int((s.Retention + day - 1) / day) }

// lifecycle returns the bucket's rules. No rule's prefix begins with another's, since S3 may refuse rules that overlap.
func lifecycle(sources aws.Sources) ([]*awss3.LifecycleRule, error) {
	kept, err := retentionByPrefix(sources)
	if err != nil {
		return nil, err
	}
	rules := []*awss3.LifecycleRule{
		{Id: new("staged"), Prefix: new(store.StagedPrefix), Expiration: days(14)},
		{Id: new("unfinished-uploads"), Prefix: new(store.SeedsPrefix), AbortIncompleteMultipartUploadAfter: days(1)},
		{
			Id: new("query-results"), Prefix: new(resultsPrefix), Expiration: days(7),
			AbortIncompleteMultipartUploadAfter: days(1),
		},
	}
	// Each call to the CDK crosses to another process, so the prefixes with one retention share its durations.
	byDays := map[int]awss3.LifecycleRule{}
	for _, prefix := range slices.Sorted(maps.Keys(kept)) {
		n := kept[prefix]
		if _, ok := byDays[n]; !ok {
			byDays[n] = retentionRule(n)
		}
		for _, folder := range []string{store.WARCPrefix, store.RowsPrefix, store.LinksPrefix} {
			rule := byDays[n]
			rule.Id, rule.Prefix = new(folder+prefix), new(folder+prefix)
			if folder != store.WARCPrefix {
				rule.Transitions = nil
			}
			rules = append(rules, &rule)
		}
	}
	return rules, nil
}

// retentionByPrefix returns days for prefixes of the sources' folders, of which none begins with another. A source with
// less than the longest retention has its own folder. All others, named or not, get the longest under the shortest
// prefixes that lead to no such folder. If all retentions are the same, that is the empty prefix.
func retentionByPrefix(sources aws.Sources) (map[string]int, error) {
	longest := slices.Max(model.Map(everySource(sources), retentionDays))
	// shared has each prefix of the folders with a shorter retention.
	kept, shared := map[string]int{}, map[string]bool{}
	for name, s := range sources.Named {
		if folder := name + "/"; retentionDays(s) < longest {
			kept[folder] = retentionDays(s)
			for end := range len(folder) + 1 {
				shared[folder[:end]] = true
			}
		}
	}
	cover := func(folder string) {
		for end := range len(folder) + 1 {
			if !shared[folder[:end]] {
				kept[folder[:end]] = longest
				return
			}
		}
	}
	for _, name := range append(slices.Collect(maps.Keys(sources.Named)), "default", model.AllJobs) {
		cover(name + "/")
	}
	if len(kept) > maxPrefixes {
		return nil, fmt.Errorf("the sources' retentions need lifecycle rules for %d prefixes, and a bucket has room "+
			"for %d; give more sources the longest retention, or some another region", len(kept), maxPrefixes)
	}
	// A source that the settings do not name may have any name, so the rest of the room goes to the possible ones.
	for length := range coveredLength {
		fitting := maps.Clone(kept)
		for prefix := range shared {
			if len(prefix) == length {
				for _, longer := range extensions(prefix) {
					cover(longer)
				}
			}
		}
		if len(kept) > maxPrefixes {
			return fitting, nil
		}
	}
	return kept, nil
}

// extensions returns each way in which a source's folder can go on from a prefix by one character.
func extensions(prefix string) []string {
	var all []string
	for c := range rune(unicode.MaxASCII) {
		if longer := prefix + string(c); config.CheckSourceName(strings.TrimSuffix(longer, "/")) == nil {
			all = append(all, longer)
		}
	}
	return all
}

func retentionRule(n int) awss3.LifecycleRule {
	rule := awss3.LifecycleRule{Expiration: days(n)}
	var moves []*awss3.Transition
	for _, t := range tiers(n) {
		moves = append(moves, &awss3.Transition{StorageClass: t.class, TransitionAfter: days(t.after)})
		rule.Transitions = &moves
	}
	return rule
}

func days(n int) awscdk.Duration { return awscdk.Duration_Days(new(float64(n))) }

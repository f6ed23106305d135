package crawler

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	day = 24 * time.Hour
	// maxOwnRetentions fits S3's 1,000 lifecycle rules: three for each such source, and six for the bucket.
	maxOwnRetentions = 331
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

// lifecycle returns the bucket's rules. Where rules overlap, S3 takes the earliest expiry and the
// coldest tier. So the rules for all sources expire as late, and move as little, as any source needs,
// and a source's own rules only add to that.
func lifecycle(sources aws.Sources) ([]*awss3.LifecycleRule, error) {
	longest, shortest := retentionDays(sources.Defaults), retentionDays(sources.Defaults)
	for _, s := range sources.Named {
		longest, shortest = max(longest, retentionDays(s)), min(shortest, retentionDays(s))
	}
	shared := tiers(shortest)
	rules := []*awss3.LifecycleRule{
		{Id: new("staged"), Prefix: new(store.StagedPrefix), Expiration: days(14)},
		{Id: new("unfinished-uploads"), Prefix: new(store.SeedsPrefix), AbortIncompleteMultipartUploadAfter: days(1)},
		{
			Id: new("query-results"), Prefix: new(resultsPrefix), Expiration: days(7),
			AbortIncompleteMultipartUploadAfter: days(1),
		},
		retentionRule(store.WARCPrefix, longest, shared), retentionRule(store.RowsPrefix, longest, nil),
		retentionRule(store.LinksPrefix, longest, nil),
	}
	own := 0
	for _, name := range slices.Sorted(maps.Keys(sources.Named)) {
		n := retentionDays(sources.Named[name])
		if n == longest && len(tiers(n)) == len(shared) {
			continue
		}
		own++
		rules = append(rules, retentionRule(store.WARCPrefix+name+"/", n, tiers(n)))
		if n < longest {
			rules = append(rules, retentionRule(store.RowsPrefix+name+"/", n, nil),
				retentionRule(store.LinksPrefix+name+"/", n, nil))
		}
	}
	if own > maxOwnRetentions {
		return nil, fmt.Errorf("%d sources need lifecycle rules of their own, and a bucket has room for %d; "+
			"give more sources the same retention, or some another region", own, maxOwnRetentions)
	}
	return rules, nil
}

func retentionRule(prefix string, n int, colder []tier) *awss3.LifecycleRule {
	rule := &awss3.LifecycleRule{Id: &prefix, Prefix: &prefix, Expiration: days(n)}
	var moves []*awss3.Transition
	for _, t := range colder {
		moves = append(moves, &awss3.Transition{StorageClass: t.class, TransitionAfter: days(t.after)})
		rule.Transitions = &moves
	}
	return rule
}

func days(n int) awscdk.Duration { return awscdk.Duration_Days(new(float64(n))) }

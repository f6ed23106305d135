package crawler

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

// keepData retains a resource when it is deleted or replaced, but not when the deploy that created it rolls back.
// The tables have no deletion protection, which would make that rollback fail.
const keepData = awscdk.RemovalPolicy_RETAIN_ON_UPDATE_OR_DELETE

func (b *builder) addTables() {
	b.frontier, b.seen = b.newTable("Frontier"), b.newTable("Seen")
	b.frontier.AddGlobalSecondaryIndex(&awsdynamodb.GlobalSecondaryIndexProps{
		IndexName:      new(aws.DueIndex),
		PartitionKey:   &awsdynamodb.Attribute{Name: new(aws.DueShardAttribute), Type: awsdynamodb.AttributeType_NUMBER},
		SortKey:        &awsdynamodb.Attribute{Name: new(aws.DueAttribute), Type: awsdynamodb.AttributeType_NUMBER},
		ProjectionType: awsdynamodb.ProjectionType_KEYS_ONLY,
		WarmThroughput: b.warmThroughput(),
	})
}

// newTable leaves the name to CloudFormation, so that a retained table does not block a new stack of the same name.
func (b *builder) newTable(id string) awsdynamodb.Table {
	text := func(name string) *awsdynamodb.Attribute {
		return &awsdynamodb.Attribute{Name: &name, Type: awsdynamodb.AttributeType_STRING}
	}
	return awsdynamodb.NewTable(b.scope, &id, &awsdynamodb.TableProps{
		PartitionKey:                     text(aws.PartAttribute),
		SortKey:                          text(aws.SortAttribute),
		BillingMode:                      awsdynamodb.BillingMode_PAY_PER_REQUEST,
		WarmThroughput:                   b.warmThroughput(),
		TimeToLiveAttribute:              new(aws.ExpiresAttribute),
		PointInTimeRecoverySpecification: &awsdynamodb.PointInTimeRecoverySpecification{PointInTimeRecoveryEnabled: new(true)},
		RemovalPolicy:                    keepData,
	})
}

func (p Props) warmThroughput() *awsdynamodb.WarmThroughput {
	if p.WarmWrites == 0 {
		return nil
	}
	return &awsdynamodb.WarmThroughput{WriteUnitsPerSecond: new(float64(p.WarmWrites))}
}

func (b *builder) addBucket(rules []*awss3.LifecycleRule) {
	b.bucket = awss3.NewBucket(b.scope, new("Bucket"), &awss3.BucketProps{
		BlockPublicAccess: awss3.BlockPublicAccess_BLOCK_ALL(),
		ObjectOwnership:   awss3.ObjectOwnership_BUCKET_OWNER_ENFORCED,
		Encryption:        awss3.BucketEncryption_S3_MANAGED,
		EnforceSSL:        new(true),
		RemovalPolicy:     keepData,
		LifecycleRules:    &rules,
		// A smaller object would be billed as 128 KB in a colder tier.
		TransitionDefaultMinimumObjectSize: awss3.TransitionDefaultMinimumObjectSize_ALL_STORAGE_CLASSES_128_K,
	})
	suppress(b.bucket, "S1", "Access logs would need a second bucket that grows with every segment. "+
		"The objects are public web pages, and each function's role bounds what it can touch.")

	// S3 tests the queue when it creates the bucket, so the policy comes first and cannot name the bucket.
	// Another bucket of the account could only make seed look for a file in this one.
	seeds := b.queues[model.Seed][0]
	allowed := seeds.AddToResourcePolicy(allowService("s3", "sqs:SendMessage", seeds.QueueArn(),
		"StringEquals", "aws:SourceAccount", *b.stack.Account()))
	// The notification is set directly, because AddEventNotification would add a custom resource.
	resource := b.bucket.Node().DefaultChild().(awss3.CfnBucket)
	resource.Node().AddDependency(allowed.PolicyDependable)
	resource.SetNotificationConfiguration(&awss3.CfnBucket_NotificationConfigurationProperty{
		QueueConfigurations: []any{&awss3.CfnBucket_QueueConfigurationProperty{
			Event: new("s3:ObjectCreated:*"),
			Queue: seeds.QueueArn(),
			Filter: &awss3.CfnBucket_NotificationFilterProperty{S3Key: &awss3.CfnBucket_S3KeyFilterProperty{
				Rules: []any{&awss3.CfnBucket_FilterRuleProperty{Name: new("prefix"), Value: new(store.SeedsPrefix)}},
			}},
		}},
	})
}

package crawler

import (
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsathena"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsglue"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	resultsPrefix = "athena/"
	// scanLimit stops a query at 1 TB, which costs $5.
	scanLimit = 1e12
)

//go:embed current_pages.sql
var currentPages string

var retentionValues = regexp.MustCompile(`VALUES \('', \d+\)`)

// currentPagesQuery returns the query with the retentions of the deployed settings.
func currentPagesQuery(sources aws.Sources) string {
	values := fmt.Sprintf("VALUES ('', %d)", sources.Defaults.Retention/time.Second)
	for _, name := range slices.Sorted(maps.Keys(sources.Named)) {
		// A source's name cannot contain a quote, so it needs no escaping.
		if own := sources.Named[name].Retention; own != sources.Defaults.Retention {
			values += fmt.Sprintf(", ('%s', %d)", name, own/time.Second)
		}
	}
	return retentionValues.ReplaceAllLiteralString(currentPages, values)
}

// rowColumns returns the name and the type of each field of model.Row that is useful in a query.
func rowColumns() [][2]string {
	return [][2]string{
		{"source", "string"}, {"run", "int"}, {"url", "string"}, {"via", "string"}, {"depth", "int"}, {"seed", "boolean"},
		{"outcome", "string"}, {"reason", "string"}, {"rule", "string"}, {"status", "int"}, {"content_type", "string"},
		{"fetched_at", "string"}, {"digest", "string"}, {"redirect_to", "string"}, {"unasked", "boolean"},
		{"fallback", "boolean"}, {"twin", "string"}, {"unkept", "boolean"},
		{"next", "string"}, {"opt_outs", "array<string>"}, {"warc", "struct<object:string,offset:bigint,length:bigint>"},
		{"content", "struct<title:string,lang:string,text:string,markdown:string,fields:string," +
			"canonical:string,published:string,modified:string,author:string,description:string,page_type:string," +
			"records:array<string>>"},
	}
}

// addAthena declares the tables over the rows, a workgroup and the saved query.
func addAthena(scope constructs.Construct, stack string, bucket awss3.Bucket, sources aws.Sources) {
	// Athena takes only small letters, digits and underscores.
	name := strings.ToLower(strings.ReplaceAll(stack, "-", "_"))
	account := awscdk.Stack_Of(scope).Account()
	database := awsglue.NewCfnDatabase(scope, new("Database"), &awsglue.CfnDatabaseProps{
		CatalogId: account, DatabaseInput: &awsglue.CfnDatabase_DatabaseInputProperty{Name: &name},
	})
	root := "s3://" + *bucket.BucketName() + "/"
	var columns []any
	for _, c := range rowColumns() {
		columns = append(columns, &awsglue.CfnTable_ColumnProperty{Name: &c[0], Type: &c[1]})
	}
	addTable := func(input awsglue.CfnTable_TableInputProperty) {
		input.TableType = new("EXTERNAL_TABLE")
		// Athena recognises zstd by the files' suffix.
		input.StorageDescriptor = &awsglue.CfnTable_StorageDescriptorProperty{
			Location: new(root + store.RowsPrefix), Columns: columns,
			InputFormat:  new("org.apache.hadoop.mapred.TextInputFormat"),
			OutputFormat: new("org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat"),
			SerdeInfo: &awsglue.CfnTable_SerdeInfoProperty{
				SerializationLibrary: new("org.openx.data.jsonserde.JsonSerDe"),
				// Otherwise two fields of a page whose names differ only in case fail the query.
				Parameters: map[string]any{"case.insensitive": "false"},
			},
		}
		props := &awsglue.CfnTableProps{CatalogId: account, DatabaseName: &name, TableInput: &input}
		awsglue.NewCfnTable(scope, input.Name, props).Node().AddDependency(database)
	}
	addTable(awsglue.CfnTable_TableInputProperty{
		Name: new("all_rows"), Description: new("Every fetch result of every source"),
	})
	// An injected partition needs no list of sources, so it also covers those that are not in weft.yaml.
	addTable(awsglue.CfnTable_TableInputProperty{
		Name: new("source_rows"), Description: new("The fetch results of the one source that WHERE folder = 'NAME' chooses"),
		PartitionKeys: []any{&awsglue.CfnTable_ColumnProperty{Name: new("folder"), Type: new("string")}},
		Parameters: map[string]any{
			"projection.enabled": "true", "projection.folder.type": "injected",
			"storage.location.template": root + store.RowsPrefix + "${folder}/",
		},
	})

	group := awsathena.NewCfnWorkGroup(scope, new("WorkGroup"), &awsathena.CfnWorkGroupProps{
		Name: &stack, RecursiveDeleteOption: new(true),
		WorkGroupConfiguration: &awsathena.CfnWorkGroup_WorkGroupConfigurationProperty{
			EnforceWorkGroupConfiguration: true, PublishCloudWatchMetricsEnabled: false,
			BytesScannedCutoffPerQuery: new(scanLimit),
			ResultConfiguration: &awsathena.CfnWorkGroup_ResultConfigurationProperty{
				OutputLocation:          new(root + resultsPrefix),
				EncryptionConfiguration: &awsathena.CfnWorkGroup_EncryptionConfigurationProperty{EncryptionOption: new("SSE_S3")},
			},
		},
	})
	awsathena.NewCfnNamedQuery(scope, new("CurrentPages"), &awsathena.CfnNamedQueryProps{
		Name: new("current_pages"), Description: new("The pages that weft export gives"),
		Database: &name, WorkGroup: &stack, QueryString: new(currentPagesQuery(sources)),
	}).Node().AddDependency(group)
}

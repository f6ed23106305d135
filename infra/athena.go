package main

import (
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsathena"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsglue"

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
		// A source's name holds no quote.
		if own := sources.Named[name].Retention; own != sources.Defaults.Retention {
			values += fmt.Sprintf(", ('%s', %d)", name, own/time.Second)
		}
	}
	return retentionValues.ReplaceAllLiteralString(currentPages, values)
}

// rowColumns has the name and the type of each field of model.Row that a query has use for.
func rowColumns() [][2]string {
	return [][2]string{
		{"source", "string"}, {"run", "int"}, {"url", "string"}, {"via", "string"}, {"depth", "int"}, {"seed", "boolean"},
		{"outcome", "string"}, {"reason", "string"}, {"rule", "string"}, {"status", "int"}, {"content_type", "string"},
		{"fetched_at", "string"}, {"digest", "string"}, {"redirect_to", "string"}, {"unasked", "boolean"}, {"fallback", "boolean"},
		{"next", "string"}, {"opt_outs", "array<string>"}, {"warc", "struct<object:string,offset:bigint,length:bigint>"},
		{"content", "struct<title:string,lang:string,text:string,markdown:string,fields:string,canonical:string,published:string,modified:string,records:array<string>>"},
	}
}

// addAthena declares the tables over the rows, a workgroup and the saved query.
func (s *stack) addAthena() {
	// Athena takes only small letters, digits and underscores.
	name := strings.ToLower(strings.ReplaceAll(s.stack, "-", "_"))
	database := awsglue.NewCfnDatabase(s.scope, new("Database"), &awsglue.CfnDatabaseProps{
		CatalogId: s.scope.Account(), DatabaseInput: &awsglue.CfnDatabase_DatabaseInputProperty{Name: &name},
	})
	root := "s3://" + *s.bucket.BucketName() + "/"
	var columns []any
	for _, c := range rowColumns() {
		columns = append(columns, &awsglue.CfnTable_ColumnProperty{Name: &c[0], Type: &c[1]})
	}
	addTable := func(input awsglue.CfnTable_TableInputProperty) {
		input.TableType = new("EXTERNAL_TABLE")
		// Athena knows zstd by the files' suffix.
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
		awsglue.NewCfnTable(s.scope, input.Name, &awsglue.CfnTableProps{CatalogId: s.scope.Account(), DatabaseName: &name, TableInput: &input}).Node().AddDependency(database)
	}
	addTable(awsglue.CfnTable_TableInputProperty{Name: new("all_rows"), Description: new("Every answer of every source")})
	// An injected partition needs no list of sources, so it also covers those that only an upload names.
	addTable(awsglue.CfnTable_TableInputProperty{
		Name: new("source_rows"), Description: new("The answers of the one source that WHERE folder = 'NAME' chooses"),
		PartitionKeys: []any{&awsglue.CfnTable_ColumnProperty{Name: new("folder"), Type: new("string")}},
		Parameters: map[string]any{
			"projection.enabled": "true", "projection.folder.type": "injected", "storage.location.template": root + store.RowsPrefix + "${folder}/",
		},
	})

	group := awsathena.NewCfnWorkGroup(s.scope, new("WorkGroup"), &awsathena.CfnWorkGroupProps{
		Name: &s.stack, RecursiveDeleteOption: new(true),
		WorkGroupConfiguration: &awsathena.CfnWorkGroup_WorkGroupConfigurationProperty{
			EnforceWorkGroupConfiguration: true, PublishCloudWatchMetricsEnabled: false, BytesScannedCutoffPerQuery: new(scanLimit),
			ResultConfiguration: &awsathena.CfnWorkGroup_ResultConfigurationProperty{
				OutputLocation:          new(root + resultsPrefix),
				EncryptionConfiguration: &awsathena.CfnWorkGroup_EncryptionConfigurationProperty{EncryptionOption: new("SSE_S3")},
			},
		},
	})
	awsathena.NewCfnNamedQuery(s.scope, new("CurrentPages"), &awsathena.CfnNamedQueryProps{
		Name: new("current_pages"), Description: new("The pages that weft export gives"),
		Database: &name, WorkGroup: &s.stack, QueryString: new(currentPagesQuery(s.sources)),
	}).Node().AddDependency(group)
}

package crawler

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// identities has, for each type, the properties that only one resource can have. An update creates new resources
// before it deletes old ones, so it fails if a new logical ID has an old one's identity.
var identities = map[string][]string{
	"AWS::Athena::WorkGroup":          {"Name"},
	"AWS::CloudWatch::Alarm":          {"AlarmName"},
	"AWS::CloudWatch::Dashboard":      {"DashboardName"},
	"AWS::Glue::Database":             {"DatabaseInput.Name"},
	"AWS::Glue::Table":                {"DatabaseName", "TableInput.Name"},
	"AWS::Lambda::EventInvokeConfig":  {"FunctionName", "Qualifier"},
	"AWS::Lambda::EventSourceMapping": {"FunctionName", "EventSourceArn"},
	"AWS::Lambda::Function":           {"FunctionName"},
	"AWS::Logs::LogGroup":             {"LogGroupName"},
	"AWS::S3::BucketPolicy":           {"Bucket"},
	"AWS::SNS::Topic":                 {"TopicName"},
	"AWS::SNS::TopicPolicy":           {"Topics"},
	"AWS::SQS::Queue":                 {"QueueName"},
	"AWS::SQS::QueuePolicy":           {"Queues"},
}

// fixed has the properties whose change replaces a resource that holds data, or rebuilds an index.
var fixed = map[string][]string{
	"AWS::S3::Bucket": {"BucketName", "BucketNamePrefix", "BucketNamespace"},
	"AWS::DynamoDB::Table": {
		"TableName", "KeySchema", "AttributeDefinitions", "LocalSecondaryIndexes", "GlobalSecondaryIndexes",
		"ImportSourceSpecification",
	},
	"AWS::SQS::Queue": {"QueueName", "FifoQueue"},
}

// resourcesIn reads a template with its logical IDs as they are.
func resourcesIn(t *testing.T, file string) map[string]resource {
	t.Helper()
	var raw struct{ Resources map[string]resource }
	data, err := os.ReadFile(file)
	must(t, err)
	must(t, json.Unmarshal(data, &raw))
	return raw.Resources
}

func (r resource) identity() string {
	var values []any
	for _, path := range identities[r.Type] {
		values = append(values, r.at(path))
	}
	return fmt.Sprint(r.Type, values)
}

// testdata/format-1.template.json has the logical IDs and the above properties of the default stack of the release
// that stored format 1, which had four host groups. It must never be regenerated.
func TestAnUpdateKeepsTheData(t *testing.T) {
	for name, c := range map[string]struct {
		context       map[string]any
		removedQueues []string
	}{
		"the defaults":     {nil, []string{"weft-fetch-1.fifo", "weft-fetch-2.fifo", "weft-fetch-3.fifo"}},
		"four host groups": {map[string]any{"hostGroups": "4"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			released := resourcesIn(t, "testdata/format-1.template.json")
			current := resourcesIn(t, synthesise(t, c.context, "")["weft"].file)
			var removedQueues []string
			for id, old := range released {
				now, kept := current[id]
				switch {
				case !kept && old.Type == "AWS::SQS::Queue":
					removedQueues = append(removedQueues, fmt.Sprint(old.at("QueueName")))
				case fixed[old.Type] != nil && now.Type != old.Type:
					t.Errorf("the update removes %s, a %s", id, old.Type)
				default:
					for _, path := range fixed[old.Type] {
						if diff := cmp.Diff(old.at(path), now.at(path)); diff != "" {
							t.Errorf("the update changes %s of %s (-released +now):\n%s", path, id, diff)
						}
					}
				}
				for otherID, other := range current {
					if identities[old.Type] != nil && otherID != id && other.identity() == old.identity() {
						t.Errorf("%s collides with the released %s, as both are %s", otherID, id, old.identity())
					}
				}
			}
			// The sweep sends again the tickets that a removed queue held.
			slices.Sort(removedQueues)
			if !slices.Equal(removedQueues, c.removedQueues) {
				t.Errorf("the update removes the queues %q, want %q", removedQueues, c.removedQueues)
			}
		})
	}
}

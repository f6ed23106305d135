//go:build integration

package integration_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"path"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/klauspost/compress/zstd"

	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	logtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"

	weftaws "github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/model"
)

// resources returns the physical IDs of the stack's resources of one type.
func resources(t *testing.T, d *weftaws.Stack, kind string) []string {
	t.Helper()
	out, err := cloudformation.NewFromConfig(d.AWS).DescribeStackResources(context.Background(),
		&cloudformation.DescribeStackResourcesInput{StackName: &d.StackName})
	must(t, err)
	var ids []string
	for _, r := range out.StackResources {
		if aws.ToString(r.ResourceType) == kind {
			ids = append(ids, *r.PhysicalResourceId)
		}
	}
	if len(ids) == 0 {
		t.Fatalf("the stack has no %s", kind)
	}
	return ids
}

func deployedTemplate(t *testing.T, d *weftaws.Stack) string {
	t.Helper()
	out, err := cloudformation.NewFromConfig(d.AWS).GetTemplate(t.Context(),
		&cloudformation.GetTemplateInput{StackName: &d.StackName})
	must(t, err)
	return *out.TemplateBody
}

// upload puts a seeds file into the bucket, as a user does.
func (d *deployment) upload(t *testing.T, source string, lines ...string) {
	t.Helper()
	d.put(t, "seeds/"+source+".txt", strings.Join(lines, "\n")+"\n")
}

func (d *deployment) put(t *testing.T, key, content string) {
	t.Helper()
	client := s3.NewFromConfig(d.AWS, func(o *s3.Options) { o.UsePathStyle = true })
	_, err := client.PutObject(t.Context(), &s3.PutObjectInput{
		Bucket: &d.BucketName, Key: &key, Body: strings.NewReader(content),
	})
	must(t, err)
}

func (d *deployment) putSecret(t *testing.T, name, value string) {
	t.Helper()
	_, err := ssm.NewFromConfig(d.AWS).PutParameter(t.Context(), &ssm.PutParameterInput{
		Name: new(weftaws.SecretsPath(d.StackName) + name), Value: &value, Type: "SecureString", Overwrite: new(true),
	})
	must(t, err)
}

// objects returns the content of each object with the prefix.
func (d *deployment) objects(t *testing.T, prefix string) map[string][]byte {
	t.Helper()
	list, err := d.Bucket.List(t.Context(), prefix, "", 100_000)
	must(t, err)
	objects := map[string][]byte{}
	for _, o := range list {
		objects[o.Key], err = d.Bucket.ReadAt(t.Context(), o.Key, 0, o.Size)
		must(t, err)
	}
	return objects
}

// unpacked decompresses an object according to its name's extension.
func unpacked(t *testing.T, name string, data []byte) []byte {
	t.Helper()
	switch path.Ext(name) {
	case ".gz":
		r, err := gzip.NewReader(bytes.NewReader(data))
		must(t, err)
		data, err = io.ReadAll(r)
		must(t, err)
	case ".zst":
		r, err := zstd.NewReader(nil)
		must(t, err)
		defer r.Close()
		data, err = r.DecodeAll(data, nil)
		must(t, err)
	}
	return data
}

func functionName(stage model.Stage) string { return stackName + "-" + string(stage) }

func (d *deployment) log(t *testing.T, stage model.Stage) (events []logtypes.FilteredLogEvent) {
	t.Helper()
	input := &cloudwatchlogs.FilterLogEventsInput{LogGroupName: new("/aws/lambda/" + functionName(stage))}
	for pages := cloudwatchlogs.NewFilterLogEventsPaginator(cloudwatchlogs.NewFromConfig(d.AWS), input); pages.HasMorePages(); {
		page, err := pages.NextPage(t.Context())
		must(t, err)
		events = append(events, page.Events...)
	}
	return events
}

// logText returns all that the functions have logged.
func (d *deployment) logText(t *testing.T) string {
	t.Helper()
	var text strings.Builder
	for _, name := range resources(t, d.Stack, "AWS::Lambda::Function") {
		for _, e := range d.log(t, model.Stage(strings.TrimPrefix(name, functionName("")))) {
			text.WriteString(*e.Message + "\n")
		}
	}
	return text.String()
}

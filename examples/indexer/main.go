// Command indexer is a CDK app with a crawler, and a function that copies its pages into a table as the crawl goes.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"
	"github.com/aws/aws-cdk-go/awscdk/v2/awseventstargets"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambdaeventsources"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/jsii-runtime-go"

	"github.com/weftcrawl/weft/infra/crawler"
)

func main() {
	if err := synth(); err != nil {
		log.Fatal(err)
	}
}

func synth() error {
	defer jsii.Close()
	app := awscdk.NewApp(nil)
	stack := awscdk.NewStack(app, new("search"), nil)

	// Building for this machine's processor reuses what Go has compiled already. ARM64, the default, costs less to run.
	weft, err := crawler.New(stack, "Crawler", crawler.Props{Arch: crawler.Arch(runtime.GOARCH)})
	if err != nil {
		return err
	}
	indexer, err := newIndexer(stack, filepath.Join(*app.Outdir(), "indexer"))
	if err != nil {
		return err
	}
	weft.GrantReadRows(indexer)

	// The queue keeps the events while the function fails, and lets it take only two of the account's functions.
	events := awssqs.NewQueue(stack, new("Events"), &awssqs.QueueProps{
		VisibilityTimeout: awscdk.Duration_Minutes(new(6.0)), RetentionPeriod: awscdk.Duration_Days(new(14.0)),
	})
	weft.OnRows(stack, "Rows", "docs").AddTarget(awseventstargets.NewSqsQueue(events, nil))
	indexer.AddEventSource(awslambdaeventsources.NewSqsEventSource(events, &awslambdaeventsources.SqsEventSourceProps{
		BatchSize: new(1.0), MaxConcurrency: new(2.0),
	}))

	app.Synth(nil)
	return nil
}

// newIndexer builds ./function in a folder, and declares it with its table.
func newIndexer(stack awscdk.Stack, dir string) (awslambda.Function, error) {
	binary := filepath.Join(dir, "bootstrap")
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-tags", "lambda.norpc", "-o", binary, "./function")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+runtime.GOARCH), os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("building the indexer: %w", err)
	}
	// Lambda runs the binary as another user, whatever the umask is here.
	if err := os.Chmod(binary, 0o755); err != nil {
		return nil, err
	}
	arch := awslambda.Architecture_ARM_64()
	if runtime.GOARCH == "amd64" {
		arch = awslambda.Architecture_X86_64()
	}

	pages := awsdynamodb.NewTable(stack, new("Pages"), &awsdynamodb.TableProps{
		PartitionKey: &awsdynamodb.Attribute{Name: new("url"), Type: awsdynamodb.AttributeType_STRING},
		BillingMode:  awsdynamodb.BillingMode_PAY_PER_REQUEST,
	})
	indexer := awslambda.NewFunction(stack, new("Indexer"), &awslambda.FunctionProps{
		Runtime: awslambda.Runtime_PROVIDED_AL2023(), Architecture: arch, Handler: new("bootstrap"),
		Code: awslambda.Code_FromAsset(&dir, nil), MemorySize: new(512.0), Timeout: awscdk.Duration_Minutes(new(1.0)),
		Environment: &map[string]*string{"TABLE": pages.TableName()},
	})
	pages.Grant(indexer, new("dynamodb:PutItem"))
	return indexer, nil
}

package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/google/uuid"

	"github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	logtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs/types"
)

type functionProperties struct {
	Code          struct{ S3Bucket, S3Key string }
	Role          string
	RecursiveLoop string
	LoggingConfig struct{ LogGroup string }
}

// function is a deployed function. Each invocation gets a process of its own, warm if one is idle.
type function struct {
	name, arn, key string
	dir            string
	recursiveLoop  string
	env            map[string]string
	timeout        time.Duration
	logs           *cloudwatchlogs.Client
	logGroup       string
	log            *os.File
	audit          *audit

	mu   sync.Mutex
	idle []*process
}

func (s *stack) install(id string, properties functionProperties) error {
	role, err := s.template.role(properties.Role)
	if err != nil {
		return err
	}
	group := properties.LoggingConfig.LogGroup
	if group == "" {
		return errors.New("the poller needs a log group in LoggingConfig")
	}
	deployed, err := lambda.NewFromConfig(s.owner).GetFunctionConfiguration(s.ctx,
		&lambda.GetFunctionConfigurationInput{FunctionName: new(s.template.refs[id])})
	if err != nil {
		return err
	}
	name := *deployed.FunctionName
	label := s.region + "-" + name
	f := &function{
		name: name, arn: *deployed.FunctionArn, key: s.audit.issue(caller{name: label, role: role, advise: s.primary}),
		audit: s.audit, timeout: time.Duration(aws.ToInt32(deployed.Timeout)) * time.Second, logGroup: group,
		recursiveLoop: cmp.Or(properties.RecursiveLoop, "Terminate"),
	}
	f.logs = cloudwatchlogs.NewFromConfig(s.as(f.key))
	if f.log, err = os.Create(filepath.Join(s.logDir, label+".log")); err != nil {
		return err
	}
	s.installed = append(s.installed, f)
	if f.dir, err = os.MkdirTemp("", "weft-function-"); err != nil {
		return err
	}
	// The function inherits none of the poller's environment, which holds an access key that may do anything.
	f.env = map[string]string{
		"AWS_ENDPOINT_URL": s.endpoint, "AWS_REGION": s.region, "AWS_ACCESS_KEY_ID": f.key, "AWS_SECRET_ACCESS_KEY": "test",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_LAMBDA_FUNCTION_NAME": f.name, "AWS_LAMBDA_FUNCTION_VERSION": "$LATEST",
		"AWS_LAMBDA_FUNCTION_MEMORY_SIZE": fmt.Sprint(aws.ToInt32(deployed.MemorySize)), "LAMBDA_TASK_ROOT": f.dir,
		"TZ": ":UTC",
	}
	if deployed.Environment != nil {
		maps.Copy(f.env, deployed.Environment.Variables)
	}
	s.functions.Store(f.name, f)
	return s.unpack(properties.Code.S3Bucket, properties.Code.S3Key, f.dir)
}

// unpack extracts a deployed asset, with its files' modes.
func (s *stack) unpack(bucket, key, dir string) error {
	object, err := s.s3().GetObject(s.ctx, &s3.GetObjectInput{Bucket: &bucket, Key: &key})
	if err != nil {
		return err
	}
	defer object.Body.Close()
	data, err := io.ReadAll(object.Body)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	return os.CopyFS(dir, archive)
}

// invoke runs the function on an event. A failure also fails the run, since the sweep would hide it from the tests.
func (f *function) invoke(ctx context.Context, event []byte) ([]byte, error) {
	result, err := f.run(ctx, event)
	if err != nil && ctx.Err() == nil {
		f.audit.fault(fmt.Errorf("%s failed: %w; see %s", f.name, err, f.log.Name()))
	}
	return result, err
}

func (f *function) run(ctx context.Context, event []byte) ([]byte, error) {
	p, err := f.take(ctx)
	if err != nil {
		return nil, err
	}
	id, began := uuid.NewString(), time.Now()
	result, err := p.invoke(ctx, invocation{id: id, arn: f.arn, event: event, deadline: began.Add(f.timeout)})
	if err != nil {
		fmt.Fprintln(p.output, err)
	}
	fmt.Fprintf(p.output, "REPORT RequestId: %s\tDuration: %.2f ms\n", id, time.Since(began).Seconds()*1000)
	if err = errors.Join(err, f.ship(ctx, p)); err != nil {
		// After a panic the runtime exits, and an invocation given to it meanwhile would be lost.
		p.stop()
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.idle = append(f.idle, p)
	return result, nil
}

func (f *function) take(ctx context.Context) (*process, error) {
	f.mu.Lock()
	if last := len(f.idle) - 1; last >= 0 {
		defer f.mu.Unlock()
		p := f.idle[last]
		f.idle = f.idle[:last]
		return p, nil
	}
	f.mu.Unlock()
	stream := uuid.NewString()
	input := &cloudwatchlogs.CreateLogStreamInput{LogGroupName: &f.logGroup, LogStreamName: &stream}
	if _, err := f.logs.CreateLogStream(ctx, input); err != nil {
		return nil, err
	}
	return startProcess(filepath.Join(f.dir, "bootstrap"), f.env, stream)
}

// ship moves what a process has printed to its log stream, and to the function's file.
func (f *function) ship(ctx context.Context, p *process) error {
	printed, err := p.printed()
	if err != nil || len(printed) == 0 {
		return err
	}
	input := &cloudwatchlogs.PutLogEventsInput{LogGroupName: &f.logGroup, LogStreamName: &p.stream}
	now := time.Now()
	for line := range bytes.Lines(printed) {
		message := string(bytes.TrimSuffix(line, []byte("\n")))
		input.LogEvents = append(input.LogEvents, logtypes.InputLogEvent{Timestamp: new(now.UnixMilli()), Message: &message})
		fmt.Fprintf(f.log, "%s %.8s %s\n", now.Format("15:04:05.000"), p.stream, message)
	}
	_, err = f.logs.PutLogEvents(ctx, input)
	return err
}

// remove ends the idle processes, and deletes the code.
func (f *function) remove() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range f.idle {
		p.stop()
	}
	f.idle = nil
	if err := errors.Join(f.log.Close(), os.RemoveAll(f.dir)); err != nil {
		log.Print(err)
	}
}

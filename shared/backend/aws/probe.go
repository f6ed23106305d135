package aws

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/smithy-go"

	"github.com/weftcrawl/weft/shared/doctor"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/store"
)

const (
	// probeEvent asks a function to try its permissions. No event of SQS or EventBridge begins like it.
	probeEvent  = `{"weft_probe":%q}`
	probePrefix = `{"weft_probe":`
	// probeName names an item and an object that never exist.
	probeName = ".weft-probe"
	// probeTime ends the attempts before the caller stops waiting for the function.
	probeTime = responseTimeout * 3 / 4
)

// prober is a function's handler, which also answers the probe event.
type prober struct {
	lambda.Handler
	stack *Stack
}

// WithProbe adds the answer to weft doctor's probe to a handler. stack is nil for a function that may touch no data.
func WithProbe(handler any, stack *Stack) lambda.Handler {
	return prober{lambda.NewHandler(handler), stack}
}

func (p prober) Invoke(ctx context.Context, event []byte) ([]byte, error) {
	if !bytes.HasPrefix(event, []byte(probePrefix)) {
		return p.Handler.Invoke(ctx, event)
	}
	var probe struct {
		Stage model.Stage `json:"weft_probe"`
	}
	if err := json.Unmarshal(event, &probe); err != nil {
		return nil, err
	}
	answer := doctor.Probe{Format: model.Format, Arch: runtime.GOARCH}
	if p.stack != nil {
		answer.Attempts = p.stack.attempt(ctx, AccessOf(probe.Stage))
	}
	return json.Marshal(answer)
}

// attempt makes one request for each permission on the tables, the bucket and the queues that are sent to. None
// changes anything: each write is one that AWS must refuse, and a refusal for that reason shows that it was authorised.
func (s *Stack) attempt(ctx context.Context, a Access) []doctor.Attempt {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	var attempts []*doctor.Attempt
	var requests sync.WaitGroup
	try := func(action, on string, request func() error) {
		attempt := &doctor.Attempt{On: on}
		attempts = append(attempts, attempt)
		requests.Go(func() { attempt.Failure = failure(action, request()) })
	}
	for _, action := range a.Frontier {
		try(action, "table "+s.FrontierTable, func() error { return s.tryTable(ctx, store.Frontier, action) })
	}
	for _, action := range a.Seen {
		try(action, "table "+s.SeenTable, func() error { return s.tryTable(ctx, store.Seen, action) })
	}
	if a.Due {
		try(Query, "index "+DueIndex, func() error {
			return s.Tables.Due(ctx, time.Unix(0, 0), func([]store.Key) error { return nil })
		})
	}
	for _, use := range []struct {
		action  string
		folders []string
	}{{getObject, a.Opens}, {putObject, a.Puts}, {deleteObject, a.Deletes}, {listBucket, a.Lists}} {
		for _, folder := range use.folders {
			try(use.action, folder, func() error { return s.tryBucket(ctx, folder+probeName, use.action) })
		}
	}
	for _, stage := range a.Sends {
		for _, url := range s.queuesOf(stage) {
			try("sqs:SendMessage", "queue "+path.Base(url), func() error { return s.trySending(ctx, url) })
		}
	}
	requests.Wait()
	return model.Map(attempts, func(a *doctor.Attempt) doctor.Attempt { return *a })
}

func (s *Stack) tryTable(ctx context.Context, table store.Table, action string) (err error) {
	// Each action has an item of its own, since transactions on one item conflict.
	key := store.Key{Table: table, Part: probeName, Sort: action}
	write := []store.Write{{Item: store.Item{Key: key, Version: 1}, If: math.MaxInt64, Delete: action == DeleteItem}}
	switch action {
	case GetItems:
		_, err = s.Tables.Get(ctx, []store.Key{key})
	case Query:
		_, err = s.Tables.Scan(ctx, store.Range{Table: table, Part: probeName, Limit: 1})
	case PutItem:
		_, err = s.Tables.PutEach(ctx, write)
	case DeleteItem:
		err = s.Tables.Transact(ctx, write)
	default:
		err = fmt.Errorf("no request is known to try %s", action)
	}
	if errors.Is(err, store.ErrConflict) {
		return nil
	}
	return err
}

const (
	getObject    = "s3:GetObject"
	putObject    = "s3:PutObject"
	deleteObject = "s3:DeleteObject"
	listBucket   = "s3:ListBucket"
	// wrongMD5 is not that of an empty body.
	wrongMD5 = "AAAAAAAAAAAAAAAAAAAAAA=="
)

func (s *Stack) tryBucket(ctx context.Context, key, action string) (err error) {
	switch action {
	case getObject:
		_, err = s.Bucket.ReadAt(ctx, key, 0, 1)
	case putObject:
		_, err = s.objects.PutObject(ctx, &s3.PutObjectInput{Bucket: &s.BucketName, Key: &key, ContentMD5: new(wrongMD5)},
			func(o *s3.Options) { o.RetryMaxAttempts = 1 })
	case deleteObject:
		err = s.Bucket.Delete(ctx, []string{key})
	case listBucket:
		_, err = s.Bucket.List(ctx, key, "", 1)
	}
	if errors.Is(err, store.ErrNotFound) || errorCode(err) == "BadDigest" {
		return nil
	}
	return err
}

// trySending sends a message with a longer delay than SQS allows. SQS refuses the entry or the whole request.
func (s *Stack) trySending(ctx context.Context, url string) error {
	e := entry{Id: new("0"), MessageBody: new(probeName), DelaySeconds: int32(time.Hour.Seconds())}
	if strings.HasSuffix(url, ".fifo") {
		e.MessageGroupId, e.MessageDeduplicationId = new(probeName), new(probeName)
	}
	_, err := s.queue.sqs.SendMessageBatch(ctx, &sqs.SendMessageBatchInput{QueueUrl: &url, Entries: []entry{e}})
	if errorCode(err) == "InvalidParameterValue" {
		return nil
	}
	return err
}

// queuesOf returns the URLs of the queues that feed a stage.
func (r Resources) queuesOf(stage model.Stage) []string {
	if stage == model.Fetch {
		return r.TicketQueues
	}
	if url, ok := r.StageQueues[stage]; ok {
		return []string{url}
	}
	return nil
}

// failure describes the error, if there is one, of a request that needs the action.
func failure(action string, err error) *doctor.Failure {
	if err == nil {
		return nil
	}
	f := &doctor.Failure{Action: action, Cause: err.Error(), Denied: strings.Contains(err.Error(), "AccessDenied")}
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		f.Cause = api.ErrorCode() + ": " + api.ErrorMessage()
		f.Missing = slices.Contains([]string{
			"ResourceNotFoundException", "NoSuchBucket", "AWS.SimpleQueueService.NonExistentQueue", "QueueDoesNotExist",
		}, api.ErrorCode())
	}
	return f
}

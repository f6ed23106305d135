package aws

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambdacontext"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/cost/meter"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/pipeline"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/stage/fetch"
)

// Backend returns the stack as the stages see it. It logs to slog's default logger.
func (s *Stack) Backend() stage.Backend {
	return stage.Backend{
		Tables: s.Tables, Bucket: s.Bucket, Queue: s.Queue, Tuning: s.tuning(), Expires: true, Log: slog.Default(),
		Events: s.Events,
		Credentials: func(ctx context.Context, stored config.Credentials) (config.Credentials, error) {
			return stored.Expand(func(kind, name string) (string, error) { return s.secrets.lookup(ctx, kind, name) })
		},
	}
}

// Function is a warm Lambda function. Its methods are the handlers, one for each stage.
type Function struct {
	// idle runs the sweep and the review, whose cost belongs to no run and is not metered.
	stages, idle *pipeline.Pipeline
	metrics      *metrics
	costMeter    *costMeter
	queue        *queue
	log          *slog.Logger
	sources      func() (Sources, error)
	stack        *Stack
}

// NewFunction connects to the stack that the function's environment names.
func NewFunction(ctx context.Context) (*Function, error) {
	r, err := readResources(func(name string) string { return os.Getenv(variable(name)) })
	if err != nil {
		return nil, fmt.Errorf("reading the WEFT_ variables that cdk deploy sets: %w", err)
	}
	cfg, err := loadAWS(ctx)
	if err != nil {
		return nil, err
	}
	return newFunction(Connect(cfg, r), lambdacontext.MemoryLimitInMB), nil
}

// newFunction takes 0 for memoryMB where no Lambda says how large the function is.
func newFunction(stack *Stack, memoryMB int) *Function {
	r, ports := stack.Resources, stack.Backend()
	ports.Log = slog.New(slog.NewJSONHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: lambdacontext.ReplaceAttr}))
	if memoryMB > 0 {
		ports.Tuning, ports.Stalled = ports.Tuning.Within(memoryMB), func() time.Duration { return stalled(memoryMB) }
	}
	sources := sync.OnceValues(func() (Sources, error) { return readSources(os.Getenv("LAMBDA_TASK_ROOT")) })
	f := &Function{idle: pipeline.New(ports), metrics: &metrics{out: os.Stdout, stack: r.StackName, now: time.Now}, queue: stack.queue, log: ports.Log, sources: sources}
	f.stack = stack
	m := meter.New()
	m.Arch, m.HostGroups = runtime.GOARCH, len(stack.queue.tickets)
	f.costMeter = &costMeter{meter: m, metrics: f.metrics}
	ports.Tables, ports.Bucket, ports.Queue = m.Tables(ports.Tables), m.Bucket(ports.Bucket), m.Queue(ports.Queue)
	ports.Events, ports.Meter, ports.Counted = m.Events(ports.Events), f.costMeter, f.metrics.counted
	if r.RenderFunction != "" {
		ports.Renderer = meteredRenderer{stack.Renderer(r.RenderFunction), m, r.RenderArch}
	}
	f.stages = pipeline.New(ports)
	return f
}

// Seed takes up the seeds files that S3 or the sweep announces, and starts the runs that schedules call for.
func (f *Function) Seed(ctx context.Context, event events.SQSEvent) (events.SQSEventResponse, error) {
	return f.each(ctx, event, model.Seed, f.seed), nil
}

func (f *Function) seed(ctx context.Context, m model.Message) error {
	sources, err := f.sources()
	if err != nil {
		return err
	}
	if m.Source == "" {
		return f.stages.Seed.OpenUpload(ctx, m.File, sources.settings)
	}
	// A message can outlive the rule that sent it.
	if _, named := sources.Named[m.Source]; !named {
		f.log.WarnContext(ctx, "the schedule starts no run", "source", m.Source, "cause", "the deployed settings have no such source")
		return nil
	}
	settings, err := sources.settings(m.Source)
	if err != nil {
		return err
	}
	return f.stages.Seed.OpenScheduled(ctx, m.Source, settings)
}

// Fetch visits the hosts of a batch of tickets. A host that fails takes only its own tickets with it.
func (f *Function) Fetch(ctx context.Context, event events.SQSEvent) (events.SQSEventResponse, error) {
	defer f.costMeter.invoke(lambdacontext.MemoryLimitInMB)()
	f.costMeter.meter.ReceiveTickets()
	b := newBatch(f.log)
	tickets, records := b.tickets(ctx, event.Records)
	if len(tickets) == 0 {
		return b.SQSEventResponse, nil
	}
	work, cancel := beforeTimeout(ctx)
	defer cancel()
	err := f.stages.Fetch.Handle(work, tickets)
	var wg sync.WaitGroup
	for i, ticket := range tickets {
		cause := fetch.FailureOf(ticket.Host, err)
		if cause == nil {
			continue
		}
		b.fail(ctx, records[i], cause)
		wg.Go(func() { f.noteTrouble(ctx, ticket, cause) })
		wg.Go(func() { f.release(ctx, ticket, records[i]) })
	}
	wg.Wait()
	return b.SQSEventResponse, nil
}

func (f *Function) release(ctx context.Context, ticket model.Message, record events.SQSMessage) {
	ctx, cancel := context.WithTimeout(ctx, reportTime/2)
	defer cancel()
	if err := f.queue.release(ctx, record); err != nil {
		f.log.WarnContext(ctx, "host waits for its ticket's visibility timeout", "host", ticket.Host, "error", err)
	}
}

func (f *Function) noteTrouble(ctx context.Context, m model.Message, cause error) {
	ctx, cancel := context.WithTimeout(ctx, reportTime/2)
	defer cancel()
	f.stages.Env.NoteTrouble(ctx, m, cause)
}

// Segments returns the handler of parse, dedup or linkextract.
func (f *Function) Segments(of model.Stage) func(context.Context, events.SQSEvent) (events.SQSEventResponse, error) {
	return func(ctx context.Context, event events.SQSEvent) (events.SQSEventResponse, error) {
		return f.each(ctx, event, of, f.stages.Handle), nil
	}
}

// ScheduleEvent is the event of the schedule function. Any that does not ask for the review starts the sweep.
type ScheduleEvent struct {
	Review bool `json:"review"`
}

// Schedule runs the sweep or the review.
func (f *Function) Schedule(ctx context.Context, event ScheduleEvent) error {
	work, cancel := beforeTimeout(ctx)
	defer cancel()
	if !event.Review {
		err := errors.Join(f.idle.Env.Store.MarkFormat(work), f.idle.Sweep.Sweep(work))
		return errors.Join(err, f.idle.Env.Store.NoteSweep(ctx, time.Now(), err))
	}
	dead, uncounted := f.queue.countDeadLetters(ctx)
	f.metrics.deadLetters(dead)
	sources, err := f.sources()
	if err != nil {
		return err
	}
	all, err := f.idle.Sweep.Review(work, sources.settings)
	for _, health := range all {
		f.metrics.health(health, sources.Named[health.Source].Schedule)
	}
	return errors.Join(err, uncounted)
}

// each handles the messages of a standard queue, of which each fails alone.
func (f *Function) each(ctx context.Context, event events.SQSEvent, of model.Stage, handle func(context.Context, model.Message) error) events.SQSEventResponse {
	defer f.costMeter.invoke(lambdacontext.MemoryLimitInMB)()
	work, cancel := beforeTimeout(ctx)
	defer cancel()
	b := newBatch(f.log)
	for _, record := range event.Records {
		messages, err := decodeMessages(record.Body, of)
		for _, m := range messages {
			if cause := handle(work, m); cause != nil {
				f.noteTrouble(ctx, m, cause)
				err = errors.Join(err, cause)
			}
		}
		if err != nil {
			b.fail(ctx, record, err)
		}
	}
	return b.SQSEventResponse
}

// reportTime is kept back from a stage, because at its timeout a function is killed without a word.
const reportTime = 2 * time.Second

func beforeTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		return context.WithDeadline(ctx, deadline.Add(-reportTime))
	}
	return context.WithCancel(ctx)
}

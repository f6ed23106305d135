package main

import (
	"context"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

const functionType = "AWS::Lambda::Function"

// stack runs the functions, mappings and rules of one deployed template.
type stack struct {
	*platform
	body      string
	template  *template
	ctx       context.Context
	cancel    context.CancelFunc
	running   sync.WaitGroup
	installed []*function
	triggers  []*trigger
}

// trigger is the switch of a mapping or a rule.
type trigger struct {
	// enabled asks moto for the state.
	enabled func(context.Context) (bool, error)

	mu sync.Mutex
	on bool
}

func (t *trigger) refresh(ctx context.Context) error {
	on, err := t.enabled(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.on = on
	return err
}

// ifOn runs do unless the trigger is off. Turning it off waits for do to end.
func (t *trigger) ifOn(do func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.on {
		do()
	}
}

func (p *platform) start(name, body string) (*stack, error) {
	resources, err := cloudformation.NewFromConfig(p.owner).DescribeStackResources(p.ctx,
		&cloudformation.DescribeStackResourcesInput{StackName: &name})
	if err != nil {
		return nil, err
	}
	physicalIDs := map[string]string{}
	for _, r := range resources.StackResources {
		physicalIDs[aws.ToString(r.LogicalResourceId)] = aws.ToString(r.PhysicalResourceId)
	}
	t, err := readTemplate(body, name, p.region, physicalIDs)
	if err != nil {
		return nil, err
	}
	s := &stack{platform: p, body: body, template: t}
	s.ctx, s.cancel = context.WithCancel(p.ctx)
	for _, step := range []func() error{
		func() error { return each(t, functionType, s.install) },
		func() error { return each(t, "AWS::Lambda::EventSourceMapping", s.startMapping) },
		func() error { return each(t, "AWS::Events::Rule", s.startRule) },
		func() error { return each(t, "AWS::S3::Bucket", s.notify) },
	} {
		if err := step(); err != nil {
			s.stop()
			return nil, err
		}
	}
	return s, nil
}

func (s *stack) stop() {
	s.cancel()
	s.running.Wait()
	for _, f := range s.installed {
		s.functions.Delete(f.name)
		f.remove()
	}
}

type bucketProperties struct {
	NotificationConfiguration struct {
		QueueConfigurations []struct {
			Event  types.Event
			Queue  string
			Filter struct {
				S3Key struct{ Rules []types.FilterRule }
			}
		}
	}
}

// notify sets a bucket's notifications, which moto sends but does not take from a template.
func (s *stack) notify(id string, bucket bucketProperties) error {
	var all types.NotificationConfiguration
	for _, c := range bucket.NotificationConfiguration.QueueConfigurations {
		all.QueueConfigurations = append(all.QueueConfigurations, types.QueueConfiguration{
			Events: []types.Event{c.Event}, QueueArn: &c.Queue,
			Filter: &types.NotificationConfigurationFilter{Key: &types.S3KeyFilter{FilterRules: c.Filter.S3Key.Rules}},
		})
	}
	_, err := s.s3().PutBucketNotificationConfiguration(s.ctx, &s3.PutBucketNotificationConfigurationInput{
		Bucket: new(s.template.refs[id]), NotificationConfiguration: &all,
	})
	return err
}

package main

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// platform keeps one region's deployed stacks running.
type platform struct {
	options
	ctx              context.Context
	endpoint, region string
	// primary is set for the command's own region.
	primary bool
	owner   aws.Config
	audit   *audit

	// refreshing guards stacks. It is held while invocations end, so their calls must not need it.
	refreshing sync.Mutex
	stacks     map[string]*stack

	functions sync.Map // *function by name
	mappings  sync.Map // *mapping by the queue's name
}

// as returns the configuration of the caller with the given key.
func (p *platform) as(key string) aws.Config {
	return aws.Config{
		Region: p.region, BaseEndpoint: &p.endpoint, Credentials: credentials.NewStaticCredentialsProvider(key, "test", ""),
	}
}

func (p *platform) s3() *s3.Client {
	return s3.NewFromConfig(p.owner, func(o *s3.Options) { o.UsePathStyle = true })
}

func (p *platform) function(nameOrARN string) *function {
	found, _ := p.functions.Load(lastField(nameOrARN))
	f, _ := found.(*function)
	return f
}

// wake tells a queue's mapping of a new message, so that it need not wait for its next poll.
func (p *platform) wake(queue string) {
	if m, ok := p.mappings.Load(queue); ok {
		m.(*mapping).wake()
	}
}

func lastField(arn string) string { return arn[strings.LastIndex(arn, ":")+1:] }

// refresh starts and stops stacks, mappings and rules until they match what is deployed in moto.
func (p *platform) refresh() error {
	p.refreshing.Lock()
	defer p.refreshing.Unlock()
	templates, err := p.templates()
	if err != nil {
		return err
	}
	for name, s := range p.stacks {
		if templates[name] != s.body {
			s.stop()
			delete(p.stacks, name)
		}
	}
	for name, body := range templates {
		if p.stacks[name] == nil {
			s, err := p.start(name, body)
			if err != nil {
				return fmt.Errorf("start stack %s: %w", name, err)
			}
			p.stacks[name] = s
		}
		for _, t := range p.stacks[name].triggers {
			if err := t.refresh(p.ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// templates returns the template of each deployed stack that has functions.
func (p *platform) templates() (map[string]string, error) {
	client := cloudformation.NewFromConfig(p.owner)
	all, err := client.DescribeStacks(p.ctx, &cloudformation.DescribeStacksInput{})
	if err != nil {
		return nil, err
	}
	templates := map[string]string{}
	for _, s := range all.Stacks {
		if s.StackStatus != "CREATE_COMPLETE" && s.StackStatus != "UPDATE_COMPLETE" {
			continue
		}
		t, err := client.GetTemplate(p.ctx, &cloudformation.GetTemplateInput{StackName: s.StackName})
		if err != nil {
			return nil, err
		}
		if body := aws.ToString(t.TemplateBody); strings.Contains(body, functionType) {
			templates[*s.StackName] = body
		}
	}
	return templates, nil
}

func (p *platform) close() {
	p.refreshing.Lock()
	defer p.refreshing.Unlock()
	for _, s := range p.stacks {
		s.stop()
	}
}

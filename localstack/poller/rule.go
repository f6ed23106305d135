package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/google/uuid"
)

type ruleProperties struct {
	ScheduleExpression string
	Targets            []struct{ Arn, Input string }
}

// period reads rate(N UNIT).
func period(expression string) (time.Duration, error) {
	var n int
	var word string
	_, err := fmt.Sscanf(expression, "rate(%d %s", &n, &word)
	unit := map[string]time.Duration{"minute": time.Minute, "hour": time.Hour,
		"day": 24 * time.Hour}[strings.TrimRight(word, "s)")]
	if err != nil || n <= 0 || unit == 0 {
		return 0, fmt.Errorf("the poller fires only rate rules, not %q", expression)
	}
	return time.Duration(n) * unit, nil
}

// startRule fires a rule's functions. A rule that feeds a queue starts a source, and is left to the
// tests: sped up, it would start runs that they do not expect.
func (s *stack) startRule(id string, rule ruleProperties) error {
	name := s.template.refs[id]
	for _, target := range rule.Targets {
		if strings.HasPrefix(target.Arn, "arn:aws:sqs:") {
			continue
		}
		every, err := period(rule.ScheduleExpression)
		if err != nil {
			return err
		}
		f := s.function(target.Arn)
		if f == nil {
			return fmt.Errorf("target %s is not a function", target.Arn)
		}
		// The sweep calls one at a time, and would time out if each call waited behind all the others.
		s.audit.hurry(f.key)
		t := &trigger{enabled: func(ctx context.Context) (bool, error) {
			out, err := eventbridge.NewFromConfig(s.owner).DescribeRule(ctx, &eventbridge.DescribeRuleInput{Name: &name})
			return err == nil && out.State != "DISABLED", err
		}}
		s.triggers = append(s.triggers, t)
		s.running.Go(func() {
			for took := time.Duration(0); ; {
				// Sweeps back to back would leave a busy moto no time for the work that they look for.
				select {
				case <-s.ctx.Done():
					return
				case <-time.After(max(time.Duration(float64(every)/s.speed), min(2*took, every))):
				}
				began := time.Now()
				// invoke reports a failure, and the next firing is the retry.
				t.ifOn(func() { _, _ = f.invoke(s.ctx, s.scheduledEvent(name, target.Input)) })
				took = time.Since(began)
			}
		})
	}
	return nil
}

func (s *stack) scheduledEvent(rule, input string) []byte {
	if input != "" {
		return []byte(input)
	}
	event, _ := json.Marshal(events.EventBridgeEvent{ // it cannot fail for this type
		Version: "0", ID: uuid.NewString(), DetailType: "Scheduled Event", Source: "aws.events",
		AccountID: account, Time: time.Now().UTC().Truncate(time.Second), Region: s.region,
		Resources: []string{fmt.Sprintf("arn:aws:events:%s:%s:rule/%s", s.region, account, rule)},
		Detail:    json.RawMessage("{}"),
	})
	return event
}

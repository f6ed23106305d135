package main

import (
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"

	"github.com/weftcrawl/weft/shared/model"
)

const (
	// A queue's visibility timeout is this multiple of its function's timeout, so Lambda can retry a throttled batch.
	visibilityFactor = 6
	maxReceives      = 5
)

// addQueues gives each stage its queues and one dead-letter queue.
func (s *stack) addQueues() {
	for _, f := range functions() {
		if f.stage == schedule {
			continue
		}
		fifo := f.stage == model.Fetch
		dead := s.newQueue(string(f.stage)+"-dead", fifo, awssqs.QueueProps{RetentionPeriod: days(14)})
		s.dead[f.stage] = dead
		props := awssqs.QueueProps{
			VisibilityTimeout: duration(visibilityFactor * f.timeout),
			DeadLetterQueue:   &awssqs.DeadLetterQueue{Queue: dead, MaxReceiveCount: new(float64(maxReceives))},
		}
		if !fifo {
			s.queues[f.stage] = []awssqs.Queue{s.newQueue(string(f.stage), false, props)}
			continue
		}
		// Together, these two settings turn on SQS's high-throughput mode.
		props.DeduplicationScope = awssqs.DeduplicationScope_MESSAGE_GROUP
		props.FifoThroughputLimit = awssqs.FifoThroughputLimit_PER_MESSAGE_GROUP_ID
		for group := range s.hostGroups {
			s.queues[f.stage] = append(s.queues[f.stage], s.newQueue(fmt.Sprintf("%s-%d", f.stage, group), true, props))
		}
	}
}

func (s *stack) newQueue(name string, fifo bool, props awssqs.QueueProps) awssqs.Queue {
	props.QueueName = new(s.stack + "-" + name)
	if fifo {
		*props.QueueName += ".fifo"
		props.Fifo = new(true)
	}
	props.Encryption, props.EnforceSSL = awssqs.QueueEncryption_SQS_MANAGED, new(true)
	return awssqs.NewQueue(s.scope, new(name+"-queue"), &props)
}

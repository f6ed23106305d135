package crawler

import (
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"

	"github.com/weftcrawl/weft/shared/model"
)

const maxReceives = 5

// addQueues gives each stage its queues and one dead-letter queue.
func (b *builder) addQueues() {
	for _, f := range model.Functions() {
		if f.Stage == model.Schedule {
			continue
		}
		fifo := f.Stage == model.Fetch
		dead := b.newQueue(string(f.Stage)+"-dead", fifo, awssqs.QueueProps{RetentionPeriod: days(14)})
		b.dead[f.Stage] = dead
		props := awssqs.QueueProps{
			VisibilityTimeout: duration(f.Visibility()),
			DeadLetterQueue:   &awssqs.DeadLetterQueue{Queue: dead, MaxReceiveCount: new(float64(maxReceives))},
		}
		if !fifo {
			b.queues[f.Stage] = []awssqs.Queue{b.newQueue(string(f.Stage), false, props)}
			continue
		}
		// Together, these two settings turn on SQS's high-throughput mode.
		props.DeduplicationScope = awssqs.DeduplicationScope_MESSAGE_GROUP
		props.FifoThroughputLimit = awssqs.FifoThroughputLimit_PER_MESSAGE_GROUP_ID
		for group := range b.HostGroups {
			b.queues[f.Stage] = append(b.queues[f.Stage], b.newQueue(fmt.Sprintf("%s-%d", f.Stage, group), true, props))
		}
	}
}

func (b *builder) newQueue(name string, fifo bool, props awssqs.QueueProps) awssqs.Queue {
	props.QueueName = new(b.Name + "-" + name)
	if fifo {
		*props.QueueName += ".fifo"
		props.Fifo = new(true)
	}
	props.Encryption, props.EnforceSSL = awssqs.QueueEncryption_SQS_MANAGED, new(true)
	return awssqs.NewQueue(b.scope, new(name+"-queue"), &props)
}

func (b *builder) deadARNs() []string {
	var arns []string
	for _, stage := range slices.Sorted(maps.Keys(b.dead)) {
		arns = append(arns, *b.dead[stage].QueueArn())
	}
	return arns
}

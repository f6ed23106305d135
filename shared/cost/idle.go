package cost

import "time"

// The resources of a default stack, whether or not it crawls.
const (
	// mappings is one for each of the four host groups and of the four other queues.
	mappings = 8
	// alarmMetrics counts each metric that an alarm reads, as CloudWatch does.
	alarmMetrics = 11
	// metrics counts the review's metrics. The stages' four are billed only for the hours in which they are sent.
	metrics    = 4
	scheduleMB = 512

	sweepsInMonth  = 30 * 24 * 60
	reviewsInMonth = sweepsInMonth / 15
)

// Idle prices a month of a default stack that has one source and crawls nothing, with no free tier.
func Idle() []Line {
	// A sweep lists the seeds files, reads their records and queries the due index.
	sweep := Usage{Calls: 1, Puts: 1, Reads: 5, GBSeconds: GBSeconds(scheduleMB, 200*time.Millisecond)}
	review := Usage{Calls: 1, Reads: 4, GBSeconds: sweep.GBSeconds}
	return []Line{
		line("sweeps", sweepsInMonth, sweep.Dollars()),
		line("reviews", reviewsInMonth, review.Dollars()),
		line("idle queues polled", mappings, mappingPrice),
		line("CloudWatch dashboard", 1, dashboardPrice),
		line("CloudWatch alarm metrics", alarmMetrics, alarmPrice),
		line("CloudWatch metrics", metrics, metricPrice),
	}
}

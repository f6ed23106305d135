package cost

import "time"

// The resources of a default stack, whether or not it crawls. A test of infra/crawler compares them with its template.
const (
	// IdleMappings is one for the ticket queue and one for each of the four other queues.
	IdleMappings = 5
	// IdleAlarmMetrics counts each metric that an alarm reads, as CloudWatch does.
	IdleAlarmMetrics = 13
	// IdleMetrics counts the review's metrics. The others are billed only for the hours in which they are sent.
	IdleMetrics    = 5
	IdleDashboards = 1
	ScheduleMB     = 512
	SweepEvery     = time.Minute
	ReviewEvery    = 15 * time.Minute
)

const (
	month          = 30 * 24 * time.Hour
	sweeps         = float64(month / SweepEvery)
	reviews        = float64(month / ReviewEvery)
	invocationTime = 200 * time.Millisecond
	// logGB allows a kilobyte of log for each invocation.
	logGB = (sweeps + reviews) / (1 << 20)
)

// What the free tier gives an account each month, with no end date. It also covers the functions' calls and time many
// times over. S3 and on-demand tables have no such allowance.
const (
	freeQueueRequests = 1e6
	freeDashboards    = 3
	freeAlarmMetrics  = 10
	freeMetrics       = 10
	freeLogGB         = 5
)

// Idle prices a month of a default stack that has one source and crawls nothing: in full, and in an account whose free
// tier nothing else uses.
func Idle() (full, withFreeTier []Line) {
	add := func(item string, amount, price, freeDollars float64) {
		l := line(item, amount, price)
		full, withFreeTier = append(full, l), append(withFreeTier, Line{item, amount, max(l.Dollars-freeDollars, 0)})
	}
	call := Usage{Calls: 1, GBSeconds: GBSeconds(ScheduleMB, invocationTime)}.Dollars()
	// A sweep lists the seeds files, reads their records, queries the due index and the outbox, and records its end.
	add("sweeps", sweeps, call+Usage{Puts: 1, Reads: 6, Writes: 1}.Dollars(), sweeps*call)
	// A review reads the sources, and counts the dead letters.
	add("reviews", reviews, call+Usage{Reads: 4, Queue: 4, FIFO: 1}.Dollars(), reviews*call)
	add("idle queues polled", IdleMappings, mappingPrice, freeQueueRequests*queuePrice)
	add("CloudWatch dashboard", IdleDashboards, dashboardPrice, freeDashboards*dashboardPrice)
	add("CloudWatch alarm metrics", IdleAlarmMetrics, alarmPrice, freeAlarmMetrics*alarmPrice)
	add("CloudWatch metrics", IdleMetrics, metricPrice, freeMetrics*metricPrice)
	add("CloudWatch Logs GB", logGB, logGBPrice, freeLogGB*logGBPrice)
	return full, withFreeTier
}

// Package cost counts what AWS charges for, and prices it. It imports nothing of weft.
package cost

import "time"

// Usage is an amount of each thing that AWS charges a crawl for. It is stored in a run's counts.
type Usage struct {
	// Reads and Writes are DynamoDB's request units.
	Reads  float64 `json:"reads,omitzero"`
	Writes float64 `json:"writes,omitzero"`
	// Puts and Gets are S3 requests; a listing is priced as a put.
	Puts float64 `json:"puts,omitzero"`
	Gets float64 `json:"gets,omitzero"`
	// Queue and FIFO are SQS requests, with the receives and deletes that Lambda makes.
	Queue float64 `json:"queue,omitzero"`
	FIFO  float64 `json:"fifo,omitzero"`
	// Events are those put on EventBridge.
	Events float64 `json:"events,omitzero"`
	// Calls and GBSeconds are Lambda's. GBSeconds is time on arm64, which costs less than on amd64.
	Calls          float64 `json:"calls,omitzero"`
	GBSeconds      float64 `json:"gb_seconds,omitzero"`
	AMD64GBSeconds float64 `json:"amd64_gb_seconds,omitzero"`
	// BucketBytes and TableBytes are what stays stored. They are charged by the month, and not to the run.
	BucketBytes float64 `json:"bucket_bytes,omitzero"`
	TableBytes  float64 `json:"table_bytes,omitzero"`
}

// Plus returns u with other, times a factor, added.
func (u Usage) Plus(other Usage, factor float64) Usage {
	u.Reads += other.Reads * factor
	u.Writes += other.Writes * factor
	u.Puts += other.Puts * factor
	u.Gets += other.Gets * factor
	u.Queue += other.Queue * factor
	u.FIFO += other.FIFO * factor
	u.Events += other.Events * factor
	u.Calls += other.Calls * factor
	u.GBSeconds += other.GBSeconds * factor
	u.AMD64GBSeconds += other.AMD64GBSeconds * factor
	u.BucketBytes += other.BucketBytes * factor
	u.TableBytes += other.TableBytes * factor
	return u
}

// On returns u with its function time counted for a processor, which is named as in GOARCH.
func (u Usage) On(arch string) Usage {
	if arch == "amd64" {
		u.GBSeconds, u.AMD64GBSeconds = 0, u.AMD64GBSeconds+u.GBSeconds
	}
	return u
}

// GBSeconds is what a function of the given memory uses in the given time.
func GBSeconds(memoryMB int, d time.Duration) float64 { return float64(memoryMB) / 1024 * d.Seconds() }

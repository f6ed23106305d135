package model

import "time"

// Quota counts a source's requests in one UTC day, including those that visits have reserved.
type Quota struct {
	Versioned
	Source string    `json:"source"`
	Day    time.Time `json:"day"`
	Used   int       `json:"used"`
}

// Left returns how many of the day's requests remain under the limit. It first resets the count if a new day has
// begun.
func (q *Quota) Left(limit int, now time.Time) int {
	if day := now.UTC().Truncate(24 * time.Hour); day.After(q.Day) {
		q.Day, q.Used = day, 0
	}
	return max(limit-q.Used, 0)
}

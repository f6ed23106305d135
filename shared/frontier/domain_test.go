package frontier

import (
	"testing"
	"time"
)

func TestHostsWaitForTurnsInTheirDomain(t *testing.T) {
	var d Domain
	for i, c := range []struct {
		host    string
		now, at int // in seconds from the start
		waited  bool
		booked  bool
	}{
		{host: "a", booked: true},
		{host: "b", booked: true},
		// Both slots are taken for a minute, so waiting hosts come back half a minute apart.
		{host: "c", at: 60},
		{host: "d", at: 90},
		// One slot is kept for the hosts that have waited.
		{host: "a", now: 60, at: 60, booked: true},
		{host: "b", now: 60, at: 120},
		{host: "c", now: 60, at: 60, waited: true, booked: true},
	} {
		now := in(c.now)
		at, booked := d.Book(Booking{
			Host: c.host, Places: 2, Earliest: now, Latest: now.Add(time.Second), Length: time.Minute, Waited: c.waited,
		}, now)
		if !at.Equal(in(c.at)) || booked != c.booked {
			t.Fatalf("booking %d, for %s: got %s, and booked is %t", i, c.host, at.Sub(start), booked)
		}
	}
}

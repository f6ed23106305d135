package httpclient

import "testing"

func TestWhatARobotsResponseMeans(t *testing.T) {
	const elsewhere = "http://a.localhost/rules"
	for _, c := range []struct {
		status    int
		location  string
		redirects int
		want      RobotsResult
	}{
		{200, "", 0, RobotsFound},
		{204, "", 5, RobotsFound},
		{301, elsewhere, 4, RobotsRedirected},
		{301, elsewhere, 5, RobotsUnavailable},
		{302, "", 0, RobotsUnavailable},
		{304, elsewhere, 0, RobotsUnavailable},
		{403, "", 0, RobotsUnavailable},
		{404, "", 0, RobotsUnavailable},
		{429, "", 0, RobotsUnreachable},
		{500, "", 0, RobotsUnreachable},
	} {
		if got := (&Response{Status: c.status, Location: c.location}).Robots(c.redirects); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

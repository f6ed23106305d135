//go:build integration

package integration_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"testing"
)

// statusReport is what a user's script reads from weft status, or from the dashboard.
type statusReport struct {
	Sources []struct {
		Name, Health, Cause string
		Trouble             bool
		Rows                int
	}
	Faults      []struct{ Kind, Source, Cause string }
	DeadLetters int `json:"dead_letters"`
}

func (d *deployment) status(t *testing.T) statusReport {
	t.Helper()
	return jsonLines[statusReport](t, d.weft(t, 0, "status", "--json"))[0]
}

var loopbackURL = regexp.MustCompile(`http://(127\.0\.0\.1|localhost):\d+`)

// dashboard starts weft serve on a free port, and reads its report.
func (d *deployment) dashboard(t *testing.T) (report statusReport) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), waitLimit)
	defer cancel()
	cmd := d.command(ctx, weft, "serve", "--stack", d.StackName, "--port", "0")
	output, err := cmd.StdoutPipe()
	must(t, err)
	cmd.Stderr = cmd.Stdout
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // cancel has killed it

	var said string
	for lines := bufio.NewScanner(output); !loopbackURL.MatchString(said); said += lines.Text() + "\n" {
		if !lines.Scan() {
			t.Fatalf("weft serve named no address:\n%s", said)
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, loopbackURL.FindString(said)+"/status.json", nil)
	must(t, err)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	if err := json.Unmarshal(body, &report); err != nil {
		t.Fatalf("the dashboard answered %s: %.500s", response.Status, body)
	}
	return report
}

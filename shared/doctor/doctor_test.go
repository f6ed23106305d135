package doctor

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// sound returns the facts of the default stack in a new account.
func sound() Facts {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	r := &Resources{Bucket: "pages", Caller: []Attempt{{On: "rows/"}}}
	r.Format.Value, r.Unreserved.Value, r.Notifies.Value = model.Format, model.NewAccountConcurrency, true
	r.Rules.Value = []Rule{{"review", "rate(15 minutes)", true}, {"sweep", "rate(1 minute)", true}}
	r.LastSweep.Value.At = now.Add(-time.Minute)
	for _, f := range model.Functions() {
		fn := Function{Stage: f.Stage, Name: "weft-" + string(f.Stage)}
		fn.Config.Value, fn.Loops.Value = Config{State: "Active", MemoryMB: f.MemoryMB}, true
		fn.Probe.Value = Probe{Format: model.Format, Arch: "arm64", Attempts: []Attempt{{On: "staged/"}}}
		if f.Concurrency > 0 {
			fn.Queues = []string{fn.Name}
			fn.Mappings.Value = []Mapping{{ID: "id-1", Queue: fn.Name, State: "Enabled", Limit: f.Concurrency}}
		}
		r.Functions = append(r.Functions, fn)
	}
	f := Facts{Stack: "weft", Region: "eu-west-1", Now: now, Resources: r}
	f.Deployment.Value = Deployment{Stack: "weft", State: "UPDATE_COMPLETE", At: now.Add(-time.Hour)}
	return f
}

// stack is facts that a case changes, with short ways to their parts.
type stack struct {
	*Facts
	*Resources
	last    *Deployment
	parse   *Function
	mapping *Mapping
}

func diagnose(change func(stack)) Report {
	f := sound()
	parse := &f.Resources.Functions[slices.IndexFunc(f.Resources.Functions, func(fn Function) bool { return fn.Stage == model.Parse })]
	change(stack{&f, f.Resources, &f.Deployment.Value, parse, &parse.Mappings.Value[0]})
	return Diagnose(f)
}

func denied(action string) *Failure {
	return &Failure{Action: action, Cause: "AccessDenied", Denied: true}
}

func TestFindings(t *testing.T) {
	crash := func(text string) func(stack) { return func(s stack) { s.parse.Probe.Value = Probe{Crash: text} } }
	for name, c := range map[string]struct {
		change func(stack)
		// want has the checks that do not pass, with their verdicts, and says is a part of the first of them.
		want, says string
	}{
		"the default stack in a new account": {func(stack) {}, "", ""},

		"a deployment under way": {func(s stack) { s.last.State = "UPDATE_IN_PROGRESS" }, "stack unchecked", "Try again"},
		"a first deployment over the memory cap": {func(s stack) {
			s.last.State, s.Facts.Resources = "ROLLBACK_COMPLETE", nil
			s.last.Error.Value = "parse: 'MemorySize' value failed to satisfy constraint"
		}, "stack fault, resources unchecked", "AWS Support can raise. Then delete the stack"},
		"a failed update":   {func(s stack) { s.last.State = "UPDATE_ROLLBACK_COMPLETE" }, "stack fault", "npx cdk deploy"},
		"a failed rollback": {func(s stack) { s.last.State = "UPDATE_ROLLBACK_FAILED" }, "stack fault", "continue-update-rollback"},

		"an older release": {func(s stack) { s.Format.Value-- }, "release fault, sweep unchecked", "npx cdk deploy"},
		"a newer release":  {func(s stack) { s.Format.Value++ }, "release fault", "Use the weft"},
		"a fresh stack": {func(s stack) {
			s.last.At, s.Format.Value, s.LastSweep.Value.At = s.Now, 0, time.Time{}
		}, "release unchecked, sweep unchecked", "in a minute"},

		"limits over the quota":            {func(s stack) { s.mapping.Limit = 20 }, "concurrency fault", "L-B99A9384 --desired-value 1000"},
		"limits within the quota":          {func(s stack) { s.mapping.Limit, s.Unreserved.Value = 20, 1000 }, "", ""},
		"limits with a share of their own": {func(s stack) { s.mapping.Limit, s.parse.Reserved.Value = 20, new(20) }, "", ""},
		"rendering in a new account":       {func(s stack) { s.parse.Invoked = true }, "concurrency warning", "20 more"},

		"a caller who only reads": {func(s stack) { s.Caller[0].Failure = denied("s3:PutObject") },
			"credentials warning", "s3:PutObject on rows/"},

		"another architecture": {crash("Runtime.InvalidEntrypoint: fork/exec /var/task/bootstrap: exec format error"),
			"function fault", "another architecture"},
		"a bootstrap that is not executable": {crash("Runtime.InvalidEntrypoint: fork/exec /var/task/bootstrap: permission denied"),
			"function fault", "not executable"},
		"an exit at the start": {crash("Runtime.ExitError: exit status 1"),
			"function fault", "aws logs tail /aws/lambda/weft-parse --since 1h --region eu-west-1"},
		"a function that Lambda could not set up": {func(s stack) { s.parse.Config.Value = Config{State: "Failed", StateReason: "no image"} },
			"function fault", "no image"},
		"a role that is refused": {func(s stack) { s.parse.Probe.Value.Attempts[0].Failure = denied("s3:PutObject") },
			"function fault", "s3:PutObject on staged/"},
		"a bucket out of reach": {func(s stack) { s.parse.Probe.Value.Attempts[0].Failure = &Failure{Cause: "timeout"} },
			"function fault", "does not reach"},
		"a deleted function": {func(s stack) { s.parse.Config.Failure = &Failure{Missing: true} },
			"memory unchecked, function fault", ""},
		"a reservation of none": {func(s stack) { s.parse.Reserved.Value = new(0) }, "function fault", "delete-function-concurrency"},
		"loops that are cut":    {func(s stack) { s.parse.Loops.Value = false }, "function fault", "--recursive-loop Allow"},
		"a fault beside a refusal": {func(s stack) { s.parse.Loops.Value, s.parse.Probe.Failure = false, denied("lambda:InvokeFunction") },
			"function fault", "--recursive-loop Allow"},
		"no answer to the probe": {func(s stack) { s.parse.Probe.Value = Probe{} },
			"release fault, function unchecked, sweep unchecked", "older release"},
		"a function of another format": {func(s stack) { s.parse.Probe.Value.Format++ }, "function fault", "npx cdk deploy"},

		"no mapping":              {func(s stack) { s.parse.Mappings.Value = nil }, "mappings fault", "--revert-drift"},
		"a disabled mapping":      {func(s stack) { s.mapping.State = "Disabled" }, "mappings fault", "--uuid id-1 --enabled"},
		"a mapping being made":    {func(s stack) { s.mapping.State = "Creating" }, "mappings unchecked", "Creating"},
		"a mapping's problem":     {func(s stack) { s.mapping.LastResult = "PROBLEM: no" }, "mappings fault", "PROBLEM: no"},
		"a mapping with no limit": {func(s stack) { s.mapping.Limit = 0 }, "concurrency warning", "weft-parse"},

		"no rule":            {func(s stack) { s.Rules.Value = s.Rules.Value[:1] }, "rule fault", "--revert-drift"},
		"a disabled rule":    {func(s stack) { s.Rules.Value[1].Enabled = false }, "rule fault", "enable-rule --name sweep"},
		"no sweep ever":      {func(s stack) { s.LastSweep.Value.At = time.Time{} }, "sweep fault", "/aws/lambda/weft-schedule"},
		"no sweep of late":   {func(s stack) { s.Now = s.Now.Add(time.Hour) }, "sweep fault", "1h1m0s ago"},
		"a sweep that fails": {func(s stack) { s.LastSweep.Value.Error = "throttled" }, "sweep fault", "throttled"},
		"no notification":    {func(s stack) { s.Notifies.Value = false }, "uploads fault", "pages"},
		"dead letters": {func(s stack) { s.DeadLetters.Value = DeadLetters{3, []string{"parse: no memory"}} },
			"dead_letters fault", "parse: no memory"},
	} {
		report := diagnose(c.change)
		findings := slices.DeleteFunc(report.Findings, func(f Finding) bool { return f.Verdict == OK })
		got := strings.Join(model.Map(findings, func(f Finding) string { return f.Check + " " + string(f.Verdict) }), ", ")
		if got != c.want || (got != "" && !strings.Contains(fmt.Sprint(findings[0]), c.says)) {
			t.Errorf("%s: got %+v, want %q with %q", name, findings, c.want, c.says)
		}
		if healthy := c.want == "" || strings.HasSuffix(c.want, "warning"); report.Healthy != healthy {
			t.Errorf("%s: healthy is %v", name, report.Healthy)
		}
	}
}

func TestWhatWasNotReadNeverPasses(t *testing.T) {
	readings := func(s stack) []**Failure {
		return []**Failure{
			&s.Format.Failure, &s.Unreserved.Failure, &s.Rules.Failure, &s.LastSweep.Failure, &s.Notifies.Failure,
			&s.DeadLetters.Failure, &s.parse.Config.Failure, &s.parse.Reserved.Failure, &s.parse.Loops.Failure,
			&s.parse.Probe.Failure, &s.parse.Mappings.Failure, &s.Deployment.Failure,
		}
	}
	for i := range readings(stack{Facts: &Facts{}, Resources: &Resources{}, parse: &Function{}}) {
		for _, why := range []*Failure{denied("some:Action"), {Action: "some:Action", Cause: "timeout"}} {
			report := diagnose(func(s stack) { *readings(s)[i] = why })
			if report.Healthy || report.Count(Fault) > 0 || !strings.Contains(fmt.Sprint(report), why.Action) {
				t.Errorf("reading %d, with %+v: got %+v, want an unchecked finding that names the action", i, why, report)
			}
		}
	}
}

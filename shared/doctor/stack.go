package doctor

import (
	"slices"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// DeployFailed reports whether a stack's state is that of a deployment that has failed.
func DeployFailed(state string) bool {
	return strings.Contains(state, "ROLLBACK") || strings.HasSuffix(state, "_FAILED")
}

// Succeeded reports whether the deployment has ended well.
func (d Deployment) Succeeded() bool {
	return strings.HasSuffix(d.State, "_COMPLETE") && !DeployFailed(d.State)
}

func (f Facts) state() Finding {
	d := f.Deployment.Value
	switch {
	case f.Deployment.Failure != nil:
		return unread(f.Deployment.Failure)
	case d.Succeeded():
		return found(OK, "The stack is %s.", d.State)
	case strings.HasSuffix(d.State, "_IN_PROGRESS"):
		return found(Unchecked, "The stack is %s.", d.State).advise("Try again once CloudFormation has finished.", "")
	}
	cause := d.Error.Value
	if d.Error.Failure != nil {
		cause = "The cause is unknown. " + unread(d.Error.Failure).Text
	}
	finding := found(Fault, "The last deployment failed, and the stack is %s.", d.State).list(cause)
	mend := "Mend the cause."
	if strings.Contains(cause, "'MemorySize'") {
		mend = "A new account has a cap on a function's memory, which only AWS Support can raise."
	}
	switch d.State {
	case "UPDATE_ROLLBACK_FAILED":
		return finding.advise(mend+" Then finish the rollback, and deploy again.",
			f.aws("cloudformation continue-update-rollback --stack-name %s", d.Stack))
	case "ROLLBACK_COMPLETE", "ROLLBACK_FAILED", "DELETE_FAILED":
		return finding.advise(mend+" Then delete the stack, which cannot be updated, and deploy again.",
			f.aws("cloudformation delete-stack --stack-name %s", d.Stack))
	}
	return finding.advise(mend+" Then deploy again.", deploy)
}

// Older reports whether the stack is of an earlier release: it stores an earlier format, or a function does not know
// the probe.
func (r *Resources) Older() bool {
	return (0 < r.Format.Value && r.Format.Value < model.Format) || slices.ContainsFunc(r.Functions, func(fn Function) bool {
		return fn.Probe.Failure == nil && fn.Probe.Value.Crash == "" && fn.Probe.Value.Format == 0
	})
}

// release goes by the stored format, since the functions record no version.
func (f Facts) release() Finding {
	stored := f.Resources.Format
	switch {
	case stored.Failure != nil:
		return unread(stored.Failure)
	case stored.Value > model.Format:
		return found(Fault, "The stack stores format %d, and this weft reads up to %d.", stored.Value, model.Format).
			advise("Use the weft of the release that was deployed.", "")
	case f.Resources.Older():
		return found(Fault, "The stack runs an older release than this weft.").
			advise("Deploy from this release, and wait a minute for the next sweep to raise the stored format.", deploy)
	case stored.Value == 0:
		return found(Unchecked, "No sweep has marked the stored format yet.").advise(waitForSweep, "")
	}
	return found(OK, "The stack stores format %d, as this weft does.", stored.Value)
}

const (
	sweepSchedule = "rate(1 minute)"
	// sweepSilence allows for a sweep that runs to its timeout, and for one that is throttled.
	sweepSilence = 5 * time.Minute
	waitForSweep = "Try again in a minute or two."
)

func (f Facts) justDeployed() bool { return f.Now.Sub(f.Deployment.Value.At) < sweepSilence }

func (f Facts) rule() Finding {
	rules := f.Resources.Rules
	if rules.Failure != nil {
		return unread(rules.Failure)
	}
	i := slices.IndexFunc(rules.Value, func(r Rule) bool { return r.Schedule == sweepSchedule })
	if i < 0 {
		return found(Fault, "No rule starts the sweep each minute, so no run ends.").advise(putBack, revertDrift)
	}
	for _, rule := range rules.Value {
		if !rule.Enabled {
			return found(Fault, "Rule %s is disabled.", rule.Name).
				advise("Enable it.", f.aws("events enable-rule --name %s", rule.Name))
		}
	}
	return found(OK, "A rule starts the sweep each minute.")
}

func (f Facts) sweep() Finding {
	last, logs := f.Resources.LastSweep, ""
	for _, fn := range f.Resources.Functions {
		if fn.Stage == model.Schedule {
			logs = f.logs(fn.Name)
		}
	}
	const look = "If the rule and the schedule function are sound, read the function's log."
	age := max(f.Now.Sub(last.Value.At), 0).Round(time.Second)
	switch {
	case last.Failure != nil:
		return unread(last.Failure)
	case f.Resources.Older():
		return found(Unchecked, "An older release keeps no record of its sweeps.")
	case last.Value.At.IsZero() && f.justDeployed():
		return found(Unchecked, "No sweep has run since the deployment.").advise(waitForSweep, "")
	case last.Value.At.IsZero():
		return found(Fault, "No sweep has ever finished, so no run ends.").advise(look, logs)
	case age > sweepSilence:
		return found(Fault, "The last sweep was %v ago, so no run ends.", age).advise(look, logs)
	case last.Value.Error != "":
		return found(Fault, "The last sweep failed, %v ago.", age).list(last.Value.Error).
			advise("Read the log, to see whether every sweep fails.", logs)
	}
	return found(OK, "The last sweep was %v ago.", age)
}

func (f Facts) uploads() Finding {
	r := f.Resources
	switch {
	case r.Notifies.Failure != nil:
		return unread(r.Notifies.Failure)
	case !r.Notifies.Value:
		return found(Fault, "Bucket %s does not tell the seed queue of uploads, which wait for the sweep.", r.Bucket).
			advise("Setting a bucket's notifications replaces all that it had. "+putBack, revertDrift)
	}
	return found(OK, "An upload to s3://%s/seeds/ notifies the seed queue.", r.Bucket)
}

func (f Facts) deadLetters() Finding {
	letters := f.Resources.DeadLetters
	switch {
	case letters.Failure != nil:
		return unread(letters.Failure)
	case letters.Value.Total == 0:
		return found(OK, "There are none.")
	}
	return found(Fault, "The queues have given up on about %d of their messages.", letters.Value.Total).
		list(letters.Value.Causes...).
		advise("No work is lost. Mend the causes, then send them all again. With --source, name one that is not to stay paused.",
			"AWS_REGION="+f.Region+" weft resume --stack "+f.Stack)
}

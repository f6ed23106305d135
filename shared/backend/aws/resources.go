package aws

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftcrawl/weft/shared/model"
)

// Resources describes a deployed stack. The command line reads it from the stack's outputs, and the functions from
// their environment.
type Resources struct {
	StackName                string
	BucketName               string
	FrontierTable, SeenTable string
	// StageQueues has the queue's URL for each stage but fetch, and TicketQueues for each host group.
	StageQueues  map[model.Stage]string
	TicketQueues []string
	// ResendAfter and VisitTime, if set, replace Resend and Visit of model.AWSTuning.
	ResendAfter, VisitTime time.Duration
	// RenderFunction and its processor are empty in a stack that does not render.
	RenderFunction, RenderArch string
}

func (r *Resources) nameOutputs() map[string]*string {
	return map[string]*string{
		"StackName": &r.StackName, "BucketName": &r.BucketName,
		"FrontierTable": &r.FrontierTable, "SeenTable": &r.SeenTable,
	}
}

func (r *Resources) durationOutputs() map[string]*time.Duration {
	return map[string]*time.Duration{"ResendAfter": &r.ResendAfter, "VisitTime": &r.VisitTime}
}

func queueOutputs() map[string]model.Stage {
	return map[string]model.Stage{
		"SeedQueue": model.Seed, "ParseQueue": model.Parse, "DedupQueue": model.Dedup,
		"LinkextractQueue": model.LinkExtract,
	}
}

func (r *Resources) renderOutputs() map[string]*string {
	return map[string]*string{"RenderFunction": &r.RenderFunction, "RenderArch": &r.RenderArch}
}

func ticketOutput(group int) string { return "TicketQueue" + strconv.Itoa(group) }

// Outputs returns the stack's outputs, as OpenIn reads them.
func (r Resources) Outputs() map[string]string {
	outputs := map[string]string{}
	for name, value := range r.nameOutputs() {
		outputs[name] = *value
	}
	for name, stage := range queueOutputs() {
		outputs[name] = r.StageQueues[stage]
	}
	for group, url := range r.TicketQueues {
		outputs[ticketOutput(group)] = url
	}
	for name, d := range r.durationOutputs() {
		if *d != 0 {
			outputs[name] = d.String()
		}
	}
	for name, value := range r.renderOutputs() {
		if *value != "" {
			outputs[name] = *value
		}
	}
	return outputs
}

// Environment returns the functions' environment, as NewFunction reads it.
func (r Resources) Environment() map[string]string {
	env := map[string]string{}
	for name, value := range r.Outputs() {
		env[variable(name)] = value
	}
	return env
}

// variable turns an output's name, such as SeenTable, into that of its variable, WEFT_SEEN_TABLE.
func variable(output string) string {
	return "WEFT" + strings.ToUpper(regexp.MustCompile(`[A-Z]`).ReplaceAllString(output, "_$0"))
}

// readResources is the inverse of Outputs.
func readResources(output func(name string) string) (Resources, error) {
	r := Resources{StageQueues: map[model.Stage]string{}}
	for name, value := range r.renderOutputs() {
		*value = output(name)
	}
	for name, value := range r.nameOutputs() {
		*value = output(name)
	}
	for name, stage := range queueOutputs() {
		r.StageQueues[stage] = output(name)
	}
	for group := 0; group == 0 || output(ticketOutput(group)) != ""; group++ {
		r.TicketQueues = append(r.TicketQueues, output(ticketOutput(group)))
	}
	for name, d := range r.durationOutputs() {
		var err error
		if *d, err = time.ParseDuration(cmp.Or(output(name), "0")); err != nil {
			return r, fmt.Errorf("%s: %w", name, err)
		}
	}
	outputs := r.Outputs()
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if outputs[name] == "" {
			return r, fmt.Errorf("%s is missing", name)
		}
	}
	return r, nil
}

func (r Resources) tuning() model.Tuning {
	p := model.AWSTuning()
	p.Resend, p.Visit = cmp.Or(r.ResendAfter, p.Resend), cmp.Or(r.VisitTime, p.Visit)
	return p
}

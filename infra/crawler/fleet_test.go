package crawler

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// fleetSize is small, since each resource takes the CDK time. testLimits works out the largest stack from it.
const fleetSize = 8

// fleet writes n sources with the longest names, which differ only at their ends, on mixed schedules and retentions.
func fleet(n int) string {
	schedules := []string{"rate(1 day)", "rate(30 minutes)", "cron(30 2 ? * MON-FRI *)", "cron(0 0/6 * * ? *)"}
	text := "sources:\n"
	for i := range n {
		text += fmt.Sprintf("  %s%04d: {schedule: '%s', retention: %dd}\n", strings.Repeat("s", 60), i,
			schedules[i%len(schedules)], 100+i)
	}
	return text
}

func TestFleetInTwoRegions(t *testing.T) {
	name := strings.Repeat("w", 40)
	context := map[string]any{
		"stack": name, "arch": "amd64", "hostGroups": 3.0, "fetchConcurrency": "11", "warmWrites": "20000",
		"resendAfter": "5s", "visitTime": "1500ms", "alarmEmail": "ops@example.org", "dailyBudget": 2.5,
	}
	stacks := synthesise(t, context, fleet(fleetSize)+"  shop: {region: eu-west-1, render: auto, schedule: rate(1 hour)}")
	primary, second := stacks[name], stacks[name+"-eu-west-1"]
	if len(stacks) != 2 || primary.region != "us-east-1" || second.region != "eu-west-1" || second.name != name {
		t.Fatalf("%d stacks: %s in %s, and %s in %s", len(stacks), primary.name, primary.region, second.name, second.region)
	}
	for _, tp := range stacks {
		for _, note := range tp.notes {
			if !strings.Contains(note, "starve") {
				t.Errorf("the CDK or cdk-nag reports %s", note)
			}
		}
	}
	t.Run("limits", func(t *testing.T) { testLimits(t, primary) })
	t.Run("context", func(t *testing.T) { testContext(t, primary) })
	t.Run("render", func(t *testing.T) { testRender(t, second) })
	t.Run("cfn-lint", func(t *testing.T) { testLint(t, second) })
	second.expect(t, "Scheduleofshop", map[string]any{
		"Name": name + ".shop", "ScheduleExpression": "rate(1 hour)", "Targets.0.Arn": "<seedqueue.Arn>",
		"Targets.0.Input": `{"stage":"seed","source":"shop"}`,
	})
	second.expect(t, "seedqueuePolicy", map[string]any{
		"PolicyDocument.Statement.2.Condition.ArnLike.aws:SourceArn": "arn:<AWS::Partition>:events:eu-west-1:<AWS::AccountId>:rule/" + name + ".*",
	})
	if _, ok := primary.Resources["render"]; ok || len(second.ofType("Events::Rule")) != 3 {
		t.Error("one region has what only the other needs")
	}
}

func testContext(t *testing.T, tp template) {
	tp.expect(t, "Seen", map[string]any{"WarmThroughput.WriteUnitsPerSecond": 20000})
	tp.expect(t, "Frontier", map[string]any{"GlobalSecondaryIndexes.0.WarmThroughput.WriteUnitsPerSecond": 20000})
	tp.expect(t, "AlarmEmail", map[string]any{"Endpoint": "ops@example.org"})
	tp.expect(t, "spendingalarm", map[string]any{"Threshold": 2.5})
	tp.expect(t, "fetch", map[string]any{
		"FunctionName": tp.name + "-fetch", "Architectures": "[x86_64]",
		"Environment.Variables.WEFT_RESEND_AFTER": "5s", "Environment.Variables.WEFT_VISIT_TIME": "1.5s",
	})
	for mapping, limit := range map[string]any{
		"fetchmapping0": 4, "fetchmapping1": 4, "fetchmapping2": 3, "fetchmapping3": nil, "parsemapping0": 6,
	} {
		tp.expect(t, mapping, map[string]any{"ScalingConfig.MaximumConcurrency": limit})
	}
	if got := tp.Outputs["TicketQueue2"].Value; got != "<fetch2queue>" {
		t.Errorf("output TicketQueue2 = %q", got)
	}
	if len(tp.notes) != 1 || !strings.Contains(tp.notes[0], "starve") {
		t.Errorf("want only the warning about a new account's limit, got %q", tp.notes)
	}
}

func testLimits(t *testing.T, tp template) {
	names := map[string]bool{}
	for _, rule := range tp.ofType("Events::Rule") {
		if name, ok := rule.at("Name").(string); ok && len(name) <= 64 {
			names[name] = true
		}
	}
	if len(names) != fleetSize {
		t.Errorf("%d rules have a short name of their own, want %d", len(names), fleetSize)
	}
	// A host group is a queue, its policy and its mapping.
	most := len(tp.Resources) + maxSchedules - fleetSize + 3*(maxHostGroups-3)
	policy, err := json.Marshal(tp.Resources["seedqueuePolicy"].Properties)
	must(t, err)
	for what, size := range map[string][2]int{
		"resources with the most schedules and host groups": {most, 500},
		"bytes of template":         {largestTemplate(t, tp), 1_000_000},
		"bytes of the queue policy": {len(policy), 8192},
		"lifecycle rules":           {len(tp.Resources["Bucket"].at("LifecycleConfiguration.Rules").([]any)), 1000},
		"bytes of the saved query":  {len(tp.Resources["CurrentPages"].at("QueryString").(string)), 262_144},
	} {
		t.Logf("%d %s", size[0], what)
		if size[0] > size[1] {
			t.Errorf("%d %s, over the limit of %d", size[0], what, size[1])
		}
	}
}

// largestTemplate adds the bytes of all the schedules and lifecycle rules that there is room for.
func largestTemplate(t *testing.T, tp template) int {
	size := func(value any) int {
		data, err := json.MarshalIndent(value, "      ", " ")
		must(t, err)
		return len(data)
	}
	file, err := os.Stat(tp.file)
	must(t, err)
	schedule := 0
	for _, rule := range tp.ofType("Events::Rule") {
		schedule = max(schedule, size(rule))
	}
	rules := tp.Resources["Bucket"].at("LifecycleConfiguration.Rules").([]any)
	return int(file.Size()) + (maxSchedules-fleetSize)*schedule + (1000-len(rules))*size(rules)/len(rules)
}

func testRender(t *testing.T, tp template) {
	tp.expect(t, "render", map[string]any{
		"PackageType": "Image", "Architectures": "[" + *Arch(runtime.GOARCH).lambda().Name() + "]", "MemorySize": 2048, "EphemeralStorage.Size": 1024,
		"RecursiveLoop": "Allow",
	})
	tp.expect(t, "fetch", map[string]any{
		"Environment.Variables.WEFT_RENDER_FUNCTION": tp.name + "-render",
		"Environment.Variables.WEFT_RENDER_ARCH":     runtime.GOARCH,
	})
	for _, grant := range grants(tp, "render") {
		if !strings.HasPrefix(grant, "logs:") && !strings.HasPrefix(grant, "ssm:GetParameter ") {
			t.Errorf("render may %s", grant)
		}
	}
	if !slices.Contains(grants(tp, "fetch"), "lambda:InvokeFunction arn:<AWS::Partition>:lambda:eu-west-1:<AWS::AccountId>:function:"+tp.name+"-render") {
		t.Error("fetch may not invoke render")
	}
	files, _ := filepath.Glob(filepath.Join(tp.dir, "asset.*", "Dockerfile"))
	if len(files) != 1 {
		t.Fatalf("%d assets have a Dockerfile", len(files))
	}
	_, err := os.Stat(filepath.Join(filepath.Dir(files[0]), "bootstrap"))
	must(t, err)
}

func TestMoreSchedulesThanFitAreRefused(t *testing.T) {
	b := &builder{sources: sourcesOf(t, fleet(maxSchedules+1))}
	if err := b.addSchedules(); err == nil || !strings.Contains(err.Error(), "room for 298") {
		t.Errorf("too many schedules: %v", err)
	}
}

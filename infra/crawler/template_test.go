package crawler

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/model"
)

// template is a synthesised stack, with every intrinsic function written out as text.
type template struct {
	dir, file, name, region string
	Resources               map[string]resource
	Outputs                 map[string]struct{ Value string }
	text                    string
	// notes are the warnings and errors of the CDK and of cdk-nag.
	notes []string
}

type resource struct {
	Type, DeletionPolicy, UpdateReplacePolicy string
	DependsOn                                 []string
	Properties                                map[string]any
}

// needCDK skips a test that calls the CDK, which runs in a Node.js process and takes seconds to start.
func needCDK(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("the CDK is slow")
	}
	if _, err := exec.LookPath("node"); err != nil && os.Getenv("CI") == "true" {
		t.Fatal("Node.js is missing, and the CDK needs it")
	} else if err != nil {
		t.Skip("Node.js is missing, and the CDK needs it")
	}
}

// synthesise runs the app on placeholder binaries, and returns the stacks by their IDs.
func synthesise(t *testing.T, context map[string]any, settings string) map[string]template {
	t.Helper()
	needCDK(t)
	t.Setenv("CDK_DEFAULT_REGION", "us-east-1")
	dir := t.TempDir()
	values := map[string]any{
		"aws:cdk:enable-path-metadata": true, "prebuilt": placeholders(t), "contact": "ops@example.org",
		"config": write(t, filepath.Join(t.TempDir(), "weft.yaml"), settings),
	}
	maps.Copy(values, context)
	app := awscdk.NewApp(&awscdk.AppProps{Outdir: &dir, AnalyticsReporting: new(false), Context: &values})
	must(t, AddStacks(app))
	return templates(t, app)
}

// placeholders returns a folder for Prebuilt.
func placeholders(t *testing.T) string {
	dir := t.TempDir()
	for _, f := range append(model.Functions(), model.Function{Stage: render}) {
		for _, arch := range []Arch{ARM64, AMD64} {
			write(t, filepath.Join(dir, string(arch), string(f.Stage), "bootstrap"), string(f.Stage))
		}
	}
	return dir
}

func templates(t *testing.T, app awscdk.App) map[string]template {
	t.Helper()
	dir := *app.Outdir()
	all := map[string]template{}
	for _, artifact := range *app.Synth(nil).Stacks() {
		out := template{
			dir: dir, file: *artifact.TemplateFullPath(), name: *artifact.StackName(), region: *artifact.Environment().Region,
		}
		for _, m := range *artifact.Messages() {
			note, err := json.Marshal(m)
			must(t, err)
			out.notes = append(out.notes, string(note))
		}
		data, err := json.Marshal(flatten(artifact.Template()))
		must(t, err)
		out.text = string(data)
		must(t, json.Unmarshal(data, &out))
		all[*artifact.Id()] = out
	}
	return all
}

func sourcesOf(t *testing.T, settings string) aws.Sources {
	t.Helper()
	sources, err := loadSources(write(t, filepath.Join(t.TempDir(), "weft.yaml"), settings), "ops@example.org")
	must(t, err)
	return sources
}

var logicalHash = regexp.MustCompile(`[0-9A-F]{8}$`)

// flatten writes Ref as <ID> and GetAtt as <ID.Attribute>, without the IDs' hashes.
func flatten(value any) any {
	name := func(id any) string { return logicalHash.ReplaceAllString(id.(string), "") }
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = flatten(v[i])
		}
	case map[string]any:
		if id, ok := v["Ref"]; ok {
			return "<" + name(id) + ">"
		}
		if args, ok := v["Fn::GetAtt"].([]any); ok {
			return fmt.Sprintf("<%s.%s>", name(args[0]), args[1])
		}
		if args, ok := v["Fn::Join"].([]any); ok {
			return strings.Join(list(flatten(args[1])), args[0].(string))
		}
		flat := map[string]any{}
		for key, member := range v {
			flat[name(key)] = flatten(member)
		}
		return flat
	}
	return value
}

// list reads a value that CloudFormation allows as one string or as several.
func list(value any) []string {
	all, ok := value.([]any)
	if !ok {
		all = []any{value}
	}
	texts := make([]string, len(all))
	for i, v := range all {
		texts[i] = fmt.Sprint(v)
	}
	return texts
}

func (tp template) ofType(kind string) map[string]resource {
	found := map[string]resource{}
	for id, r := range tp.Resources {
		if r.Type == "AWS::"+kind {
			found[id] = r
		}
	}
	return found
}

// at follows a dotted path through the properties, and gives nil if it leads nowhere.
func (r resource) at(path string) any {
	var value any = r.Properties
	for step := range strings.SplitSeq(path, ".") {
		switch v := value.(type) {
		case map[string]any:
			value = v[step]
		case []any:
			value = nil
			for i := range v {
				if fmt.Sprint(i) == step {
					value = v[i]
				}
			}
		}
	}
	return value
}

// expect compares properties of a resource by their printed form.
func (tp template) expect(t *testing.T, id string, want map[string]any) {
	t.Helper()
	for path, value := range want {
		if got := tp.Resources[id].at(path); fmt.Sprint(got) != fmt.Sprint(value) {
			t.Errorf("%s.%s = %v, want %v", id, path, got, value)
		}
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

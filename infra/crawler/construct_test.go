//go:build unix

package crawler

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
)

func TestTwoCrawlersInAUsersStack(t *testing.T) {
	needCDK(t)
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o077))
	prebuilt := placeholders(t)
	app := awscdk.NewApp(&awscdk.AppProps{Outdir: new(t.TempDir())})
	stack := awscdk.NewStack(app, new("shop"), nil)
	first, err := New(stack, "First", Props{Contact: "ops@example.org", Prebuilt: prebuilt})
	must(t, err)
	second, err := New(stack, "Second", Props{Name: "price-watch", Contact: "ops@example.org", Prebuilt: prebuilt, Render: true})
	must(t, err)
	role := func(id string) awsiam.Role {
		return awsiam.NewRole(stack, &id, &awsiam.RoleProps{AssumedBy: awsiam.NewAccountRootPrincipal()})
	}
	first.GrantRead(role("Reader"))
	second.GrantOperate(role("Operator"))
	awscdk.Tags_Of(first.Construct).Add(new("team"), new("search"), nil)
	tp := templates(t, app)["shop"]
	tp.expect(t, "FirstBucket", map[string]any{"Tags.0.Value": "search"})

	if a, b := tp.Outputs["shopStackName"].Value, tp.Outputs["price0watchStackName"].Value; a != "shop" || b != "price-watch" {
		t.Errorf("the outputs name the crawlers %q and %q", a, b)
	}
	t.Run("names", func(t *testing.T) { testNamesAreUnique(t, tp) })
	t.Run("modes", func(t *testing.T) { testModes(t, tp) })

	reader := fmt.Sprint(tp.Resources["ReaderDefaultPolicy"].Properties)
	operator := fmt.Sprint(tp.Resources["OperatorDefaultPolicy"].Properties)
	if !strings.Contains(reader, "<FirstBucket.Arn>/rows/*") || strings.Contains(reader, "Second") ||
		strings.Contains(reader, ":Put") || strings.Contains(reader, ":Delete") || strings.Contains(reader, ":Send") {
		t.Errorf("the reader may %s", reader)
	}
	if !strings.Contains(operator, "<SecondBucket.Arn>/seeds/*") || strings.Contains(operator, "First") {
		t.Errorf("the operator may %s", operator)
	}

	regional := write(t, "regional.yaml", "defaults: {contact: ops@example.org, region: eu-west-1}")
	for want, props := range map[string]Props{
		"already has a crawler named shop":    {},
		`crawler Third: HostGroups="17": use`: {Name: "third", HostGroups: 17},
		"no contact is set":                   {Name: "third"},
		"needs a region in its Env":           {Name: "third", Config: regional},
	} {
		if _, err := New(stack, "Third", props); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func testNamesAreUnique(t *testing.T, tp template) {
	owners := map[string]string{}
	for id, r := range tp.Resources {
		_, kind, _ := strings.Cut(strings.TrimPrefix(r.Type, "AWS::"), "::")
		for _, property := range []string{kind + "Name", "DatabaseInput.Name", "Name"} {
			// A saved query's name is only a label.
			if name := r.at(property); name != nil && kind != "NamedQuery" {
				key := fmt.Sprint(r.Type, " ", name)
				if other, taken := owners[key]; taken {
					t.Errorf("%s and %s are both %s", id, other, key)
				}
				owners[key] = id
			}
		}
	}
}

func testModes(t *testing.T, tp template) {
	files, _ := filepath.Glob(filepath.Join(tp.dir, "asset.*", "*"))
	if len(files) < 10 {
		t.Errorf("the assets have only %q", files)
	}
	for _, file := range files {
		info, err := os.Stat(file)
		must(t, err)
		want := fs.FileMode(0o644)
		if info.Name() == "bootstrap" {
			want = 0o755
		}
		if info.Mode() != want {
			t.Errorf("%s has the mode %v", file, info.Mode())
		}
	}
	// By the CDK's own hash, a deploy would keep an earlier upload of these bytes with bad modes.
	plain := t.TempDir()
	write(t, filepath.Join(plain, "bootstrap"), "parse")
	if key := tp.Resources["Firstparse"].at("Code.S3Key"); key == nil || key == *awscdk.FileSystem_Fingerprint(&plain, nil)+".zip" {
		t.Errorf("parse's code is %v", key)
	}
}

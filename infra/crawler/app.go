package crawler

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/cdklabs/cdk-nag-go/cdknag/v2"
)

// soleID is the construct ID that the CDK leaves out of logical IDs. With another, an update of a stack that
// AddStacks made would replace its bucket and tables.
const soleID = "Default"

// AddStacks is weft's own app. It reads the properties from the app's context, declares a stack with one crawler for
// each region of the settings, and turns on cdk-nag.
func AddStacks(app awscdk.App) error {
	p, err := readContext(func(key string) any { return app.Node().TryGetContext(&key) })
	if err != nil {
		return err
	}
	// make functions builds into the same folder, so neither links again what the other has built.
	p.buildDir, p.HomeRegion = filepath.Join("build", "functions"), os.Getenv("CDK_DEFAULT_REGION")
	sources, err := loadSources(p.Config, p.Contact)
	if err != nil {
		return err
	}
	shares, err := splitByRegion(sources, p.HomeRegion)
	if err != nil {
		return err
	}
	for i, share := range shares {
		id, props := p.Name, &awscdk.StackProps{StackName: &p.Name, Description: new("weft, a polite web crawler")}
		if i > 0 {
			id += "-" + share.region
		}
		if share.region != "" {
			props.Env = &awscdk.Environment{Region: &share.region}
		}
		if _, err := New(awscdk.NewStack(app, &id, props), soleID, p); err != nil {
			return err
		}
	}
	awscdk.Aspects_Of(app).Add(cdknag.NewAwsSolutionsChecks(nil), nil)
	return nil
}

// readContext accepts each value as text, which -c gives, or as a number, which cdk.json may hold.
func readContext(context func(key string) any) (Props, error) {
	c := &contextReader{context: context}
	p := Props{
		Name: cmp.Or(c.text("stack"), "weft"), Config: c.text("config"), Contact: c.text("contact"),
		AlarmEmail: c.text("alarmEmail"), DailyBudget: positive(c, "dailyBudget", parseFloat, "a number of US dollars"),
		FetchConcurrency: positive(c, "fetchConcurrency", strconv.Atoi, "a whole number"),
		HostGroups:       positive(c, "hostGroups", strconv.Atoi, "a whole number"),
		WarmWrites:       positive(c, "warmWrites", strconv.Atoi, "a whole number"),
		ResendAfter:      positive(c, "resendAfter", time.ParseDuration, "a duration such as 30s,"),
		VisitTime:        positive(c, "visitTime", time.ParseDuration, "a duration such as 30s,"),
		Arch:             Arch(c.text("arch")), RenderArch: Arch(c.text("renderArch")), Prebuilt: c.text("prebuilt"),
	}
	var err error
	if p.Render, err = strconv.ParseBool(cmp.Or(c.text("render"), "false")); err != nil {
		c.refuse("render", "true or false")
	}
	return p, errors.Join(append(c.problems, p.withDefaults().check(contextLabel))...)
}

func contextLabel(property string) string {
	if property == "Name" {
		return "context value stack"
	}
	return "context value " + strings.ToLower(property[:1]) + property[1:]
}

type contextReader struct {
	context  func(key string) any
	problems []error
}

func (c *contextReader) text(key string) string {
	if value := c.context(key); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

func (c *contextReader) refuse(key, advice string) {
	c.problems = append(c.problems, fmt.Errorf("context value %s=%q: use %s", key, c.text(key), advice))
}

// positive reads an optional value. It refuses zero, which Props would take for the default.
func positive[T ~int | ~int64 | ~float64](c *contextReader, key string, parse func(string) (T, error), kind string) T {
	if c.text(key) == "" {
		return 0
	}
	value, err := parse(c.text(key))
	if err == nil && value > 0 {
		return value
	}
	c.refuse(key, kind+" above zero")
	return 0
}

func parseFloat(text string) (float64, error) { return strconv.ParseFloat(text, 64) }

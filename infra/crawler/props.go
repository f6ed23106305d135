package crawler

import (
	"cmp"
	"errors"
	"fmt"
	"net/mail"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"

	"github.com/weftcrawl/weft/shared/model"
)

// Props are a crawler's properties. A zero value stands for the default.
type Props struct {
	// Name is what weft --stack takes, and starts the names of the queues, functions and alarms. It must be unique in
	// its account and region. The default is the stack's name.
	Name string
	// Config is the path of the settings file. The default is ./weft.yaml, if there is one.
	Config string
	// Contact is an address or a URL, for the sources to which the settings give none.
	Contact string
	// HomeRegion matters only if the settings name regions, and crawls the sources that have none. The default is the
	// stack's region, so the crawlers of an app with several regions must all be given the same one.
	HomeRegion string

	// AlarmEmail is subscribed to the alarms.
	AlarmEmail string
	// DailyBudget is the US dollars a day above which the spending alarm goes off. The default is 10.
	DailyBudget float64

	// FetchConcurrency is the most fetch functions at once. The other stages' limits grow with it. The default is 2
	// for each host group.
	FetchConcurrency int
	// HostGroups is the number of ticket queues. The default is one for each 1,000 of FetchConcurrency.
	HostGroups int
	// WarmWrites is the write units a second that each table is ready for at once. AWS charges once for raising it,
	// and it cannot be lowered. The default is a new table's 4,000.
	WarmWrites int
	// ResendAfter is how long a message may take before the sweep asks whether it is lost.
	ResendAfter time.Duration
	// VisitTime is how long a visit to a host goes on starting requests.
	VisitTime time.Duration

	// Render adds the render function even if no source asks for it. Deploying that function needs Docker.
	Render bool
	// Arch is the processor of every function but render. The default is ARM64, which costs less.
	Arch Arch
	// RenderArch is the render function's processor. The default is this machine's, since Docker cannot build for
	// another without an emulator.
	RenderArch Arch
	// Prebuilt is a folder with ARCH/FUNCTION/bootstrap, as make functions writes to build/functions. Without it, the
	// crawler runs go build in the working directory.
	Prebuilt string

	// buildDir receives what go build makes. The default is a folder in the app's output.
	buildDir string
}

// Arch is a kind of processor, by its name in GOARCH.
type Arch string

// The processors that Lambda has.
const (
	ARM64 Arch = "arm64"
	AMD64 Arch = "amd64"
)

func (a Arch) lambda() awslambda.Architecture {
	if a == AMD64 {
		return awslambda.Architecture_X86_64()
	}
	return awslambda.Architecture_ARM_64()
}

const (
	// maxHostGroups keeps the queues' URLs well within the 4 KB of a function's environment.
	maxHostGroups = 16
	// Lambda's bounds on the MaximumConcurrency of one event source mapping.
	minMappingConcurrency = 2
	maxMappingConcurrency = 1000
	// newTableWrites is the warm throughput of a new on-demand table, which DynamoDB does not lower.
	newTableWrites = 4000
)

// validName leaves room for the suffixes in a queue's name, which has 80 characters at most.
var validName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]{0,39}$`)

func (p Props) withDefaults() Props {
	p.DailyBudget = cmp.Or(p.DailyBudget, 10)
	p.Arch, p.RenderArch = cmp.Or(p.Arch, ARM64), cmp.Or(p.RenderArch, Arch(runtime.GOARCH))
	needed := (p.FetchConcurrency + maxMappingConcurrency - 1) / maxMappingConcurrency
	p.HostGroups = cmp.Or(p.HostGroups, min(max(model.DefaultHostGroups, needed), maxHostGroups))
	functions := model.Functions()
	fetch := functions[slices.IndexFunc(functions, func(f model.Function) bool { return f.Stage == model.Fetch })]
	p.FetchConcurrency = cmp.Or(p.FetchConcurrency, fetch.Concurrency*p.HostGroups)
	return p
}

// check validates properties that have their defaults. label gives the name by which the user set one.
func (p Props) check(label func(property string) string) error {
	var problems []error
	require := func(ok bool, property string, value any, advice string, args ...any) {
		if !ok {
			problems = append(problems,
				fmt.Errorf("%s=%q: use %s", label(property), fmt.Sprint(value), fmt.Sprintf(advice, args...)))
		}
	}
	require(validName.MatchString(p.Name), "Name", p.Name, "up to 40 letters, digits and dashes, with a letter first")
	require(p.Arch == ARM64 || p.Arch == AMD64, "Arch", p.Arch, "arm64 or amd64")
	require(p.RenderArch == ARM64 || p.RenderArch == AMD64, "RenderArch", p.RenderArch, "arm64 or amd64")

	groupsFit := 1 <= p.HostGroups && p.HostGroups <= maxHostGroups
	require(groupsFit, "HostGroups", p.HostGroups, "a whole number from 1 to %d", maxHostGroups)
	least, most := minMappingConcurrency*p.HostGroups, maxMappingConcurrency*p.HostGroups
	require(!groupsFit || (least <= p.FetchConcurrency && p.FetchConcurrency <= most), "FetchConcurrency",
		p.FetchConcurrency, "a whole number from %d to %d, since Lambda gives each host group %d to %d",
		least, most, minMappingConcurrency, maxMappingConcurrency)
	require(p.WarmWrites == 0 || p.WarmWrites >= newTableWrites, "WarmWrites", p.WarmWrites,
		"at least %d, which a new table has", newTableWrites)

	const durations = "a duration such as 30s, above zero and at most %v"
	require(0 <= p.ResendAfter && p.ResendAfter <= time.Hour, "ResendAfter", p.ResendAfter, durations, time.Hour)
	// The rest of fetch's timeout is for the visit's last request and its commit.
	longest := model.FetchTimeout / 2
	require(0 <= p.VisitTime && p.VisitTime <= longest, "VisitTime", p.VisitTime, durations, longest)

	address, err := mail.ParseAddress(p.AlarmEmail)
	require(p.AlarmEmail == "" || (err == nil && address.Address == p.AlarmEmail), "AlarmEmail", p.AlarmEmail,
		"one email address, such as ops@example.org")
	require(0 < p.DailyBudget && p.DailyBudget < 1e9, "DailyBudget", p.DailyBudget,
		"a number of US dollars above zero, such as 10")
	return errors.Join(problems...)
}

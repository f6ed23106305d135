package aws

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/weftcrawl/weft/shared/backend/local"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/seeds"
	"github.com/weftcrawl/weft/shared/stage/seed"
	"github.com/weftcrawl/weft/shared/store"
	"github.com/weftcrawl/weft/shared/warc"
)

const (
	mb = 1_000_000
	// childVariable holds the childJob of a process that plays the fetch function.
	childVariable = "WEFT_TEST_FETCH"
)

type childJob struct {
	Settings config.Settings
	Seeds    []string
}

// BenchmarkFetchMemory gives the fetch handler a batch of ten hosts, in a process with the function's heap limit and its
// share of a CPU. The sites, S3 and the render function are servers on loopback. The tables are in the process.
func BenchmarkFetchMemory(b *testing.B) {
	for _, c := range []memoryCase{
		{name: "ordinary", pages: 50, body: prose(40_000)},
		{name: "largest held", pages: 12, body: noise(1 << 20)},
		{name: "max_size", pages: 2, body: noise(20 * mb)},
		{name: "max_size gzipped", pages: 2, body: prose(20 * mb), gzip: true},
		{name: "max_size 100MB", pages: 1, body: noise(100 * mb), maxSize: 100 * mb},
		{name: "per_host 8", pages: 8, body: noise(5 * mb), perHost: 8},
		{name: "sitemaps", pages: 1, body: sitemap(50 * mb), gzip: true},
		{name: "bombs", pages: 2, body: func() []byte { return make([]byte, 500*mb) }, gzip: true, refused: true},
		{name: "rendered large", pages: 1, body: prose(20 * mb), dom: prose(40 * mb)},
		{name: "rendered dense", pages: 2, body: prose(40_000), dom: noise(4_400_000)},
	} {
		b.Run(c.name, func(b *testing.B) {
			peak, cpu := c.run(b, true)
			b.ReportMetric(float64(peak), "peak-MiB")
			b.ReportMetric(cpu.Seconds(), "CPU-s")
		})
	}
}

func TestLargeBodiesFitInTheFetchFunction(t *testing.T) {
	if testing.Short() {
		t.Skip("it moves 200 MB")
	}
	t.Run("fetched", func(t *testing.T) { memoryCase{pages: 1, body: noise(20 * mb)}.run(t, false) })
	t.Run("rendered", func(t *testing.T) { memoryCase{pages: 1, body: prose(2 * mb), dom: prose(mb)}.run(t, false) })
}

// run checks that each page is requested once and staged whole. It returns the peak resident MiB, and the CPU time.
func (c memoryCase) run(t testing.TB, throttled bool) (peak int, cpu time.Duration) {
	web := c.serve(t)
	job := childJob{Settings: config.Default(), Seeds: web.urls}
	s := &job.Settings
	s.Delay, s.AllowPrivate, s.Credentials.CAFile = 0, true, writeCertificate(t, web.site)
	s.MaxSize, s.PerHost, s.Sitemaps = cmp.Or(c.maxSize, s.MaxSize), max(c.perHost, 1), false
	if c.dom != nil {
		s.Render = config.RenderAlways
	}
	encoded, _ := json.Marshal(job)
	var output strings.Builder
	child := exec.Command(os.Args[0], "-test.run=^TestAsFetchFunction$")
	child.Stdout, child.Stderr = &output, &output
	child.Env = []string{
		childVariable + "=" + string(encoded), fmt.Sprintf("GOMEMLIMIT=%dMiB", model.HeapLimitMB(fetchMemory())),
		"GOMAXPROCS=2",
		"AWS_ENDPOINT_URL=" + web.aws.URL, "AWS_REGION=eu-west-1", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test",
		"AWS_EC2_METADATA_DISABLED=true", "TMPDIR=" + t.TempDir(),
	}
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	if throttled {
		go throttle(child.Process, float64(fetchMemory())/model.OneCPU)
	}
	if err := child.Wait(); err != nil {
		t.Fatalf("%v: %s", err, output.String())
	}
	peak, _ = strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(output.String())[1])
	if peak >>= 10; peak >= fetchMemory() {
		t.Errorf("the function took %d MiB", peak)
	}
	c.check(t, web)
	return peak, child.ProcessState.UserTime() + child.ProcessState.SystemTime()
}

func (c memoryCase) check(t testing.TB, web *loopback) {
	staged, s := 0, store.New(nil, web)
	for _, key := range web.keys("." + string(store.Results)) {
		pages, err := s.ReadStaged(t.Context(), key)
		if err != nil {
			t.Fatal(err)
		}
		for _, page := range pages {
			staged++
			record, _ := warc.Decode(page.Record)
			whole := page.Result.Digest == web.digest && record.Digest == web.digest && warc.Digest(record.Body) == web.digest
			if web.requests[page.Link.URL] != 1 || (c.refused && page.Result.Rule != model.RuleMaxSize) || whole == c.refused {
				t.Errorf("%s was requested %d times, and gave %+v", page.Link.URL, web.requests[page.Link.URL], page.Result)
			}
		}
	}
	if staged != len(web.urls) {
		t.Errorf("%d of %d pages were staged", staged, len(web.urls))
	}
}

func fetchMemory() int {
	functions := model.Functions()
	return functions[slices.IndexFunc(functions, func(f model.Function) bool { return f.Stage == model.Fetch })].MemoryMB
}

func writeCertificate(t testing.TB, server *httptest.Server) string {
	name := filepath.Join(t.TempDir(), "ca.pem")
	data := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(name, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

// throttle stops a process whenever it has used more than its share of a CPU, until it has ended.
func throttle(p *os.Process, share float64) {
	const tick = 10 * time.Millisecond // also the unit of the times in /proc
	for used := time.Duration(0); p.Signal(syscall.SIGCONT) == nil; {
		began := time.Now()
		time.Sleep(tick)
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.Pid))
		fields := strings.Fields(string(stat))
		if len(fields) < 15 || p.Signal(syscall.SIGSTOP) != nil {
			return
		}
		user, _ := strconv.Atoi(fields[13])
		system, _ := strconv.Atoi(fields[14])
		total := time.Duration(user+system) * tick
		time.Sleep(time.Duration(float64(total-used)/share) - time.Since(began))
		used = total
	}
}

// recordedQueue keeps the messages that are sent.
type recordedQueue struct {
	store.Queue
	mu   sync.Mutex
	sent []model.Message
}

func (q *recordedQueue) Send(_ context.Context, messages []model.Message) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.sent = append(q.sent, messages...)
	return nil
}

// TestAsFetchFunction is the child process of memoryCase.run. It takes in the seeds, and handles tickets until no more
// come.
func TestAsFetchFunction(t *testing.T) {
	var job childJob
	if json.Unmarshal([]byte(os.Getenv(childVariable)), &job) != nil {
		t.Skip("only another test runs this")
	}
	cfg, err := loadAWS(t.Context())
	must(t, err)
	folder, err := local.Open(t.TempDir(), local.Options{Create: true, Volatile: true})
	must(t, err)
	defer folder.Close()
	resources, queue := testResources(), &recordedQueue{}
	resources.RenderFunction = "render"
	stack := Connect(cfg, resources)
	stack.Tables, stack.Queue = folder.Tables, queue
	f := newFunction(stack, fetchMemory())

	read := func(yield func(string) error, _ func(seeds.Problem)) (err error) {
		for _, url := range job.Seeds {
			err = cmp.Or(err, yield(url))
		}
		return err
	}
	_, err = f.stages.Seed.Open(t.Context(), seed.Request{Source: "s", Settings: job.Settings, Kind: model.Crawl, Read: read})
	must(t, err)
	for len(queue.sent) > 0 {
		var tickets []string
		sent := queue.sent
		queue.sent = nil
		for _, m := range sent {
			if body, _ := json.Marshal(m); m.Stage == model.Fetch && m.At.IsZero() {
				tickets = append(tickets, m.Host, string(body))
			} else if m.Stage == model.LinkExtract {
				must(t, f.stages.Handle(t.Context(), m))
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), model.FetchTimeout)
		response, err := f.Fetch(ctx, event(tickets...))
		cancel()
		wantFailures(t, response, err, "[]")
	}
	status, err := os.ReadFile("/proc/self/status")
	must(t, err)
	fmt.Printf("%s", status)
}

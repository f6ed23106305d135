// Command poller is the part of AWS that moto lacks. While a command runs, it stands between moto
// and all of its callers. It runs the functions of every stack that gets deployed, feeds them from
// their mappings and rules, and checks each of their calls against their roles.
//
//	AWS_ENDPOINT_URL=MOTO poller [flags] -- COMMAND...
//
// The command gets the poller's address as AWS_ENDPOINT_URL. The poller fails if the command does,
// if a call was denied, or if an invocation or a message failed. It imports only localstack/iam.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// account is the one that moto gives to every caller.
const account = "123456789012"

type options struct {
	speed  float64
	limit  int
	logDir string
}

func main() {
	log.SetFlags(log.Ltime | log.Lmsgprefix)
	log.SetPrefix("poller: ")
	var o options
	flag.Float64Var(&o.speed, "speed", 1, "fire the rules that invoke a function this many times as often")
	flag.IntVar(&o.limit, "limit", 4, "the most invocations at once for one mapping, whatever its MaximumConcurrency")
	flag.StringVar(&o.logDir, "logs", "build/logs", "the folder for a copy of each function's log")
	flag.Parse()
	if err := run(o, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(o options, command []string) error {
	moto, err := url.Parse(os.Getenv("AWS_ENDPOINT_URL"))
	region, key := os.Getenv("AWS_REGION"), os.Getenv("AWS_ACCESS_KEY_ID")
	if err != nil || moto.Host == "" || region == "" || key == "" || len(command) == 0 || o.speed <= 0 || o.limit < 1 {
		return errors.New("usage: localstack/with-moto poller [flags] -- COMMAND, with -speed and -limit above 0")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := os.MkdirAll(o.logDir, 0o755); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	audit := newAudit(key)
	var platforms sync.Map // *platform by the name of each region that has been called
	platformOf := func(name string) *platform {
		p := &platform{
			options: o, ctx: ctx, endpoint: "http://" + listener.Addr().String(),
			region: name, primary: name == region, audit: audit, stacks: map[string]*stack{},
		}
		p.owner = p.as(key)
		first, _ := platforms.LoadOrStore(name, p)
		return first.(*platform)
	}
	upstream := newMoto(moto)
	server := &http.Server{Handler: &proxy{moto: upstream, audit: audit, platform: platformOf}}
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	defer server.Close()

	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	// The CDK's command line needs a name in the endpoint.
	cmd.Env = append(os.Environ(), fmt.Sprintf("AWS_ENDPOINT_URL=http://localhost:%d", listener.Addr().(*net.TCPAddr).Port))
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 5*time.Second
	err = cmd.Run()
	for _, p := range platforms.Range {
		p.(*platform).close()
	}
	upstream.report(os.Stdout)
	return errors.Join(err, audit.report(os.Stdout))
}

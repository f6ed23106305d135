// Command infra is the CDK app that describes weft's stack; docs/aws.md is its manual. It runs from
// the root of the checkout. It may import any package of shared, and it alone imports the CDK.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"
)

func main() {
	if err := synth(); err != nil {
		fmt.Fprintln(os.Stderr, "weft:", err)
		os.Exit(1)
	}
}

func synth() error {
	defer jsii.Close()
	app := awscdk.NewApp(nil)
	o, err := readOptions(func(key string) any { return app.Node().TryGetContext(&key) })
	if err != nil {
		return err
	}
	sources, err := loadSources(o.config, o.contact)
	if err != nil {
		return err
	}
	// The build runs from here and not from cdk.json, which cannot see the context value arch.
	build := exec.Command("make", "--silent", "functions", "ARCH="+o.arch)
	build.Stdout, build.Stderr = os.Stderr, os.Stderr
	if err := build.Run(); err != nil {
		return fmt.Errorf("building the functions with make: %w", err)
	}
	if err := addStacks(app, o, sources, filepath.Join("build", "functions", o.arch), os.Getenv("CDK_DEFAULT_REGION")); err != nil {
		return err
	}
	app.Synth(nil)
	return nil
}

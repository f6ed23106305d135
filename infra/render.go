package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsecrassets"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/model"
)

// render is the function that fetch invokes. It has no queue.
const render model.Stage = "render"

// renders reports whether the stack has the render function.
func (s *stack) renders() bool {
	return s.render || slices.ContainsFunc(everySource(s.sources), config.Settings.Renders)
}

// addRender declares the container function, whose build context it puts into dir. Only cdk deploy needs Docker.
func (s *stack) addRender(dir, build string) error {
	dockerfile, err := os.ReadFile(filepath.Join("functions", "render", "Dockerfile"))
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, os.DirFS(build)); err != nil {
		return fmt.Errorf("copying the function from %s: %w", build, err)
	}
	if err := os.WriteFile(filepath.Join(dir, "Dockerfile"), dockerfile, 0o644); err != nil {
		return err
	}
	image := &awslambda.AssetImageCodeProps{Platform: awsecrassets.Platform_Custom(s.architecture().DockerPlatform())}
	logs := s.newLogGroup(render)
	s.registerFunction(render, awslambda.NewDockerImageFunction(s.scope, new(string(render)),
		&awslambda.DockerImageFunctionProps{
			FunctionName:         new(functionName(s.stack, render)),
			Code:                 awslambda.DockerImageCode_FromImageAsset(&dir, image),
			Architecture:         s.architecture(),
			MemorySize:           new(float64(aws.RenderMemory)),
			EphemeralStorageSize: awscdk.Size_Gibibytes(new(1.0)),
			// The timeout covers the longest request and a cold start of Chromium.
			Timeout:       duration(model.AWSTuning().Request + time.Minute),
			Environment:   &map[string]*string{aws.StackNameVariable: &s.stack},
			Role:          s.newRole(render, logs),
			LogGroup:      logs,
			LoggingFormat: awslambda.LoggingFormat_JSON,
			// fetch invokes it, so Lambda counts it as part of the crawl's loop through the queues.
			RecursiveLoop: awslambda.RecursiveLoop_ALLOW,
		}))
	return nil
}

package crawler

import (
	_ "embed"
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
func (b *builder) renders() bool {
	return b.Render || slices.ContainsFunc(everySource(b.sources), config.Settings.Renders)
}

//go:embed render.Dockerfile
var dockerfile []byte

// addRender declares the container function, whose build context it puts under packed. Only cdk deploy needs Docker.
func (b *builder) addRender(packed string) error {
	dir, err := b.pack(packed, render, b.RenderArch, map[string][]byte{"Dockerfile": dockerfile})
	if err != nil {
		return err
	}
	image := &awslambda.AssetImageCodeProps{
		Platform: awsecrassets.Platform_Custom(b.RenderArch.lambda().DockerPlatform()), ExtraHash: modesHash(),
	}
	logs := b.newLogGroup(render)
	b.registerFunction(render, awslambda.NewDockerImageFunction(b.scope, new(string(render)),
		&awslambda.DockerImageFunctionProps{
			FunctionName:         new(functionName(b.Name, render)),
			Code:                 awslambda.DockerImageCode_FromImageAsset(&dir, image),
			Architecture:         b.RenderArch.lambda(),
			MemorySize:           new(float64(aws.RenderMemory)),
			EphemeralStorageSize: awscdk.Size_Gibibytes(new(1.0)),
			// The timeout covers the longest request and a cold start of Chromium.
			Timeout:       duration(model.AWSTuning().Request + time.Minute),
			Environment:   &map[string]*string{aws.StackNameVariable: &b.Name},
			Role:          b.newRole(render, logs),
			LogGroup:      logs,
			LoggingFormat: awslambda.LoggingFormat_JSON,
			// fetch invokes it, so Lambda counts it as part of the crawl's loop through the queues.
			RecursiveLoop: awslambda.RecursiveLoop_ALLOW,
		}))
	return nil
}

// Command render is the Lambda function that runs a page's JavaScript for fetch.
// It is only wiring, and may import backend/aws and browser/chromium.
package main

import (
	"context"
	"log"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/browser/chromium"
)

func main() {
	credentials, err := aws.RenderCredentials(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	lambda.Start(aws.WithProbe(aws.RenderFunction{Browser: chromium.New(credentials)}.Render, nil))
}

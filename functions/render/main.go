// Command render is the Lambda function that runs a page's JavaScript for fetch.
// It is only wiring, and may import cloud.
package main

import (
	"context"
	"log"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/weftcrawl/weft/shared/backend/aws"
)

func main() {
	function, err := aws.NewRenderFunction(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	lambda.Start(function.Render)
}

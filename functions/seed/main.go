// Command seed is the Lambda function that starts a run from an uploaded seeds file or a schedule.
// It is only wiring.
package main

import (
	"context"
	"log"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/weftcrawl/weft/shared/backend/aws"
)

func main() {
	function, err := aws.NewFunction(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	lambda.Start(function.Seed)
}

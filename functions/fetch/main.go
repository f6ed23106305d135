// Command fetch is the Lambda function that visits the hosts that its tickets name.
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
	lambda.Start(function.Fetch)
}

// Command linkextract is the Lambda function that claims a segment's links and closes it.
// It is only wiring.
package main

import (
	"context"
	"log"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/model"
)

func main() {
	function, err := aws.NewFunction(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	lambda.Start(function.Segments(model.LinkExtract))
}

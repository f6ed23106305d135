// Command parse is the Lambda function that derives the content and links of a segment's pages.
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
	lambda.Start(function.Segments(model.Parse))
}

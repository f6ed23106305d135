package aws

import (
	"context"
	"log"

	"github.com/aws/aws-lambda-go/lambda"
)

// Start is the main of a stage's function. It serves the handler that choose picks, and never returns.
func Start(choose func(*Function) any) {
	f, err := NewFunction(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	lambda.Start(WithProbe(choose(f), f.stack))
}

// Command dedup is the Lambda function that stores a segment's records, rows and outcomes.
package main

import (
	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/model"
)

func main() {
	aws.Start(func(f *aws.Function) any { return f.Segments(model.Dedup) })
}

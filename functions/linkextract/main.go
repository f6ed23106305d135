// Command linkextract is the Lambda function that claims a segment's links and closes it.
package main

import (
	"github.com/weftcrawl/weft/shared/backend/aws"
	"github.com/weftcrawl/weft/shared/model"
)

func main() {
	aws.Start(func(f *aws.Function) any { return f.Segments(model.LinkExtract) })
}

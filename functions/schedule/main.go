// Command schedule is the Lambda function that runs the sweep each minute, and the review of the sources' health.
package main

import "github.com/weftcrawl/weft/shared/backend/aws"

func main() {
	aws.Start(func(f *aws.Function) any { return f.Schedule })
}

// Command seed is the Lambda function that starts a run from an uploaded seeds file or a schedule.
package main

import "github.com/weftcrawl/weft/shared/backend/aws"

func main() {
	aws.Start(func(f *aws.Function) any { return f.Seed })
}
